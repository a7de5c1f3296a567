//! Kubernetes objects: the JSON document and what can be done with one.

mod identity;
mod json;
mod map;
mod meta;
mod value;

pub use identity::{GroupVersionKind, GroupVersionResource, UserInfo};
pub use json::JsonError;
pub use map::Map;
pub use value::{List, Text, Value};

/// The most JSON text that one object may take, as in kube-apiserver.
pub(crate) const MAX_OBJECT_BYTES: usize = 3 * 1024 * 1024;
/// The deepest that objects and lists may nest. Code that recurses over a document relies on it.
pub(crate) const MAX_DEPTH: usize = 256;

/// Builds a [`Value`] from JSON syntax, by way of `serde_json::json!`. Not for hot paths.
macro_rules! document {
    ($($json:tt)+) => { $crate::object::Value::from(::serde_json::json!($($json)+)) };
}
pub(crate) use document;
