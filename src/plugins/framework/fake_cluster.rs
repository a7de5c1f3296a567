//! An API server in memory, for tests of plugins that read past the cache or write.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;

use crate::object::Value;
use crate::state::{Kind, Live, LiveError, Origin, Store, Stored, WriteError};

#[derive(Default)]
pub(in crate::plugins) struct FakeCluster {
    pub(in crate::plugins) objects: Store,
    pub(in crate::plugins) is_down: AtomicBool,
    pub(in crate::plugins) always_conflicts: AtomicBool,
    pub(in crate::plugins) calls: AtomicUsize,
    version: Mutex<u64>,
}

impl FakeCluster {
    /// Stores an object under a new resourceVersion.
    pub(in crate::plugins) fn put(&self, mut object: Value) -> Arc<Stored> {
        let mut version = self.version.lock().unwrap();
        *version += 1;
        object["metadata"]["resourceVersion"] = version.to_string().into();
        let stored = Stored::new(object, Origin::Cluster);
        self.objects.insert(stored.clone());
        stored
    }

    async fn round_trip(&self) -> Result<(), LiveError> {
        self.calls.fetch_add(1, Relaxed);
        tokio::time::sleep(Duration::from_millis(5)).await;
        if self.is_down.load(Relaxed) { Err(LiveError("connection refused".into())) } else { Ok(()) }
    }
}

#[async_trait]
impl Live for FakeCluster {
    async fn get(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Option<Arc<Stored>>, LiveError> {
        self.round_trip().await.map(|()| self.objects.get(&kind.key, namespace, name))
    }

    async fn list(&self, kind: &Kind, namespace: &str) -> Result<Vec<Arc<Stored>>, LiveError> {
        self.round_trip().await.map(|()| self.objects.list(&kind.key, namespace))
    }

    async fn follow(&self, _kind: &Kind) -> Result<(), LiveError> {
        Ok(())
    }

    async fn update_status(&self, kind: &Kind, object: &Value) -> Result<Arc<Stored>, WriteError> {
        let Some(current) = self.get(kind, object.namespace(), object.name()).await? else {
            return Err(WriteError::Refused {
                code: 404,
                reason: "NotFound".into(),
                message: "not found".into(),
            });
        };
        let stale = current["metadata"]["resourceVersion"] != object["metadata"]["resourceVersion"];
        if stale || self.always_conflicts.load(Relaxed) {
            return Err(WriteError::Conflict("the object has been modified".into()));
        }
        Ok(self.put(object.clone()))
    }
}
