//! Updates of a Pod that has a node.

use std::sync::Arc;

use crate::admission::{Attributes, Status};
use crate::object::quote;
use crate::state::{Reader, Store, Stored};

/// Whether an update changes the spec of a bound Pod. Only validators can tell, as they see the next generation.
pub(in crate::plugins) fn changes_spec(request: &Attributes) -> bool {
    let Attributes { object, old_object, .. } = request;
    !object["spec"]["nodeName"].text().is_empty()
        && object["metadata"]["generation"] != old_object["metadata"]["generation"]
}

pub(in crate::plugins) fn node(
    request: &Attributes,
    nodes: &Reader,
    store: &Store,
) -> Result<Arc<Stored>, Status> {
    let name = request.object["spec"]["nodeName"].text();
    nodes
        .get(store, "", name)
        .ok_or_else(|| Status::forbidden(request, format_args!("node {} not found", quote(name))))
}
