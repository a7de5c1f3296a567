//! Reads a webhook's reply as Go does: unknown fields are ignored, `null` is the zero value, and a wrong type
//! spoils the whole. No error quotes a value at length, since a reply can repeat a Secret.

use super::review::{KIND, Version};
use crate::admission::{Context, Status};
use crate::client::decode_bytes;
use crate::manifest;
use crate::object::{Value, quote, syntax};

pub(super) const JSON_PATCH: &str = "JSONPatch";

/// The type of a field.
pub(super) enum FieldType {
    Bool,
    Int32,
    String,
    List(&'static FieldType),
    Map(&'static FieldType),
    Struct(&'static [(&'static str, FieldType)]),
}

const CAUSE: FieldType = FieldType::Struct(&[
    ("field", FieldType::String),
    ("message", FieldType::String),
    ("reason", FieldType::String),
]);
const DETAILS: FieldType = FieldType::Struct(&[
    ("causes", FieldType::List(&CAUSE)),
    ("group", FieldType::String),
    ("kind", FieldType::String),
    ("name", FieldType::String),
    ("retryAfterSeconds", FieldType::Int32),
    ("uid", FieldType::String),
]);
const STATUS: FieldType = FieldType::Struct(&[
    ("code", FieldType::Int32),
    ("details", DETAILS),
    ("message", FieldType::String),
    ("metadata", FieldType::Struct(&[])),
    ("reason", FieldType::String),
    ("status", FieldType::String),
]);
const RESPONSE: FieldType = FieldType::Struct(&[
    ("allowed", FieldType::Bool),
    ("auditAnnotations", FieldType::Map(&FieldType::String)),
    ("patchType", FieldType::String),
    ("status", STATUS),
    ("uid", FieldType::String),
    ("warnings", FieldType::List(&FieldType::String)),
]);

impl FieldType {
    /// The error continues the path of `value`.
    fn check(&self, value: &Value) -> Result<(), String> {
        let wanted = match (self, value) {
            (_, Value::Null) | (Self::Bool, Value::Bool(_)) | (Self::String, Value::String(_)) => {
                return Ok(());
            }
            (Self::Int32, Value::Int(number)) if i32::try_from(*number).is_ok() => return Ok(()),
            (Self::List(shape), Value::List(items)) => {
                return items.iter().try_for_each(|item| shape.check(item));
            }
            (Self::Map(shape), Value::Map(map)) => {
                return map.iter().try_for_each(|(_, item)| shape.check(item));
            }
            (Self::Struct(fields), Value::Map(_)) => {
                let check = |(name, shape): &(&str, Self)| {
                    shape.check(&value[name]).map_err(|fault| format!(".{name}{fault}"))
                };
                return fields.iter().try_for_each(check);
            }
            (Self::Bool, _) => "a boolean",
            (Self::Int32, _) => "a 32-bit integer",
            (Self::String, _) => "a string",
            (Self::List(_), _) => "an array",
            (Self::Map(_) | Self::Struct(_), _) => "an object",
        };
        Err(format!(": expected {wanted}, got {}", value.type_name()))
    }
}

/// Reads a review whose `field` has this shape. It may leave out its type, but not state another.
pub(super) fn read_review(
    body: &[u8],
    (api_version, kind): (&str, &str),
    (field, shape): (&str, &FieldType),
) -> Result<Value, String> {
    let text = String::from_utf8_lossy(body);
    let review = Value::parse(&text).or_else(|cause| {
        // Kubernetes also takes YAML, and the last of two equal keys.
        let lenient = match text.trim_start().starts_with('{') {
            true => serde_json::from_str::<serde_json::Value>(&text).ok().map(Value::from),
            false => manifest::read_one(body).ok().filter(|review| review.as_map().is_some()),
        };
        lenient.ok_or_else(|| format!("the body is not JSON: {:.200}", cause.to_string()))
    })?;
    if review.as_map().is_none() {
        return Err(format!("the body is no {kind}, but a JSON {}", review.type_name()));
    }
    for (name, wanted) in [("apiVersion", api_version), ("kind", kind)] {
        if !review[name].is_null()
            && !review[name].as_str().is_some_and(|text| text.is_empty() || text == wanted)
        {
            return Err(format!("{name}: expected {wanted}, got {:.64}", review[name].to_json()));
        }
    }
    shape.check(&review[field]).map_err(|fault| format!("{field}{fault}"))?;
    Ok(review)
}

