//! A plugin's access to one kind of object.

use std::sync::Arc;

use super::fields::Fields;
use super::{Kind, Live, LiveError, Store, Stored, WriteError};
use crate::object::Value;

/// Reads one kind from a request's store. Asking for a reader is what makes admitd watch that kind.
///
/// Whatever their source, objects have only the fields that some plugin has named. With a cluster as the
/// source, a read can be a moment behind it.
#[derive(Clone)]
pub struct Reader {
    pub(super) kind: Kind,
    pub(super) fields: Fields,
    pub(super) live: Option<Arc<dyn Live>>,
}

impl Reader {
    /// One object. A cluster-scoped one has the empty namespace.
    pub fn get(&self, store: &Store, namespace: &str, name: &str) -> Option<Arc<Stored>> {
        store.get(&self.kind.key, namespace, name).map(|object| object.trimmed(&self.fields))
    }

    /// One namespace's objects, by name.
    pub fn list(&self, store: &Store, namespace: &str) -> Vec<Arc<Stored>> {
        store.list(&self.kind.key, namespace).into_iter().map(|object| object.trimmed(&self.fields)).collect()
    }

    /// Whether there is any object of this kind.
    pub fn has_any(&self, store: &Store) -> bool {
        store.has_any(&self.kind.key)
    }

    /// Whether the store is a cache that may lag, so that waiting or reading live can help.
    pub(crate) fn can_lag(&self) -> bool {
        self.live.is_some()
    }

    /// Whether the cluster is known to be down, so that the cache is all there is.
    pub(crate) fn is_cut_off(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.is_down(&self.kind))
    }

    /// Asks the cluster itself. Without one there is nothing more to find.
    pub(crate) async fn get_live(
        &self,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Arc<Stored>>, LiveError> {
        match &self.live {
            Some(live) => live.get(&self.kind, namespace, name).await,
            None => Ok(None),
        }
    }

    pub(crate) async fn list_live(&self, namespace: &str) -> Result<Vec<Arc<Stored>>, LiveError> {
        match &self.live {
            Some(live) => live.list(&self.kind, namespace).await,
            None => Ok(Vec::new()),
        }
    }

    /// Creates an object in the cluster. Without one, which `can_lag` tells, it fails.
    pub(crate) async fn create(&self, object: &Value) -> Result<Arc<Stored>, WriteError> {
        self.live.as_ref().ok_or_else(WriteError::read_only)?.create(&self.kind, object).await
    }

    /// The cached object, or on a miss the cluster's.
    pub(crate) async fn find(
        &self,
        store: &Store,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Arc<Stored>>, LiveError> {
        match self.get(store, namespace, name) {
            None => self.get_live(namespace, name).await,
            found => Ok(found),
        }
    }
}
