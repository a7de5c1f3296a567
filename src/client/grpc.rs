//! admitd as a gRPC client: of etcd, and of another admitd's StateService.

use std::error::Error;
use std::path::Path;

use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

/// PEM files.
pub(crate) struct ClientFiles<'a> {
    pub(crate) authorities: &'a Path,
    /// A certificate and its key.
    pub(crate) identity: Option<(&'a Path, &'a Path)>,
}

/// The way to `HOST:PORT` or `unix:PATH`. With files it uses TLS.
pub(crate) fn endpoint(address: &str, files: Option<ClientFiles>) -> Result<Endpoint, String> {
    let scheme = if files.is_some() { "https://" } else { "http://" };
    let uri = if address.starts_with("unix:") { address.into() } else { format!("{scheme}{address}") };
    let endpoint = Endpoint::from_shared(uri).map_err(|error| with_causes(&error))?;
    let Some(ClientFiles { authorities, identity }) = files else { return Ok(endpoint) };
    let read = |path: &Path| std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()));
    let mut tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(authorities)?));
    if let Some((certificate, key)) = identity {
        let pems = (read(certificate)?, read(key)?);
        crate::crypto::identity(&pems.0, &pems.1).map_err(|error| {
            format!("{}: {error}", if error.is_of_key() { key } else { certificate }.display())
        })?;
        tls = tls.identity(Identity::from_pem(pems.0, pems.1));
    }
    endpoint.tls_config(tls).map_err(|error| with_causes(&error))
}

/// tonic's own message is only "transport error".
pub(crate) fn with_causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    let mut messages: Vec<_> = chain.map(ToString::to_string).collect();
    messages.dedup();
    messages.join(": ")
}
