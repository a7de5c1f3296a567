//! Denials in the shape of a Kubernetes Status.

use std::fmt::Display;

use super::{Attributes, Rejection};
use crate::api::{FieldError, UnknownField};
use crate::object::{GroupVersionKind, Text, Value, aggregate, quote};
use crate::state::LiveError;

/// Why a request is refused, as Kubernetes would say it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// An HTTP status code.
    pub code: i32,
    /// Such as `Forbidden`; may be empty.
    pub reason: Text,
    /// What the user reads.
    pub message: String,
    /// StatusDetails, or null.
    pub details: Value,
}

impl Status {
    /// A status without details.
    pub fn new(code: i32, reason: &str, message: impl Into<String>) -> Self {
        Self { code, reason: reason.into(), message: message.into(), details: Value::Null }
    }

    /// The usual denial: `pods "web" is forbidden: CAUSE`.
    pub fn forbidden(request: &Attributes, cause: impl Display) -> Self {
        Self::forbidden_for(
            &request.resource.group,
            &request.resource.resource,
            request.display_name(),
            cause,
        )
    }

    /// The usual denial, about a named object; an empty name stands for the whole resource.
    pub(crate) fn forbidden_for(group: &str, resource: &str, name: &str, cause: impl Display) -> Self {
        let subject = qualified(group, resource);
        let message = match name {
            "" => format!("{subject} is forbidden: {cause}"),
            _ => format!("{subject} {} is forbidden: {cause}", quote(name)),
        };
        Self::new(403, "Forbidden", message).about(group, resource, name)
    }

    pub(crate) fn not_found(group: &str, resource: &str, name: &str) -> Self {
        let message = format!("{} {} not found", qualified(group, resource), quote(name));
        Self::new(404, "NotFound", message).about(group, resource, name)
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(400, "BadRequest", message)
    }

    /// The 422 of the API's own validation, with a cause for each error.
    pub(crate) fn invalid(kind: &GroupVersionKind, name: &str, errors: &[FieldError]) -> Self {
        let texts: Vec<_> = errors.iter().map(ToString::to_string).collect();
        let subject = qualified(&kind.group, &kind.kind);
        let message =
            format!("{subject} {} is invalid: {}", quote(name), aggregate(&texts).unwrap_or_default());
        errors
            .iter()
            .fold(Self::new(422, "Invalid", message).about(&kind.group, &kind.kind, name), |status, error| {
                status.with_cause(error.error_type.reason(), &error.message, &error.path)
            })
    }

    /// The 400 of `fieldValidation=Strict`.
    pub(crate) fn unknown_fields(kind: &GroupVersionKind, fields: &[UnknownField]) -> Self {
        let GroupVersionKind { version, kind, .. } = kind;
        let fields: Vec<_> =
            fields.iter().map(|field| format!("unknown field {}", quote(&field.path))).collect();
        Self::bad_request(format!(
            "{kind} in version {} cannot be handled as a {kind}: strict decoding error: {}",
            quote(version),
            fields.join(", ")
        ))
    }

    pub(crate) fn internal(cause: impl Display) -> Self {
        let cause = cause.to_string();
        Self::new(500, "InternalError", format!("Internal error occurred: {cause}"))
            .with_cause("", &cause, "")
    }

    /// What the API server makes of a plugin's error that is no Status: the bare text, without a reason.
    pub(crate) fn unclassified(message: impl Into<String>) -> Self {
        Self::new(500, "", message)
    }

    /// Names the object in the details. `kind` is a resource or a kind, as the reason has it.
    pub(crate) fn about(mut self, group: &str, kind: &str, name: &str) -> Self {
        self.details = without_blanks([("group", group), ("kind", kind), ("name", name)]);
        self
    }

    pub(crate) fn with_cause(mut self, reason: &str, message: &str, field: &str) -> Self {
        let cause = without_blanks([("field", field), ("message", message), ("reason", reason)]);
        self.details["causes"].make_list().push(cause);
        self
    }
}

/// A live read that fails is never taken for an answer.
impl From<LiveError> for Rejection {
    fn from(error: LiveError) -> Self {
        Status::internal(error).into()
    }
}

fn qualified(group: &str, resource: &str) -> String {
    if group.is_empty() { resource.to_owned() } else { format!("{resource}.{group}") }
}

fn without_blanks(fields: [(&str, &str); 3]) -> Value {
    Value::Map(fields.into_iter().filter(|(_, value)| !value.is_empty()).collect())
}
