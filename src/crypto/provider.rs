//! The process's one rustls provider.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;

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
