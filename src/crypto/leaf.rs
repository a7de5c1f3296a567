//! A peer's own certificate, in a form that webpki will verify.
//!
//! Go takes two kinds that webpki refuses unread: X.509 version 1, and one that is marked `CA:TRUE`. webpki is
//! shown a copy that differs in that one label, and so still checks the chain, times, names and purposes. The
//! issuer's signature is checked over the original bytes, through webpki's own hook for algorithms.

use rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, SignatureVerificationAlgorithm,
};
use x509_parser::asn1_rs::{FromDer, Sequence, ToDer};
use x509_parser::oid_registry::OID_X509_EXT_BASIC_CONSTRAINTS;
use x509_parser::x509::X509Version;

use super::provider::provider;

const VERSION_3: [u8; 5] = [0xa0, 3, 2, 1, 2];
const TRUE: [u8; 3] = [1, 1, 0xff];
const FALSE: [u8; 3] = [1, 1, 0];

pub(super) struct Leaf<'a> {
    /// What webpki is shown.
    pub(super) certificate: CertificateDer<'a>,
    relabelled: Option<Relabelled>,
}

/// The two forms of the certificate's `tbsCertificate`, which is the part that an issuer signs.
#[derive(Debug)]
struct Relabelled {
    signed: Vec<u8>,
    shown: Vec<u8>,
}

impl<'a> Leaf<'a> {
    pub(super) fn new(der: &'a CertificateDer) -> Self {
        match relabel(der) {
            Some((copy, relabelled)) => Self { certificate: copy.into(), relabelled: Some(relabelled) },
            None => Self { certificate: der.as_ref().into(), relabelled: None },
        }
    }

    /// Lends the algorithms with which to verify this certificate's chain.
    pub(super) fn with_algorithms<T>(
        &self,
        verify: impl FnOnce(&[&dyn SignatureVerificationAlgorithm]) -> T,
    ) -> T {
        let all = provider().signature_verification_algorithms.all;
        let Some(relabelled) = &self.relabelled else { return verify(all) };
        let wrapped: Vec<_> =
            all.iter().map(|&algorithm| OverSignedBytes { algorithm, relabelled }).collect();
        verify(&wrapped.iter().map(|algorithm| algorithm as _).collect::<Vec<_>>())
    }
}

/// None for a certificate that needs no copy, or that cannot be read.
fn relabel(der: &[u8]) -> Option<(Vec<u8>, Relabelled)> {
    let ([], certificate) = x509_parser::parse_x509_certificate(der).ok()? else { return None };
    let signed = certificate.tbs_certificate.as_ref();
    let shown = if certificate.version() == X509Version::V1 && certificate.extensions().is_empty() {
        sequence(&[&VERSION_3, &content(signed)?])?
    } else {
        let constraints = certificate.get_extension_unique(&OID_X509_EXT_BASIC_CONSTRAINTS).ok()??.value;
        // The flag comes first, after the two bytes that open the sequence.
        let flag = constraints.get(2..2 + TRUE.len()).filter(|flag| *flag == TRUE)?;
        let (before, rest) =
            signed.split_at_checked(flag.as_ptr().addr().checked_sub(signed.as_ptr().addr())?)?;
        [before, &FALSE, rest.strip_prefix(&TRUE)?].concat()
    };
    let copy = sequence(&[&shown, content(der)?.strip_prefix(signed)?])?;
    Some((copy, Relabelled { signed: signed.to_vec(), shown }))
}

fn content(der: &[u8]) -> Option<Vec<u8>> {
    Some(Sequence::from_der(der).ok()?.1.content.into_owned())
}

fn sequence(parts: &[&[u8]]) -> Option<Vec<u8>> {
    Sequence::new(parts.concat().into()).to_der_vec().ok()
}

#[derive(Debug)]
struct OverSignedBytes<'a> {
    algorithm: &'a dyn SignatureVerificationAlgorithm,
    relabelled: &'a Relabelled,
}

impl SignatureVerificationAlgorithm for OverSignedBytes<'_> {
    fn verify_signature(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), InvalidSignature> {
        let Relabelled { signed, shown } = self.relabelled;
        self.algorithm.verify_signature(key, if message == shown { signed } else { message }, signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.signature_alg_id()
    }
}
