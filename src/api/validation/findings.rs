//! All that validation has to say of one object, within bounds.

use super::FieldError;
use crate::api::UnknownField;

/// kube-apiserver has no such limits, but an object of 3 MiB can have a million errors.
const MAX_ERRORS: usize = 1000;
const MAX_ERROR_BYTES: usize = 256 * 1024;
/// More than fit in a reply's warnings.
const MAX_WARNINGS: usize = 256;

/// One of the API's own warnings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FieldWarning {
    /// Empty if it is about the whole object.
    pub(crate) path: String,
    /// The whole warning, which mostly starts with the path.
    pub(crate) text: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    /// Of the object as it was sent.
    pub(crate) unknown_fields: Vec<UnknownField>,
    pub(crate) errors: Vec<FieldError>,
    pub(crate) warnings: Vec<FieldWarning>,
    /// Whether there are more errors than those listed.
    pub(crate) is_cut_short: bool,
    error_bytes: usize,
}

impl Findings {
    /// The error is only worded if there is room for it.
    pub(super) fn add_error(&mut self, error: impl FnOnce() -> FieldError) {
        if self.errors.len() >= MAX_ERRORS || self.error_bytes >= MAX_ERROR_BYTES {
            self.is_cut_short = true;
            return;
        }
        let error = error();
        self.error_bytes += error.path.len() + error.message.len();
        self.errors.push(error);
    }

    pub(super) fn add_warning(&mut self, warning: impl FnOnce() -> FieldWarning) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning());
        }
    }
}
