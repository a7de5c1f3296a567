//! Judges a server's certificate.
//!
//! rustls' own verifier refuses a certificate that is marked as an authority's, which is what `openssl req -x509`
//! makes. Go takes one that is itself in the bundle, and so does this.

use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use super::Endpoint;

static SYSTEM: LazyLock<Arc<Roots>> =
    LazyLock::new(|| Roots::new(rustls_native_certs::load_native_certs().certs));

#[derive(Debug)]
struct Roots {
    store: RootCertStore,
    certificates: Vec<CertificateDer<'static>>,
}

impl Roots {
    fn new(certificates: Vec<CertificateDer<'static>>) -> Arc<Self> {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(certificates.iter().cloned());
        Arc::new(Self { store, certificates })
    }
}

#[derive(Debug)]
pub(super) struct Trust {
    /// None under `insecure-skip-tls-verify`.
    roots: Option<Arc<Roots>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Trust {
    pub(super) fn of(endpoint: &Endpoint) -> Result<Self, &'static str> {
        let roots = if endpoint.insecure {
            None
        } else if endpoint.ca_bundle.is_empty() {
            Some(SYSTEM.clone())
        } else {
            let roots = Roots::new(CertificateDer::pem_slice_iter(&endpoint.ca_bundle).flatten().collect());
            if roots.store.is_empty() {
                return Err("unable to load root certificates: the CA bundle holds no PEM certificate");
            }
            Some(roots)
        };
        Ok(Self { roots, algorithms: crate::crypto::provider().signature_verification_algorithms })
    }
}

/// What remains to be checked of a certificate that is trusted as it is.
fn check_root(der: &CertificateDer, now: UnixTime) -> Result<(), CertificateError> {
    let (_, certificate) = x509_parser::parse_x509_certificate(der).or(Err(CertificateError::BadEncoding))?;
    let usage = certificate.extended_key_usage().or(Err(CertificateError::BadEncoding))?;
    let now = i64::try_from(now.as_secs()).unwrap_or(i64::MAX);
    if now < certificate.validity().not_before.timestamp() {
        Err(CertificateError::NotValidYet)
    } else if now > certificate.validity().not_after.timestamp() {
        Err(CertificateError::Expired)
    } else if usage.is_some_and(|usage| !usage.value.server_auth && !usage.value.any) {
        Err(CertificateError::InvalidPurpose)
    } else {
        Ok(())
    }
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
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(end_entity)?;
            if roots.certificates.iter().any(|root| root == end_entity) {
                check_root(end_entity, now)?;
            } else {
                verify_server_cert_signed_by_trust_anchor(
                    &parsed,
                    &roots.store,
                    intermediates,
                    now,
                    self.algorithms.all,
                )?;
            }
            verify_server_name(&parsed, server_name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use rcgen::{BasicConstraints, CertificateParams, ExtendedKeyUsagePurpose, IsCa, KeyPair, date_time_ymd};

    use super::*;

    fn self_signed(change: fn(&mut CertificateParams)) -> CertificateDer<'static> {
        let mut params = CertificateParams::new(["hook.test".into()]).unwrap();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        change(&mut params);
        params.self_signed(&KeyPair::generate().unwrap()).unwrap().into()
    }

    fn accepts(root: &CertificateDer<'static>, shown: &CertificateDer, name: &str) -> bool {
        let algorithms = crate::crypto::provider().signature_verification_algorithms;
        let trust = Trust { roots: Some(Roots::new(vec![root.clone()])), algorithms };
        let in_2020 = UnixTime::since_unix_epoch(Duration::from_secs(1_600_000_000));
        trust.verify_server_cert(shown, &[], &name.try_into().unwrap(), &[], in_2020).is_ok()
    }

    #[test]
    fn a_root_serves_for_its_own_name_time_and_purpose_only() {
        let root = self_signed(|_| {});
        assert!(accepts(&root, &root, "hook.test"));
        assert!(!accepts(&root, &root, "other.test"));
        assert!(!accepts(&root, &self_signed(|_| {}), "hook.test"));
        for unfit in [
            self_signed(|params| params.not_after = date_time_ymd(2019, 1, 1)),
            self_signed(|params| params.not_before = date_time_ymd(2021, 1, 1)),
            self_signed(|params| params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth]),
        ] {
            assert!(!accepts(&unfit, &unfit, "hook.test"));
        }
    }
}
