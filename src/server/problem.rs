//! A refusal as `application/problem+json` (RFC 9457), for callers who know nothing of Kubernetes.

use http::StatusCode;

use crate::admission::Status;
use crate::object::Value;

pub(super) const CONTENT_TYPE: &str = "application/problem+json";

/// Whatever a plugin said, the code is that of a failure.
pub(super) fn code(status: &Status) -> StatusCode {
    let given = u16::try_from(status.code).ok().and_then(|code| StatusCode::from_u16(code).ok());
    given
        .filter(|code| code.is_client_error() || code.is_server_error())
        .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

/// It has no `type`, which means that the code says what kind of problem it is.
pub(super) fn document(status: &Status) -> Value {
    let code = code(status);
    let mut document = Value::object([
        ("detail", status.message.as_str().into()),
        ("status", i32::from(code.as_u16()).into()),
        ("title", code.canonical_reason().unwrap_or("Refused").into()),
    ]);
    let about_fields = status.details["causes"].items().iter().filter(|cause| !cause["field"].is_null());
    let errors: Value = about_fields
        .map(|cause| Value::object([("detail", cause["message"].clone()), ("field", cause["field"].clone())]))
        .collect();
    if !errors.items().is_empty() {
        document["errors"] = errors;
    }
    document
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn lists_the_causes_that_name_a_field() {
        let status =
            Status::new(422, "Invalid", "no").with_cause("", "whole", "").with_cause("", "low", "size");
        let errors = document!([{"detail": "low", "field": "size"}]);
        assert_eq!(document(&status)["errors"], errors);
    }

    #[test]
    fn a_problem_never_has_the_code_of_a_success() {
        let codes = [-1, 0, 200, 302, 418, 600].map(|given| code(&Status::new(given, "", "no")).as_u16());
        assert_eq!(codes, [500, 500, 500, 500, 418, 500]);
    }
}
