//! The process's one rustls provider.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::crypto::hash::HashAlgorithm;

/// The provider that the program installed, or else ring's, which is then installed for kube and tonic too.
pub(crate) fn provider() -> Arc<CryptoProvider> {
    CryptoProvider::get_default().cloned().unwrap_or_else(|| {
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds with only a C compiler"
        )]
        let ring = rustls::crypto::ring::default_provider();
        ring.clone().install_default().map_or_else(|installed| installed, |()| Arc::new(ring))
    })
}

/// None only for a provider without the cipher suite that TLS 1.3 requires.
pub(crate) fn sha256(content: &[u8]) -> Option<Vec<u8>> {
    let provider = provider();
    let mut hashes =
        provider.cipher_suites.iter().filter_map(|suite| Some(suite.tls13()?.common.hash_provider));
    Some(hashes.find(|hash| hash.algorithm() == HashAlgorithm::SHA256)?.hash(content).as_ref().to_vec())
}
