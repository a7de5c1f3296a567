//! What admitd knows about each kind: the generated table for built-in ones, and CRDs' own schemas.

mod api_type;
mod apply;
mod catalog;
mod custom;
mod decoder;
mod internal;
mod node;
mod normalize;
mod protobuf;
mod rewrite;
mod scalar;
mod strategic;
mod structural;
mod table;
#[cfg(test)]
pub(super) mod tests;
mod unknown;

pub(crate) use api_type::ApiType;
pub(crate) use apply::transplant;
pub(super) use catalog::BuiltInTypes;
pub(crate) use catalog::Catalog;
pub(crate) use custom::CustomResource;
pub(crate) use decoder::not_an_object;
pub(super) use internal::InternalStruct;
pub(crate) use protobuf::{ProtobufError, decode_protobuf};
pub(crate) use unknown::UnknownField;

use crate::object::{MAX_DEFAULTED_BYTES, Value};

/// A field whose value its type cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}{}{cause}", if path.is_empty() { "" } else { ": " })]
pub(crate) struct FieldError {
    /// Such as `spec.containers[0].image`; empty for the object itself.
    pub(crate) path: String,
    /// What is wrong. It never quotes the value, which may be a secret.
    pub(crate) cause: String,
    /// No one field is at fault, so the path stays empty.
    is_about_whole: bool,
}

impl FieldError {
    fn new(cause: impl Into<String>) -> Self {
        Self { path: String::new(), cause: cause.into(), is_about_whole: false }
    }

    fn outgrown() -> Self {
        let cause = format!("its defaults make it larger than {MAX_DEFAULTED_BYTES} bytes");
        Self { is_about_whole: true, ..Self::new(cause) }
    }

    fn expected(wanted: &str, found: &Value) -> Self {
        Self::new(format!("expected {wanted}, got {}", found.type_name()))
    }

    /// The same error, seen from the object that has this member.
    fn in_member(mut self, name: &str) -> Self {
        if self.is_about_whole {
            return self;
        }
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = format!("{name}{dot}{}", self.path);
        self
    }

    /// The same error, seen from the list or map that has this entry.
    fn in_entry(self, key: impl std::fmt::Display) -> Self {
        self.in_member(&format!("[{key}]"))
    }
}
