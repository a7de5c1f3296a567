//! The ways in which the HTTP fronts say no, each as a Status that kubectl prints as it would the API server's.

use std::fmt::Display;

use crate::admission::{Status, Undecided};
use crate::object::Value;

impl From<Undecided> for Status {
    fn from(cause: Undecided) -> Self {
        match cause {
            Undecided::Invalid { .. } => Self::bad_request(cause.to_string()),
            Undecided::TooLarge { .. } => too_large(cause),
            Undecided::DeadlineExceeded => Self::new(504, "Timeout", format!("Timeout: {cause}")),
            Undecided::Unavailable(_) => unavailable(cause),
            Undecided::Internal(_) => Self::internal(cause),
        }
    }
}

pub(super) fn unauthorized(message: impl Into<String>) -> Status {
    Status::new(401, "Unauthorized", message)
}

pub(super) fn not_served() -> Status {
    Status::new(404, "NotFound", "the server could not find the requested resource")
}

pub(super) fn method_not_allowed() -> Status {
    Status::new(405, "MethodNotAllowed", "the server does not allow this method on the requested resource")
}

pub(super) fn too_large(cause: impl Display) -> Status {
    Status::new(413, "RequestEntityTooLarge", format!("Request entity too large: {cause}"))
}

pub(super) fn unsupported_media_type(message: impl Into<String>) -> Status {
    Status::new(415, "UnsupportedMediaType", message)
}

pub(super) fn invalid(message: impl Into<String>) -> Status {
    Status::new(422, "Invalid", message)
}

/// Kubernetes' clients send the request again by themselves.
pub(super) fn try_again(message: impl Into<String>) -> Status {
    let mut status = Status::new(429, "TooManyRequests", message);
    status.details["retryAfterSeconds"] = 1.into();
    status
}

pub(super) fn unavailable(cause: impl Display) -> Status {
    Status::new(503, "ServiceUnavailable", cause.to_string())
}

/// The body of a refusal. Whatever a plugin said, its code is that of a failure.
pub(super) fn document(status: Status) -> Value {
    let Status { code, reason, message, mut details } = status;
    // Of a 422 that has details, kubectl prints only the causes.
    if code == 422 && !details.is_null() && details["causes"].items().is_empty() {
        details["causes"] = vec![Value::object([("message", message.as_str().into())])].into();
    }
    let mut document = Value::object([
        ("apiVersion", "v1".into()),
        ("code", if (400..600).contains(&code) { code } else { 500 }.into()),
        ("kind", "Status".into()),
        ("message", message.into()),
        ("metadata", Value::object([])),
        ("status", "Failure".into()),
    ]);
    if !reason.is_empty() {
        document["reason"] = reason.into();
    }
    if !details.is_null() {
        document["details"] = details;
    }
    document
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn a_422_with_details_repeats_its_message_as_a_cause() {
        let body = document(invalid("no").about("", "pods", "web"));
        assert_eq!(body["details"]["causes"], document!([{"message": "no"}]));
        assert!(document(invalid("no"))["details"].is_null());
    }

    #[test]
    fn a_refusal_never_has_the_code_of_a_success() {
        let codes =
            [0, 200, 302, 418, 600].map(|code| document(Status::new(code, "", "no"))["code"].as_i64());
        assert_eq!(codes, [500, 500, 500, 418, 500].map(Some));
    }
}
