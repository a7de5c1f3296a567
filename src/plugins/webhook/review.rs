//! The AdmissionReview that a webhook is sent.

use bytes::Bytes;
use serde::Serialize;

use crate::admission::Attributes;
use crate::object::{GroupVersionKind, GroupVersionResource, UserInfo, Value};
use crate::rules::matcher::Matched;

pub(super) const KIND: &str = "AdmissionReview";
/// Enough for the review of a typical Pod.
const USUAL_BYTES: usize = 8192;

/// The two versions have one shape. Only their replies are checked differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Version {
    V1,
    V1Beta1,
}

impl Version {
    pub(super) fn named(name: &str) -> Option<Self> {
        match name {
            "v1" => Some(Self::V1),
            "v1beta1" => Some(Self::V1Beta1),
            _ => None,
        }
    }

    pub(super) fn api_version(self) -> &'static str {
        match self {
            Self::V1 => "admission.k8s.io/v1",
            Self::V1Beta1 => "admission.k8s.io/v1beta1",
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Review<'a> {
    kind: &'a str,
    api_version: &'a str,
    request: Request<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    uid: &'a str,
    kind: &'a GroupVersionKind,
    resource: &'a GroupVersionResource,
    #[serde(skip_serializing_if = "str::is_empty")]
    sub_resource: &'a str,
    request_kind: &'a GroupVersionKind,
    request_resource: &'a GroupVersionResource,
    #[serde(skip_serializing_if = "str::is_empty")]
    request_sub_resource: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    namespace: &'a str,
    operation: &'a str,
    user_info: &'a UserInfo,
    object: &'a Value,
    old_object: &'a Value,
    dry_run: bool,
    options: &'a Value,
}

/// The request as JSON, with its objects at the version that the webhook's rule matched.
pub(super) fn write(
    version: Version,
    uid: &str,
    request: &Attributes,
    matched: &Matched,
    (object, old_object): &(Value, Value),
    dry_run: bool,
) -> Bytes {
    let request = Request {
        uid,
        kind: matched.kind(request),
        resource: matched.resource(request),
        sub_resource: &request.subresource,
        request_kind: &request.kind,
        request_resource: &request.resource,
        request_sub_resource: &request.subresource,
        name: &request.name,
        namespace: &request.namespace,
        operation: request.operation.as_str(),
        user_info: &request.user,
        object,
        old_object,
        dry_run,
        options: &request.options,
    };
    let mut json = Vec::with_capacity(USUAL_BYTES);
    // Writing to memory fails only for a key that is no string, and there is none.
    let _ =
        serde_json::to_writer(&mut json, &Review { kind: KIND, api_version: version.api_version(), request });
    json.into()
}
