//! What matching reads of the state, looked up once for all of a plugin's hooks.

use std::sync::Arc;

use crate::admission::{Attributes, Operation, Status};
use crate::api::Catalog;
use crate::object::Value;
use crate::state::{LiveError, Reader, Store, Stored};

/// A request's namespace and the known types.
pub(crate) struct Surroundings {
    catalog: Arc<Catalog>,
    namespace: Result<Option<Arc<Stored>>, LiveError>,
    /// Null if the namespace has not been found.
    labels: Value,
}

impl Surroundings {
    /// `namespaces` must read `metadata.labels`. A namespace that the cache lacks is read live.
    pub(crate) async fn load(namespaces: &Reader, request: &Attributes, store: &Store) -> Self {
        let is_new = request.resource.is("", "namespaces") && request.operation == Operation::Create;
        let namespace = if request.namespace.is_empty() || is_new {
            Ok(None)
        } else {
            namespaces.find(store, "", &request.namespace).await
        };
        let labels =
            namespace.iter().flatten().next().map(|found| found.labels().clone()).unwrap_or_default();
        Self { catalog: store.catalog(), namespace, labels }
    }

    pub(super) fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub(super) fn namespace_labels(&self, request: &Attributes) -> Result<&Value, Box<Status>> {
        self.namespace(request).map(|_| &self.labels)
    }

    /// The stored Namespace that the request names, or the status that Kubernetes gives without it.
    pub(crate) fn namespace(&self, request: &Attributes) -> Result<&Arc<Stored>, Box<Status>> {
        match &self.namespace {
            Ok(Some(namespace)) => Ok(namespace),
            Ok(None) => Err(Status::not_found("", "namespaces", &request.namespace).into()),
            Err(cause) => Err(Status::internal(cause).into()),
        }
    }
}
