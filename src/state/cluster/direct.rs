//! The cluster as plugins reach it, past the cache.

use std::sync::Arc;

use async_trait::async_trait;
use http::{Method, StatusCode};

use super::Cluster;
use super::calls::Calls;
use super::connection::{can_be_name, collection_path, escape};
use super::failure::Failure;
use super::list::list;
use super::shape::{Arrival, Projection};
use crate::object::{GroupVersionResource, Value};
use crate::state::{Kind, Live, LiveError, Origin, Stored, WriteError};

#[async_trait]
impl Live for Cluster {
    async fn get(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Option<Arc<Stored>>, LiveError> {
        let Some(path) = object_path(kind, namespace, name) else { return Ok(None) };
        let (calls, shape) = (self.calls.clone(), self.shape(kind));
        let found = self.reads.share(path.clone(), async move {
            Ok(fetch(&calls, &shape, &path).await?.map(stored).into_iter().collect())
        });
        Ok(found.await.map_err(|failure| failed("get", kind, &failure))?.pop())
    }

    async fn serves(&self, resource: &GroupVersionResource) -> Result<bool, LiveError> {
        self.discovers(resource).await
    }

    async fn list(&self, kind: &Kind, namespace: &str) -> Result<Vec<Arc<Stored>>, LiveError> {
        if !can_be_scope(namespace) {
            return Ok(Vec::new());
        }
        let (calls, shape, namespace) = (self.calls.clone(), self.shape(kind), namespace.to_owned());
        let found = self.reads.share(collection_path(kind, &namespace), async move {
            let mut found = Vec::new();
            let listing = list(&calls.connection, &shape, &namespace, |arrival| found.push(stored(arrival)));
            calls.make("list", &shape.kind, listing).await?;
            Ok(found)
        });
        found.await.map_err(|failure| failed("list", kind, &failure))
    }

    async fn get_untrimmed(
        &self,
        kind: &Kind,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Arc<Stored>>, LiveError> {
        Ok(self.get_whole(kind, namespace, name).await?.map(|object| Stored::new(object, Origin::Cluster)))
    }

    async fn list_untrimmed(&self, kind: &Kind, namespace: &str) -> Result<Vec<Arc<Stored>>, LiveError> {
        let mut found = Vec::new();
        self.list_whole(kind, namespace, |object| found.push(Stored::new(object, Origin::Cluster))).await?;
        Ok(found)
    }

    async fn follow(&self, kind: &Kind) -> Result<(), LiveError> {
        let is_served = self.watches()?.follow(kind).await?;
        is_served
            .then_some(())
            .ok_or_else(|| LiveError(format!("the cluster does not serve {}", kind.qualified())))
    }

    async fn create(&self, kind: &Kind, object: &Value) -> Result<Arc<Stored>, WriteError> {
        let path = can_be_scope(object.namespace()).then(|| collection_path(kind, object.namespace()));
        self.write(Method::POST, kind, path, object).await
    }

    async fn update_status(&self, kind: &Kind, object: &Value) -> Result<Arc<Stored>, WriteError> {
        // Without a version the API server would overwrite whatever others have written.
        if object["metadata"]["resourceVersion"].text().is_empty() {
            return Err(
                LiveError(format!("cannot update {} without a resourceVersion", kind.qualified())).into()
            );
        }
        let path = object_path(kind, object.namespace(), object.name()).map(|path| path + "/status");
        self.write(Method::PUT, kind, path, object).await
    }

    fn is_down(&self, kind: &Kind) -> bool {
        self.watches.get().is_some_and(|watches| watches.is_down(&kind.key))
    }
}

impl Cluster {
    /// Posts a review, which the API server answers and does not store. Concurrent equal ones share a call.
    pub(crate) async fn review(&self, kind: &'static Kind, review: String) -> Result<Value, LiveError> {
        let calls = self.calls.clone();
        let reply = self.reviews.share(review.clone(), async move {
            let path = collection_path(kind, "");
            let reply =
                calls.make("create", kind, calls.connection.send(Method::POST, &path, review)).await?;
            Value::parse(&reply).map_err(|error| Failure::Malformed(error.to_string()))
        });
        reply.await.map_err(|failure| failed("create", kind, &failure))
    }

    /// One object with every field but managedFields, whatever the cache keeps of its kind.
    pub(crate) async fn get_whole(
        &self,
        kind: &Kind,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Value>, LiveError> {
        let Some(path) = object_path(kind, namespace, name) else { return Ok(None) };
        let found = fetch(&self.calls, &Projection::whole(kind.clone()), &path).await;
        Ok(found.map_err(|failure| failed("get", kind, &failure))?.map(|arrival| arrival.object))
    }

    /// Hands on such objects of one namespace, or with `""` of all, a page at a time.
    pub(crate) async fn list_whole(
        &self,
        kind: &Kind,
        namespace: &str,
        mut found: impl FnMut(Value),
    ) -> Result<(), LiveError> {
        if can_be_scope(namespace) {
            let shape = Projection::whole(kind.clone());
            let listing = list(self.connection(), &shape, namespace, |arrival| found(arrival.object));
            listing.await.map_err(|failure| failed("list", kind, &failure))?;
        }
        Ok(())
    }

    /// Objects of this version, trimmed as the cache's are.
    fn shape(&self, kind: &Kind) -> Arc<Projection> {
        let watched = self.watches.get().and_then(|watches| watches.shape(&kind.key));
        watched
            .filter(|shape| shape.kind == *kind)
            .unwrap_or_else(|| Arc::new(Projection::whole(kind.clone())))
    }

    async fn write(
        &self,
        method: Method,
        kind: &Kind,
        path: Option<String>,
        object: &Value,
    ) -> Result<Arc<Stored>, WriteError> {
        let (verb, subresource) = if method == Method::POST { ("create", "") } else { ("update", "/status") };
        let resource = kind.qualified() + subresource;
        let path = path.ok_or_else(|| LiveError(format!("cannot {verb} {resource}: the name is invalid")))?;
        let reply =
            self.calls.make(verb, kind, self.calls.connection.send(method, &path, object.to_json())).await;
        reply.and_then(|reply| self.shape(kind).read(&reply)).map(stored).map_err(|failure| match &failure {
            Failure::Refused { reason, message, .. } if reason == "Conflict" => {
                WriteError::Conflict(message.clone())
            }
            Failure::Refused { reason, message, .. } if reason == "AlreadyExists" => {
                WriteError::AlreadyExists(message.clone())
            }
            Failure::Refused { code, reason, message } if code.is_client_error() => {
                // Admission in the API server says Forbidden too, and then no permission is missing.
                let lacks_permission =
                    *code == StatusCode::FORBIDDEN && message.contains(&format!("cannot {verb} "));
                let message =
                    if lacks_permission { failure.explain(verb, &resource) } else { message.clone() };
                WriteError::Refused { code: code.as_u16(), reason: reason.clone(), message }
            }
            _ => LiveError(failure.explain(verb, &resource)).into(),
        })
    }
}

async fn fetch(calls: &Calls, shape: &Projection, path: &str) -> Result<Option<Arrival>, Failure> {
    match calls.make("get", &shape.kind, calls.connection.get(path, shape.accept(false))).await {
        // A 404 that is no Status may be a proxy's, and says nothing about the object.
        Err(failure) if failure.has_reason("NotFound") => Ok(None),
        reply => shape.read(&reply?).map(Some),
    }
}

fn can_be_scope(namespace: &str) -> bool {
    namespace.is_empty() || can_be_name(namespace)
}

fn object_path(kind: &Kind, namespace: &str, name: &str) -> Option<String> {
    (can_be_scope(namespace) && can_be_name(name))
        .then(|| format!("{}/{}", collection_path(kind, namespace), escape(name)))
}

fn stored(arrival: Arrival) -> Arc<Stored> {
    Stored::new(arrival.object, Origin::Cluster)
}

fn failed(verb: &str, kind: &Kind, failure: &Failure) -> LiveError {
    LiveError(failure.explain(verb, &kind.qualified()))
}
