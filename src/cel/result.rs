//! What a program must give.

use super::error::CompileError;
use super::types::{Kind, Type};

/// It decides the shape of the [`Value`](crate::object::Value) that evaluating the program returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResultType {
    Bool,
    String,
    StringOrNull,
    /// A list of JSON Patch operations: `op` and `path`, with `from` and `value` where they are set.
    JsonPatch,
    /// The fields of an `Object{}`, whose type names have been checked against their paths.
    ApplyConfiguration,
    /// Anything, to be shown to a person. What JSON has no form for becomes text.
    Any,
}

impl ResultType {
    /// Whether an expression of this static type is sure to give what is wanted.
    pub(super) fn is(self, found: &Type) -> bool {
        match (self, found) {
            (Self::Any, _)
            | (Self::Bool, Type::Of(Kind::Bool, _))
            | (Self::String | Self::StringOrNull, Type::Of(Kind::String, _))
            | (Self::StringOrNull, Type::Of(Kind::Null, _)) => true,
            (Self::ApplyConfiguration, Type::Object(name)) => name == "Object",
            (Self::JsonPatch, Type::Of(Kind::List, _)) => {
                found.parameter(0) == Type::Object("JSONPatch".into())
            }
            _ => false,
        }
    }

    /// Whether it may. What only turns out at run time is checked then.
    pub(super) fn may_be(self, found: &Type) -> bool {
        self.is(found)
            || *found == Type::Dyn
            || self == Self::JsonPatch && *found == Type::of(Kind::List, [Type::Dyn])
    }

    pub(super) fn mismatch(self, found: String) -> CompileError {
        let expected = match self {
            Self::Bool => "bool",
            Self::String => "string",
            Self::StringOrNull => "one of [string null_type]",
            Self::JsonPatch => "list(JSONPatch)",
            Self::ApplyConfiguration => "Object",
            Self::Any => "any",
        };
        CompileError::ResultType { expected, found }
    }
}
