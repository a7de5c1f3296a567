//! Faults in single fields, worded as Kubernetes' validation words them.

use std::fmt::{self, Display};

use crate::admission::{Attributes, Status};
use crate::object::{self, quote, syntax};

#[derive(Debug, PartialEq, Eq)]
pub(in crate::plugins) struct InvalidValue {
    field: String,
    complaint: String,
}

impl InvalidValue {
    pub(in crate::plugins) fn new(field: impl Display, value: &str, rule: impl Display) -> Self {
        Self { field: field.to_string(), complaint: format!("Invalid value: {}: {rule}", quote(value)) }
    }

    /// Passes a value about which a check of `object::syntax` has no complaints.
    pub(in crate::plugins) fn check(
        field: impl Display,
        value: &str,
        syntax: fn(&str) -> Vec<String>,
    ) -> Result<(), Self> {
        let complaints = syntax(value);
        if complaints.is_empty() { Ok(()) } else { Err(Self::new(field, value, complaints.join("; "))) }
    }
}

impl Display for InvalidValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.field, self.complaint)
    }
}

/// Why kube-apiserver's own client would not even ask for an object of this name. It says so in place of "not found".
pub(in crate::plugins) fn impossible_name(name: &str) -> Option<String> {
    if name.is_empty() {
        return Some("resource name may not be empty".into());
    }
    let complaints = syntax::path_segment(name);
    (!complaints.is_empty())
        .then(|| format!("invalid resource name {}: [{}]", quote(name), complaints.join(" ")))
}

/// One fault as it is, several as `[first, second]`.
pub(in crate::plugins) fn aggregate(faults: &[impl Display]) -> String {
    object::aggregate(&faults.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap_or_default()
}

/// The 422 for an object of the core group, with a cause for each fault.
pub(in crate::plugins) fn invalid_object(request: &Attributes, faults: &[InvalidValue]) -> Status {
    let (kind, name) = (&request.kind.kind, &request.name);
    let message = format!("{kind} {} is invalid: {}", quote(name), aggregate(faults));
    faults.iter().fold(Status::new(422, "Invalid", message).about("", kind, name), |status, fault| {
        status.with_cause("FieldValueInvalid", &fault.complaint, &fault.field)
    })
}
