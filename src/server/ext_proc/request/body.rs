//! A request's body, by its content type.

use http::HeaderMap;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE};

use crate::admission::Status;
use crate::api::{Catalog, ProtobufError, decode_protobuf};
use crate::manifest;
use crate::object::{MAX_OBJECT_BYTES, Value};
use crate::server::refusal::{too_large, unsupported_media_type};

pub(crate) const JSON: &str = "application/json";
const YAML: &str = "application/yaml";
const PROTOBUF: &str = "application/vnd.kubernetes.protobuf";

/// How an object is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    Yaml,
    Protobuf,
}

impl Format {
    pub(crate) fn of(headers: &HeaderMap) -> Result<Self, Status> {
        match media_type(headers).trim().to_ascii_lowercase().as_str() {
            "" | JSON => Ok(Self::Json),
            YAML => Ok(Self::Yaml),
            PROTOBUF => Ok(Self::Protobuf),
            _ => Err(unknown_format(&[JSON, YAML, PROTOBUF])),
        }
    }

    /// Any JSON value.
    pub(crate) fn read(self, body: &[u8], catalog: &Catalog) -> Result<Value, Status> {
        let unreadable = |format, cause: &dyn std::fmt::Display| {
            Status::bad_request(format!("the body of the request is not valid {format}: {cause}"))
        };
        match self {
            Self::Json => {
                let text = str::from_utf8(body).map_err(|error| unreadable("JSON", &error))?;
                Value::parse(text).map_err(|error| unreadable("JSON", &error))
            }
            Self::Yaml => manifest::read_one(body).map_err(|error| unreadable("YAML", &error)),
            Self::Protobuf => decode_protobuf(body, catalog).map_err(|error| match error {
                ProtobufError::UnknownKind(_) => unsupported_media_type(error.to_string()),
                _ => Status::bad_request(error.to_string()),
            }),
        }
    }

    pub(crate) fn read_object(self, body: &[u8], catalog: &Catalog) -> Result<Value, Status> {
        match self.read(body, catalog)? {
            object @ Value::Map(_) => Ok(object),
            other => Err(Status::bad_request(format!(
                "the body of the request must be an object, not {}",
                other.type_name()
            ))),
        }
    }
}

/// The four kinds of PATCH.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatchType {
    Json,
    Merge,
    Strategic,
    Apply,
}

impl PatchType {
    const ALL: [Self; 4] = [Self::Json, Self::Merge, Self::Strategic, Self::Apply];

    /// Unlike an object's content type, this one is required, and its case counts.
    pub(crate) fn of(headers: &HeaderMap) -> Result<Self, Status> {
        let found = Self::ALL.into_iter().find(|candidate| candidate.content_type() == media_type(headers));
        found.ok_or_else(|| unknown_format(&Self::ALL.map(Self::content_type)))
    }

    pub(crate) fn content_type(self) -> &'static str {
        match self {
            Self::Json => "application/json-patch+json",
            Self::Merge => "application/merge-patch+json",
            Self::Strategic => "application/strategic-merge-patch+json",
            Self::Apply => "application/apply-patch+yaml",
        }
    }

    /// The patch as a body. An apply is read as YAML, which refuses or folds some characters that JSON leaves raw.
    pub(crate) fn write(self, patch: &Value) -> String {
        let json = patch.to_json();
        let is_special = |c| {
            matches!(c, '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
        };
        if self != Self::Apply || !json.contains(is_special) {
            return json;
        }
        json.chars()
            .map(|c| if is_special(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() })
            .collect()
    }
}

/// Refuses what the headers alone show to be unreadable, before the body is buffered.
pub(crate) fn check_announced(headers: &HeaderMap) -> Result<(), Status> {
    // kube-apiserver ignores this header, and other servers honour it.
    if headers.get_all(CONTENT_ENCODING).iter().any(|encoding| encoding != "identity") {
        return Err(unsupported_media_type("a request with a content-encoding is not supported"));
    }
    let length = headers.get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    check_size(length.unwrap_or_default())
}

pub(crate) fn check_size(bytes: usize) -> Result<(), Status> {
    if bytes > MAX_OBJECT_BYTES {
        Err(too_large(format_args!("limit is {MAX_OBJECT_BYTES}")))
    } else {
        Ok(())
    }
}

/// Which of these content types the request has.
pub(crate) fn require_media_type(
    headers: &HeaderMap,
    accepted: &[&'static str],
) -> Result<&'static str, Status> {
    let found = accepted.iter().find(|candidate| candidate.eq_ignore_ascii_case(media_type(headers).trim()));
    found.copied().ok_or_else(|| unknown_format(accepted))
}

/// The content type without its parameters.
fn media_type(headers: &HeaderMap) -> &str {
    let whole = headers.get(CONTENT_TYPE).map_or("", |value| value.to_str().unwrap_or("unreadable"));
    whole.split_once(';').map_or(whole, |(media_type, _)| media_type)
}

fn unknown_format(accepted: &[&str]) -> Status {
    unsupported_media_type(format!(
        "the body of the request was in an unknown format - accepted media types include: {}",
        accepted.join(", ")
    ))
}
