//! What an expression may name. The caller supplies all of it.

use std::sync::Arc;

use super::decl_type::DeclType;

/// The documents, libraries and types that an expression is compiled with.
#[derive(Clone, Debug)]
pub(crate) struct Environment {
    pub(crate) documents: Vec<Document>,
    pub(crate) libraries: Libraries,
    /// Whether there is `variables`.
    pub(crate) variables: bool,
    /// `authorizer` and `authorizer.requestResource`.
    pub(crate) authorizer: bool,
    /// `Object{}`, `Object.spec{}`, `JSONPatch{}` and `jsonpatch.escapeKey`.
    pub(crate) patch_types: bool,
}

impl Environment {
    /// These documents, and nothing else to name.
    pub(crate) fn new(documents: Vec<Document>, libraries: Libraries) -> Self {
        Self { documents, libraries, variables: false, authorizer: false, patch_types: false }
    }

    pub(crate) fn without_authorizer(&self) -> Self {
        Self { authorizer: false, ..self.clone() }
    }

    pub(crate) fn with_patch_types(&self) -> Self {
        Self { patch_types: true, ..self.clone() }
    }
}

/// A name for a document.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub(crate) name: &'static str,
    /// What [`Inputs::document`](super::Inputs::document) is asked for.
    pub(crate) slot: usize,
    pub(crate) of: Arc<DeclType>,
    pub(crate) reading: Reading,
}

/// How a document becomes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// As the JSON that it is. Its type only checks the expression.
    Json,
    /// By its type. `Null` is an error.
    Typed,
    /// By its type, as an optional that is empty for `Null`.
    Optional,
    /// Checked as `Optional` and read as `Typed`, which is what Kubernetes does to `oldSelf` in a message.
    DeclaredOptional,
}

/// The libraries and fixes in which releases of Kubernetes differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Libraries {
    /// cel-go's `distinct`, `flatten`, `lists.range`, `reverse`, `slice`, `sort` and `sortBy`.
    pub(crate) list_extensions: bool,
    pub(crate) includes: bool,
    /// A field name in backticks.
    pub(crate) quoted_fields: bool,
    /// What cel-go mended by 0.29: a search for the empty string and a time zone check their offsets, and an
    /// integer is no duration. The estimate of `matches(text, pattern)` reckons with its arguments too.
    pub(crate) strict_arguments: bool,
    /// The complaints of `format` are worded as from 1.35, which counts a label's length in bytes.
    pub(crate) label_lengths_in_bytes: bool,
}