/// An AdmissionResponse that answers the request.
#[derive(Debug)]
pub(super) struct Reply {
    pub(super) response: Value,
    /// Empty if there is none.
    pub(super) patch: Vec<u8>,
    pub(super) is_json_patch: bool,
}

impl Reply {
    pub(super) fn read(body: &[u8], version: Version, uid: &str, mutating: bool) -> Result<Self, String> {
        let review = read_review(body, (version.api_version(), KIND), ("response", &RESPONSE))?;
        let response = review["response"].clone();
        if response.is_null() {
            return Err("webhook response was absent".into());
        }
        let patch = decode_bytes(&response["patch"]).ok_or("response.patch: expected base64")?;
        if version == Version::V1Beta1 {
            return Ok(Self { response, patch, is_json_patch: true });
        }
        if response["uid"].text() != uid {
            let got = quote(response["uid"].text()).to_string();
            return Err(format!("expected response.uid={}, got {got:.64}", quote(uid)));
        }
        if review["apiVersion"].text().is_empty() || review["kind"].text().is_empty() {
            return Err(format!("expected apiVersion {} and kind {KIND}", version.api_version()));
        }
        let patch_type = response["patchType"].as_str();
        let fault = match (mutating, patch.is_empty(), patch_type) {
            (false, false, _) => "validating webhook may not return response.patch",
            (false, _, Some(_)) => "validating webhook may not return response.patchType",
            (true, false, None) => "webhook returned response.patch but not response.patchType",
            (true, true, Some(_)) => "webhook returned response.patchType but not response.patch",
            (true, _, Some("")) => "webhook returned an empty response.patchType",
            _ => return Ok(Self { is_json_patch: patch_type == Some(JSON_PATCH), response, patch }),
        };
        Err(fault.into())
    }

    /// What the user is told, unless the request is allowed.
    pub(super) fn denial(&self, webhook: &str) -> Option<Status> {
        if self.response["allowed"].is_true() {
            return None;
        }
        let status = &self.response["status"];
        let denied = format!("admission webhook {} denied the request", quote(webhook));
        let reason = status["reason"].text();
        let message = match [status["message"].text(), reason].into_iter().find(|text| !text.is_empty()) {
            Some(explanation) => format!("{denied}: {explanation}"),
            None => format!("{denied} without explanation"),
        };
        let code = status["code"].as_i64().and_then(|code| i32::try_from(code).ok()).unwrap_or_default();
        Some(Status { details: status["details"].clone(), ..Status::new(code.max(400), reason, message) })
    }
}

/// Takes over the audit annotations of a reply. As in Kubernetes, one with a bad key is dropped.
pub(super) fn annotate_under(prefix: &str, annotations: &Value, context: &mut Context) {
    for (name, value) in annotations.members() {
        let key = format!("{prefix}/{name}");
        if syntax::qualified_name(&key).is_empty() {
            context.annotate(key, value.text());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn a_fault_names_its_field_and_not_its_value() {
        let fault = |body: &str| Reply::read(body.as_bytes(), Version::V1, "u", true).unwrap_err();
        assert_eq!(
            fault(r#"{"response":{"status":{"details":{"causes":["secret"]}}}}"#),
            "response.status.details.causes: expected an object, got string"
        );
        assert_eq!(fault(r#"{"response":{"patch":"secret!"}}"#), "response.patch: expected base64");
        assert_eq!(fault(r#""secret""#), "the body is no AdmissionReview, but a JSON string");
        assert_eq!(
            fault(r#"{"response":{"uid":"u","allowed":true}}"#),
            "expected apiVersion admission.k8s.io/v1 and kind AdmissionReview"
        );
    }

    #[test]
    fn a_denial_keeps_its_details() {
        let body = br#"{"response":{"status":{"code":422,"reason":"Invalid","details":{"kind":"Pod"}}}}"#;
        let status = Reply::read(body, Version::V1Beta1, "u", false).unwrap().denial("w").unwrap();
        assert_eq!((status.code, status.details), (422, document!({"kind": "Pod"})));
    }
}
