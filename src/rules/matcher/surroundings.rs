//! What matching reads of the state, looked up once for all of a plugin's hooks.

use std::sync::Arc;

use crate::admission::{Attributes, Operation, Status};
use crate::api::Catalog;
use crate::state::{LiveError, Reader, Store, Stored};

/// A request's namespace and the known types.
pub(crate) struct Surroundings {
    catalog: Arc<Catalog>,
    namespace: Result<Option<Arc<Stored>>, LiveError>,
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
        Self { catalog: store.catalog(), namespace }
    }

    pub(super) fn catalog(&self) -> &Catalog {
        &self.catalog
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
