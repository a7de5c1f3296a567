//! Trusted certificates, and the verification of a peer's against them.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DistinguishedName, Error, OtherError, RootCertStore};
use webpki::{EndEntityCert, KeyUsage};
use x509_parser::extensions::ExtendedKeyUsage;
use x509_parser::public_key::PublicKey;

use super::leaf::Leaf;
use crate::manifest::{FileError, scan};

const LEAST_RSA_BITS: usize = 2048;

#[derive(Debug)]
pub(crate) struct Roots {
    store: RootCertStore,
    certificates: Vec<CertificateDer<'static>>,
    /// What a server tells its clients that it trusts.
    pub(super) subjects: Vec<DistinguishedName>,
}

#[derive(Debug, thiserror::Error)]
#[error("holds no PEM certificate")]
pub(crate) struct NoCertificate;

#[derive(Debug, thiserror::Error)]
#[error("the certificate of {subject:?} has an RSA key of {bits} bits, and admitd needs {LEAST_RSA_BITS}")]
struct ShortKey {
    subject: String,
    bits: usize,
}

impl Roots {
    /// As in Go, a certificate that cannot be read is left out.
    pub(crate) fn new(certificates: Vec<CertificateDer<'static>>) -> Arc<Self> {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(certificates.iter().cloned());
        Arc::new(Self { subjects: store.subjects(), store, certificates })
    }

    pub(crate) fn from_pem(bundle: &[u8]) -> Result<Arc<Self>, NoCertificate> {
        let roots = Self::new(CertificateDer::pem_slice_iter(bundle).flatten().collect());
        if roots.store.is_empty() { Err(NoCertificate) } else { Ok(roots) }
    }

    pub(crate) fn read(path: &Path) -> Result<Arc<Self>, FileError> {
        Self::from_pem(&scan::read_bytes(path)?).map_err(|error| FileError::new(path, error))
    }

    pub(crate) fn system() -> Arc<Self> {
        static SYSTEM: LazyLock<Arc<Roots>> =
            LazyLock::new(|| Roots::new(rustls_native_certs::load_native_certs().certs));
        SYSTEM.clone()
    }

    pub(super) fn verify_server(
        &self,
        end_entity: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        now: UnixTime,
    ) -> Result<(), Error> {
        refuse_short_key(end_entity)?;
        let leaf = Leaf::new(end_entity);
        let parsed = ParsedCertificate::try_from(&leaf.certificate)?;
        if self.holds(end_entity) {
            check_root(end_entity, now, |usage| usage.server_auth)?;
        } else {
            leaf.with_algorithms(|algorithms| {
                verify_server_cert_signed_by_trust_anchor(
                    &parsed,
                    &self.store,
                    intermediates,
                    now,
                    algorithms,
                )
            })
            .map_err(|error| self.explain(error, intermediates))?;
        }
        verify_server_name(&parsed, name)
    }

    pub(super) fn verify_client(
        &self,
        end_entity: &CertificateDer,
        intermediates: &[CertificateDer],
        now: UnixTime,
    ) -> Result<(), Error> {
        refuse_short_key(end_entity)?;
        if self.holds(end_entity) {
            return Ok(check_root(end_entity, now, |usage| usage.client_auth)?);
        }
        let leaf = Leaf::new(end_entity);
        let verified = leaf.with_algorithms(|algorithms| {
            let parsed = EndEntityCert::try_from(&leaf.certificate)?;
            let usage = KeyUsage::client_auth();
            parsed.verify_for_usage(algorithms, &self.store.roots, intermediates, now, usage, None, None)?;
            Ok(())
        });
        verified.map_err(|error| self.explain(alert_for(error).into(), intermediates))
    }

    fn holds(&self, certificate: &CertificateDer) -> bool {
        self.certificates.iter().any(|root| root == certificate)
    }

    /// The libraries call a signature bad when its key is only too short for them.
    fn explain(&self, error: Error, intermediates: &[CertificateDer]) -> Error {
        if error != Error::InvalidCertificate(CertificateError::BadSignature) {
            return error;
        }
        let mut issuers = intermediates.iter().chain(&self.certificates);
        issuers.find_map(|issuer| refuse_short_key(issuer).err()).unwrap_or(error)
    }
}

fn refuse_short_key(der: &CertificateDer) -> Result<(), Error> {
    if let Ok((_, certificate)) = x509_parser::parse_x509_certificate(der)
        && let Ok(PublicKey::RSA(key)) = certificate.public_key().parsed()
        && (1..LEAST_RSA_BITS).contains(&key.key_size())
    {
        let cause = ShortKey { subject: certificate.subject().to_string(), bits: key.key_size() };
        return Err(Error::Other(OtherError(Arc::new(cause))));
    }
    Ok(())
}

/// What remains to be checked of a certificate that is itself among the roots, and so trusted as it is.
fn check_root(
    der: &CertificateDer,
    now: UnixTime,
    has_purpose: fn(&ExtendedKeyUsage) -> bool,
) -> Result<(), CertificateError> {
    let (_, certificate) = x509_parser::parse_x509_certificate(der).or(Err(CertificateError::BadEncoding))?;
    let usage = certificate.extended_key_usage().or(Err(CertificateError::BadEncoding))?;
    let now = i64::try_from(now.as_secs()).unwrap_or(i64::MAX);
    if now < certificate.validity().not_before.timestamp() {
        Err(CertificateError::NotValidYet)
    } else if now > certificate.validity().not_after.timestamp() {
        Err(CertificateError::Expired)
    } else if usage.is_some_and(|usage| !has_purpose(usage.value) && !usage.value.any) {
        Err(CertificateError::InvalidPurpose)
    } else {
        Ok(())
    }
}

/// The variant chooses the TLS alert, which is all that a refused client learns.
fn alert_for(error: webpki::Error) -> CertificateError {
    match error {
        webpki::Error::UnknownIssuer => CertificateError::UnknownIssuer,
        webpki::Error::CertExpired { .. } => CertificateError::Expired,
        webpki::Error::CertNotValidYet { .. } => CertificateError::NotValidYet,
        webpki::Error::InvalidSignatureForPublicKey => CertificateError::BadSignature,
        webpki::Error::RequiredEkuNotFoundContext(_) => CertificateError::InvalidPurpose,
        other => CertificateError::Other(OtherError(Arc::new(other))),
    }
}
