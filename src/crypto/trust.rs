//! Whose certificates a client or a listener takes, in the form that rustls asks for.

use std::path::PathBuf;
use std::sync::Arc;

use arc_swap::ArcSwap;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{DigitallySignedStruct, DistinguishedName, Error, SignatureScheme};

use super::leaf::Leaf;
use super::provider::provider;
use super::roots::Roots;
use crate::manifest::FileError;

/// Which servers a client trusts.
#[derive(Debug)]
pub(crate) enum Trust {
    /// `insecure-skip-tls-verify`.
    Anyone,
    Roots(Arc<Roots>),
    /// A bundle that may be rotated. It is read for each new connection.
    File {
        path: PathBuf,
        last_good: ArcSwap<Roots>,
    },
}

impl Trust {
    pub(crate) fn file(path: PathBuf) -> Result<Self, FileError> {
        Ok(Self::File { last_good: ArcSwap::new(Roots::read(&path)?), path })
    }

    fn roots(&self) -> Option<Arc<Roots>> {
        match self {
            Self::Anyone => None,
            Self::Roots(roots) => Some(roots.clone()),
            Self::File { path, last_good } => {
                match Roots::read(path) {
                    Ok(roots) => last_good.store(roots),
                    Err(error) => tracing::warn!(%error, "authorities not reloaded; the last good ones stay"),
                }
                Some(last_good.load_full())
            }
        }
    }
}

/// Both sides prove in the same way that the peer has its certificate's key.
macro_rules! verify_handshake_signatures {
    () => {
        fn verify_tls12_signature(
            &self,
            message: &[u8],
            certificate: &CertificateDer,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            let algorithms = provider().signature_verification_algorithms;
            verify_tls12_signature(message, &Leaf::new(certificate).certificate, signature, &algorithms)
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            certificate: &CertificateDer,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            let algorithms = provider().signature_verification_algorithms;
            verify_tls13_signature(message, &Leaf::new(certificate).certificate, signature, &algorithms)
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            provider().signature_verification_algorithms.supported_schemes()
        }
    };
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer,
        intermediates: &[CertificateDer],
        server_name: &ServerName,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(roots) = self.roots() {
            roots.verify_server(end_entity, intermediates, server_name, now)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    verify_handshake_signatures!();
}

/// Every client must show a certificate.
impl ClientCertVerifier for Roots {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &self.subjects
    }

    fn verify_client_cert(
        &self,
        end_entity: &CertificateDer,
        intermediates: &[CertificateDer],
        now: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        self.verify_client(end_entity, intermediates, now)?;
        Ok(ClientCertVerified::assertion())
    }

    verify_handshake_signatures!();
}
