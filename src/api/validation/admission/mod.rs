//! The kinds of admissionregistration.k8s.io: webhook configurations, policies and their bindings.

mod binding;
pub(super) mod client;
mod expressions;
mod matching;
mod policy;
mod webhook;

use super::{Field, Rules};
use crate::api::Behaviour;
use crate::object::Value;

pub(super) fn rules_of(kind: &str) -> Option<&'static Rules> {
    Some(match kind {
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            &Rules { validate: webhook::validate, ..MANAGED }
        }
        "ValidatingAdmissionPolicy" => {
            &Rules { validate: policy::validating, validate_subresource: policy_status, ..MANAGED }
        }
        "MutatingAdmissionPolicy" => &Rules { validate: policy::mutating, ..MANAGED },
        "ValidatingAdmissionPolicyBinding" => &Rules { validate: binding::validating, ..MANAGED },
        "MutatingAdmissionPolicyBinding" => &Rules { validate: binding::mutating, ..MANAGED },
        _ => return None,
    })
}

const MANAGED: Rules = Rules { warn: static_suffix, ..Rules::METADATA };

const STATIC_SUFFIX: &str = ".static.k8s.io";

fn policy_status(policy: &Field, _: &Value) {
    for warning in policy.at("status.typeChecking.expressionWarnings").each() {
        warning.get("warning").require();
        let reference = warning.get("fieldRef");
        if reference.text().trim().is_empty() {
            reference.missing("");
        }
    }
    super::conditions::validate(&policy.at("status.conditions"));
}

/// A name of the kind that rules from the server's own files have is refused once there can be such rules.
fn static_suffix(object: &Field, _: &Value) {
    let name = object.at("metadata.name");
    if !name.text().ends_with(STATIC_SUFFIX) || !name.has(Behaviour::StaticNamesAreReserved) {
        return;
    }
    let detail = format_args!(
        r#"names ending with "{STATIC_SUFFIX}" are reserved for static manifest-based configurations and cannot be managed via the API"#
    );
    if name.enabled("ManifestBasedAdmissionControlConfig") {
        name.invalid(detail);
    } else {
        name.warn(detail);
    }
}
