//! What is wrong with one field, worded as Kubernetes words it.

use std::fmt::{self, Display};
use std::io::Cursor;

use crate::object::{Value, quote, syntax};

/// A value is shown up to this many bytes.
pub(super) const MAX_SHOWN_BYTES: usize = 16 * 1024;
/// The same for the explanation, which may quote the object too, and for a path.
const MAX_DETAIL_BYTES: usize = 32 * 1024;
const MAX_PATH_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ErrorType {
    Required,
    Invalid,
    TypeInvalid,
    NotSupported,
    Forbidden,
    Duplicate,
    NotFound,
    TooLong,
    TooMany,
    Internal,
}

impl ErrorType {
    /// The `reason` of a Status' cause.
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::Required => "FieldValueRequired",
            Self::Invalid => "FieldValueInvalid",
            Self::TypeInvalid => "FieldValueTypeInvalid",
            Self::NotSupported => "FieldValueNotSupported",
            Self::Forbidden => "FieldValueForbidden",
            Self::Duplicate => "FieldValueDuplicate",
            Self::NotFound => "FieldValueNotFound",
            Self::TooLong => "FieldValueTooLong",
            Self::TooMany => "FieldValueTooMany",
            Self::Internal => "InternalError",
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Required => "Required value",
            Self::Invalid | Self::TypeInvalid => "Invalid value",
            Self::NotSupported => "Unsupported value",
            Self::Forbidden => "Forbidden",
            Self::Duplicate => "Duplicate value",
            Self::NotFound => "Not found",
            Self::TooLong => "Too long",
            Self::TooMany => "Too many",
            Self::Internal => "Internal error",
        }
    }
}

/// One cause of a 422.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FieldError {
    pub(crate) error_type: ErrorType,
    /// As kube-apiserver gives it, such as `spec.containers[0].resources.limits[cpu]`. It is not always a
    /// path of the object: a template's labels are at `spec.template.labels`.
    pub(crate) path: String,
    /// All after the path, such as `Invalid value: -1: must be greater than or equal to 0`.
    pub(crate) message: String,
}

impl FieldError {
    /// Either of `value` and `detail` is left out if it is none or empty.
    pub(crate) fn new(
        error_type: ErrorType,
        path: impl Display,
        value: Option<&Value>,
        detail: impl Display,
    ) -> Self {
        let mut message = error_type.title().to_owned();
        for part in [value.map(show).unwrap_or_default(), clipped(detail, MAX_DETAIL_BYTES)] {
            if !part.is_empty() {
                message.extend([": ", &part]);
            }
        }
        Self { error_type, path: clipped(path, MAX_PATH_BYTES), message }
    }

    pub(crate) fn invalid(path: impl Display, value: &str, detail: impl Display) -> Self {
        Self::new(ErrorType::Invalid, path, Some(&value.into()), detail)
    }

    /// Passes a text about which a check has no complaints, and joins them into one error otherwise.
    pub(crate) fn check(path: impl Display, value: &str, check: syntax::Check) -> Result<(), Self> {
        let complaints = check(value);
        if complaints.is_empty() { Ok(()) } else { Err(Self::invalid(path, value, complaints.join("; "))) }
    }
}

impl Display for FieldError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.path, self.message)
    }
}

/// A string as Go's `%q`, and anything else as Go's JSON.
fn show(value: &Value) -> String {
    if let Some(text) = value.as_str() {
        return clipped(quote(text), MAX_SHOWN_BYTES);
    }
    let mut buffer = [0; MAX_SHOWN_BYTES];
    let mut cursor = Cursor::new(buffer.as_mut_slice());
    let ending = if serde_json::to_writer(&mut cursor, value).is_ok() { "" } else { "..." };
    let length = cursor.position() as usize;
    let json = String::from_utf8_lossy(buffer.split_at(length).0);
    escape_as_go(&json) + ending
}

/// Go's JSON is safe to put in HTML.
pub(super) fn escape_as_go(json: &str) -> String {
    json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
}

/// Formats no more than it keeps.
pub(super) fn clipped(text: impl Display, limit: usize) -> String {
    struct Bounded(String, usize);
    impl fmt::Write for Bounded {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            let (fitting, rest) = piece.split_at(piece.floor_char_boundary(self.1 - self.0.len()));
            self.0.push_str(fitting);
            if rest.is_empty() { Ok(()) } else { Err(fmt::Error) }
        }
    }
    let mut bounded = Bounded(String::new(), limit);
    if fmt::write(&mut bounded, format_args!("{text}")).is_err() {
        bounded.0.push_str("...");
    }
    bounded.0
}
