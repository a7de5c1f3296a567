//! The flags of the webhook front.

use std::net::SocketAddr;
use std::path::PathBuf;

use crate::server::listener::parse_socket_address;
use crate::server::tls::TlsFiles;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Webhook front")]
pub(in crate::server) struct WebhookOptions {
    /// Serve /mutate and /validate over HTTPS. They run only the plugins that --enable-admission-plugins or
    /// --only-admission-plugins names, and the policies from --state files
    #[arg(long, value_name = "HOST:PORT", value_parser = parse_socket_address, requires = "webhook_tls_cert_file")]
    webhook_listen: Option<SocketAddr>,

    /// The certificate chain for --webhook-listen, as PEM; reloaded when it changes
    #[arg(long, value_name = "FILE", requires_all = ["webhook_listen", "webhook_tls_private_key_file"])]
    webhook_tls_cert_file: Option<PathBuf>,

    /// The private key of --webhook-tls-cert-file, as PEM
    #[arg(long, value_name = "FILE", requires = "webhook_tls_cert_file")]
    webhook_tls_private_key_file: Option<PathBuf>,

    /// Require of the webhook's callers a certificate signed by one of these authorities
    #[arg(long, value_name = "FILE", requires = "webhook_listen")]
    webhook_client_ca_file: Option<PathBuf>,
}

impl WebhookOptions {
    /// Where to listen and with which certificates, if the front is wanted.
    pub(in crate::server) fn listener(&self) -> Option<(SocketAddr, TlsFiles)> {
        let files = TlsFiles {
            certificate: self.webhook_tls_cert_file.clone()?,
            key: self.webhook_tls_private_key_file.clone()?,
            client_ca: self.webhook_client_ca_file.clone(),
        };
        Some((self.webhook_listen?, files))
    }
}
