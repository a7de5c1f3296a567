//! Reads that go past the cache, for a plugin that has reason to think it stale.

use std::sync::Arc;

use async_trait::async_trait;

use super::{Kind, Stored};

/// Why the source of the state gave no answer. It is never to be taken for "not found".
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct LiveError(pub(crate) String);

/// The source behind a cache.
#[async_trait]
pub(crate) trait Live: Send + Sync + 'static {
    async fn get(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Option<Arc<Stored>>, LiveError>;

    async fn list(&self, kind: &Kind, namespace: &str) -> Result<Vec<Arc<Stored>>, LiveError>;

    /// Starts to follow a kind that no plugin named at start-up, and returns once the store has its objects.
    async fn follow(&self, kind: &Kind) -> Result<(), LiveError>;
}
