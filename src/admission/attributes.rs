//! One request to an API, as plugins see it.

use std::fmt;

use super::{Phase, Target};
use crate::object::{GroupVersionKind, GroupVersionResource, Text, UserInfo, Value};

/// What a request does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Makes an object, or posts to a subresource such as `eviction`.
    Create,
    /// Replaces or patches an object.
    Update,
    /// Removes an object.
    Delete,
    /// Opens a stream, such as `exec`.
    Connect,
}

impl Operation {
    pub(crate) const ALL: [Self; 4] = [Self::Create, Self::Update, Self::Delete, Self::Connect];

    /// Kubernetes' name for it, such as `CREATE`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
            Self::Connect => "CONNECT",
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// One request. Before any plugin runs, the engine fills in what the objects tell and normalises them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attributes {
    /// Names the request in logs, traces and webhook calls.
    pub uid: Text,
    /// What the request does.
    pub operation: Operation,
    /// The type of `object`, which for a subresource may differ from its parent's.
    pub kind: GroupVersionKind,
    /// The endpoint.
    pub resource: GroupVersionResource,
    /// Such as `status`; empty for the resource itself.
    pub subresource: Text,
    /// Empty for a cluster-scoped resource, except that a Namespace carries its own name.
    pub namespace: Text,
    /// Empty while mutators see a create that uses `generateName`.
    pub name: Text,
    /// The new object; null for a delete.
    pub object: Value,
    /// The stored object, for an update or delete; else null.
    pub old_object: Value,
    /// CreateOptions, UpdateOptions or DeleteOptions; null for a connect.
    pub options: Value,
    /// Whether the request will not be stored, so that plugins must have no side effect.
    pub dry_run: bool,
    /// Who asks.
    pub user: UserInfo,
    /// Objects laid over the state for this request alone, such as its Namespace, params and quotas.
    pub context: Vec<Value>,
    /// The revision of the store that the decision must have seen; 0 for any.
    pub min_revision: u64,
}

impl Attributes {
    /// A request with only an operation and an object.
    pub fn new(operation: Operation, object: Value) -> Self {
        Self {
            uid: Text::default(),
            operation,
            kind: GroupVersionKind::default(),
            resource: GroupVersionResource::default(),
            subresource: Text::default(),
            namespace: Text::default(),
            name: Text::default(),
            object,
            old_object: Value::Null,
            options: Value::Null,
            dry_run: false,
            user: UserInfo::default(),
            context: Vec::new(),
            min_revision: 0,
        }
    }

    pub(crate) fn target(&self, phase: Phase) -> Target<'_> {
        Target { phase, operation: self.operation, resource: &self.resource, subresource: &self.subresource }
    }

    /// The name that messages use for the object.
    pub(crate) fn display_name(&self) -> &str {
        [&self.name, self.object.name(), self.object["metadata"]["generateName"].text()]
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or("Unknown")
    }
}
