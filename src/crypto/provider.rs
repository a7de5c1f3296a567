//! The process's one rustls provider.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::crypto::hash::HashAlgorithm;

/// The provider that the program installed, or else AWS-LC's, which is then installed for tonic too.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    CryptoProvider::get_default().cloned().unwrap_or_else(|| {
        let own = rustls::crypto::aws_lc_rs::default_provider();
        own.clone().install_default().map_or_else(|installed| installed, |()| Arc::new(own))
    })
}

/// None only for a provider without the cipher suite that TLS 1.3 requires.
pub(crate) fn sha256(content: &[u8]) -> Option<Vec<u8>> {
    let provider = provider();
    let mut hashes =
        provider.cipher_suites.iter().filter_map(|suite| Some(suite.tls13()?.common.hash_provider));
    Some(hashes.find(|hash| hash.algorithm() == HashAlgorithm::SHA256)?.hash(content).as_ref().to_vec())
}
