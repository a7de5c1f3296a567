//! Certificates for tests.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

/// An authority, and one certificate and key that it signed, all in PEM.
pub struct Credentials {
    pub authority: String,
    pub certificate: String,
    pub key: String,
}

impl Credentials {
    /// For loopback.
    pub fn new() -> Self {
        Self::for_name("127.0.0.1")
    }

    pub fn for_name(name: &str) -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new([name.into()]).unwrap().signed_by(&key, &authority).unwrap();
        Self { authority: authority.pem(), certificate: certificate.pem(), key: key.serialize_pem() }
    }

    /// With `clients`, it demands a certificate from their authority.
    pub fn server_config(&self, clients: Option<&Self>) -> ServerConfig {
        let certificate = |pem: &str| CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
        let verifier = clients.map_or_else(WebPkiClientVerifier::no_client_auth, |clients| {
            let mut roots = RootCertStore::empty();
            roots.add(certificate(&clients.authority)).unwrap();
            WebPkiClientVerifier::builder_with_provider(roots.into(), crypto()).build().unwrap()
        });
        let key = PrivateKeyDer::from_pem_slice(self.key.as_bytes()).unwrap();
        let tls =
            ServerConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions().unwrap();
        tls.with_client_cert_verifier(verifier)
            .with_single_cert(vec![certificate(&self.certificate)], key)
            .unwrap()
    }
}

pub fn crypto() -> std::sync::Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::aws_lc_rs::default_provider().into()
}
