//! AdmissionReview, v1 and v1beta1, as a webhook reads and answers it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::envelope;
use crate::admission::{Attributes, Decision, Operation, Status, Undecided};
use crate::api::{Catalog, transplant};
use crate::object::{GroupVersionKind, GroupVersionResource, Text, UserInfo, Value, patch};
use crate::server::grpc::MAX_MESSAGE_BYTES;

const VERSIONS: [&str; 2] = ["admission.k8s.io/v1", "admission.k8s.io/v1beta1"];
/// kube-apiserver puts the webhook's name before a key, which must then be a qualified name.
const LONGEST_KEY: usize = 63;

pub(super) struct Review {
    api_version: Text,
    uid: Text,
    request: Result<Value, Undecided>,
}

/// A request's members besides its documents.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Head {
    uid: Text,
    operation: Text,
    kind: GroupVersionKind,
    resource: GroupVersionResource,
    sub_resource: Text,
    namespace: Text,
    name: Text,
    dry_run: bool,
    user_info: UserInfo,
}

impl Review {
    /// The error is for a body that cannot be answered with a review. `body` is the start of `length` bytes.
    pub(super) fn read(body: &[u8], length: usize) -> Result<Self, Status> {
        match parse(body, length) {
            Ok(review) => Self::addressed(&review),
            Err(cause) => match Self::addressed(&envelope::salvage(body)) {
                Ok(review) => Ok(Self { request: Err(cause), ..review }),
                Err(_) => Err(cause.into()),
            },
        }
    }

    fn addressed(review: &Value) -> Result<Self, Status> {
        if review["kind"].text() != "AdmissionReview" || !VERSIONS.contains(&review["apiVersion"].text()) {
            return Err(Status::bad_request(format!(
                "expected an AdmissionReview of {}",
                VERSIONS.join(" or ")
            )));
        }
        let uid = review["request"]["uid"].to_text();
        if uid.is_empty() {
            return Err(Status::bad_request("request.uid: required"));
        }
        Ok(Self { api_version: review["apiVersion"].to_text(), uid, request: Ok(review["request"].clone()) })
    }

    pub(super) fn attributes(&self) -> Result<Attributes, Undecided> {
        let mut head = self.request.clone()?;
        let [object, old_object, options] =
            ["object", "oldObject", "options"].map(|key| head.remove(key).unwrap_or_default());
        head.make_map().retain(|_, member| !member.is_null());
        let head: Head = head.decode().map_err(|cause| Undecided::invalid("request", cause))?;
        let operation = (Operation::ALL.into_iter().find(|known| head.operation == known.as_str()))
            .ok_or_else(|| {
                Undecided::invalid("request.operation", "must be CREATE, UPDATE, DELETE or CONNECT")
            })?;
        let Head {
            uid,
            kind,
            resource,
            sub_resource: subresource,
            namespace,
            name,
            dry_run,
            user_info: user,
            ..
        } = head;
        Ok(Attributes {
            uid,
            operation,
            kind,
            resource,
            subresource,
            namespace,
            name,
            object,
            old_object,
            options,
            dry_run,
            user,
            context: Vec::new(),
            min_revision: 0,
        })
    }

    pub(super) fn answer(&self, decision: &Decision, catalog: &Catalog) -> Value {
        let mut response = match decision.denials.first() {
            Some(denial) => denial_of(denial.status.clone()),
            None => Value::object([("allowed", true.into())]),
        };
        if let Some(patch) = decision.allowed().then(|| plugins_patch(decision, catalog)).flatten() {
            response["patch"] = STANDARD.encode(patch).into();
            response["patchType"] = "JSONPatch".into();
        }
        if !decision.warnings.is_empty() {
            response["warnings"] = decision.warnings.iter().map(String::as_str).collect();
        }
        for (key, value) in &decision.audit_annotations {
            response["auditAnnotations"][&annotation_key(key)] = value.as_str().into();
        }
        self.wrap(response)
    }

    pub(super) fn refusal(&self, status: Status) -> Value {
        self.wrap(denial_of(status))
    }

    fn wrap(&self, mut response: Value) -> Value {
        response["uid"] = self.uid.clone().into();
        Value::object([
            ("apiVersion", self.api_version.clone().into()),
            ("kind", "AdmissionReview".into()),
            ("response", response),
        ])
    }
}

fn parse(body: &[u8], length: usize) -> Result<Value, Undecided> {
    if length > MAX_MESSAGE_BYTES {
        return Err(Undecided::TooLarge { field: "body", size: length, limit: MAX_MESSAGE_BYTES });
    }
    let text =
        str::from_utf8(body).map_err(|cause| Undecided::invalid("body", format!("not UTF-8: {cause}")))?;
    Value::parse(text).map_err(|cause| Undecided::invalid("body", format!("not valid JSON: {cause}")))
}

fn denial_of(status: Status) -> Value {
    Value::object([("allowed", false.into()), ("status", crate::server::refusal::document(status))])
}

/// What plugins changed, without what normalising did: the cluster may have other defaults than 1.34.
fn plugins_patch(decision: &Decision, catalog: &Catalog) -> Option<String> {
    let Decision { request, sent, entered, .. } = decision;
    let api_type = catalog.by_resource(&request.resource, &request.subresource);
    let operations = patch::diff(sent, &transplant(api_type, sent, entered, &request.object));
    serde_json::to_string(&operations).ok().filter(|_| !operations.is_empty())
}

/// `prefix/name` as `prefix_name`, or as much of its end as fits.
fn annotation_key(key: &str) -> String {
    let end = key.split_at(key.ceil_char_boundary(key.len().saturating_sub(LONGEST_KEY))).1;
    end.trim_start_matches(|c: char| !c.is_ascii_alphanumeric()).replace('/', "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_annotation_key_becomes_a_bare_name() {
        assert_eq!(annotation_key("pod-security.kubernetes.io/audit"), "pod-security.kubernetes.io_audit");
        assert_eq!(annotation_key(&format!("policy/{}", "k".repeat(62))), "k".repeat(62));
    }
}
