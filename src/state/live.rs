//! Calls that go past the cache: reads for a plugin that has reason to think it stale, and writes.

use std::sync::Arc;

use async_trait::async_trait;

use super::{Kind, Stored};
use crate::object::{GroupVersionResource, Text, Value};

/// Why the source of the state gave no answer. It is never to be taken for "not found".
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct LiveError(pub(crate) String);

/// Why a write did not happen, or may not have.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum WriteError {
    /// The object has changed since its `resourceVersion`. Read it again and retry.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    AlreadyExists(String),
    /// The API server said no, with this Status.
    #[error("{message}")]
    Refused { code: u16, reason: Text, message: String },
    /// There was no answer, so the write may have happened.
    #[error(transparent)]
    Failed(#[from] LiveError),
}

impl WriteError {
    pub(super) fn read_only() -> Self {
        LiveError("the state has no cluster to write to".into()).into()
    }
}

/// The source behind a cache. Objects come back trimmed as the cache's are, so only a whole one is sure to have
/// its `resourceVersion`. Concurrent reads of one key share one call. Every call ends within seconds.
#[async_trait]
pub(crate) trait Live: Send + Sync + 'static {
    async fn get(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Option<Arc<Stored>>, LiveError>;

    /// The same with every field, whatever the cache keeps of the kind.
    async fn get_untrimmed(
        &self,
        kind: &Kind,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Arc<Stored>>, LiveError> {
        self.get(kind, namespace, name).await
    }

    async fn list(&self, kind: &Kind, namespace: &str) -> Result<Vec<Arc<Stored>>, LiveError>;

    /// The same with every field, whatever the cache keeps of the kind.
    async fn list_untrimmed(&self, kind: &Kind, namespace: &str) -> Result<Vec<Arc<Stored>>, LiveError> {
        self.list(kind, namespace).await
    }

    /// Starts to follow a kind that no plugin named at start-up, and returns once the store has its objects.
    /// It is cheap from then on, so call it before each read. It fails for a kind that is unserved or forbidden.
    async fn follow(&self, kind: &Kind) -> Result<(), LiveError>;

    /// Whether discovery lists a resource at this version.
    async fn serves(&self, _resource: &GroupVersionResource) -> Result<bool, LiveError> {
        Ok(false)
    }

    /// Creates an object, and returns it as stored. The cache learns of it a moment later.
    async fn create(&self, _kind: &Kind, _object: &Value) -> Result<Arc<Stored>, WriteError> {
        Err(WriteError::read_only())
    }

    /// Replaces an object's status if its `resourceVersion` is still the latest, and returns it as stored.
    async fn update_status(&self, _kind: &Kind, _object: &Value) -> Result<Arc<Stored>, WriteError> {
        Err(WriteError::read_only())
    }

    /// Whether the watch of a kind has found the source to be down, so that a read would be in vain.
    fn is_down(&self, _kind: &Kind) -> bool {
        false
    }
}
