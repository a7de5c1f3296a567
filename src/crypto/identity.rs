//! A certificate and its key, for admitd to show.

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

use super::provider::provider;

/// No cause quotes the PEM, which may hold a key.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum IdentityError {
    #[error("holds no readable PEM certificate")]
    Certificate,
    #[error("no usable PEM private key: it is missing, damaged or encrypted")]
    NoKey,
    #[error("the private key is not RSA of 2048 bits or more, ECDSA on P-256, P-384 or P-521, or Ed25519")]
    UnsupportedKey,
    #[error("the certificate is for another private key")]
    Mismatch,
}

impl IdentityError {
    /// Whether the key is at fault, rather than the certificate.
    pub(crate) fn is_of_key(&self) -> bool {
        matches!(self, Self::NoKey | Self::UnsupportedKey)
    }
}

/// From PEM. The certificate is the peer's to judge, so it may be of X.509 version 1, which rustls cannot parse.
pub(crate) fn identity(certificates: &[u8], key: &[u8]) -> Result<CertifiedKey, IdentityError> {
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(certificates).collect();
    let chain = chain.or(Err(IdentityError::Certificate))?;
    let leaf = chain.first().and_then(|der| x509_parser::parse_x509_certificate(der).ok());
    let (_, leaf) = leaf.ok_or(IdentityError::Certificate)?;
    let key = PrivateKeyDer::from_pem_slice(key).or(Err(IdentityError::NoKey))?;
    let key = provider().key_provider.load_private_key(key).or(Err(IdentityError::UnsupportedKey))?;
    if key.public_key().is_some_and(|public| *public != *leaf.public_key().raw) {
        return Err(IdentityError::Mismatch);
    }
    Ok(CertifiedKey::new(chain, key))
}
