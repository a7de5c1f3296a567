//! The resources that the API's rules cannot match, so that a bad rule can always be repaired.

use crate::object::GroupVersionResource;

const GROUP: &str = "admissionregistration.k8s.io";

/// Of all policies, only static ones judge these.
pub(crate) fn is_policy_or_binding(resource: &GroupVersionResource) -> bool {
    resource.group == GROUP
        && matches!(
            resource.resource.as_str(),
            "mutatingadmissionpolicies"
                | "mutatingadmissionpolicybindings"
                | "validatingadmissionpolicies"
                | "validatingadmissionpolicybindings"
        )
}

/// Webhook configurations, policies and bindings. Of all webhooks, only static ones see these.
pub(crate) fn configures_admission(resource: &GroupVersionResource) -> bool {
    let plurals = ["mutatingwebhookconfigurations", "validatingwebhookconfigurations"];
    is_policy_or_binding(resource)
        || (resource.group == GROUP && plurals.contains(&resource.resource.as_str()))
}

/// The reviews that authentication and authorization rest on. Not even static rules judge these.
pub(crate) fn is_review(resource: &GroupVersionResource) -> bool {
    let plurals: &[&str] = match resource.group.as_str() {
        "authentication.k8s.io" => &["selfsubjectreviews", "tokenreviews"],
        "authorization.k8s.io" => &[
            "localsubjectaccessreviews",
            "selfsubjectaccessreviews",
            "selfsubjectrulesreviews",
            "subjectaccessreviews",
        ],
        _ => &[],
    };
    plurals.contains(&resource.resource.as_str())
}
