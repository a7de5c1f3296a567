//! The resources that no rule can match, so that a bad rule can always be repaired.

use crate::object::GroupVersionResource;

const GROUP: &str = "admissionregistration.k8s.io";
const POLICIES: [&str; 4] = [
    "mutatingadmissionpolicies",
    "mutatingadmissionpolicybindings",
    "validatingadmissionpolicies",
    "validatingadmissionpolicybindings",
];

/// Webhook configurations, policies and bindings.
pub(crate) fn exempt_from_webhooks(resource: &GroupVersionResource) -> bool {
    let plural = resource.resource.as_str();
    resource.group == GROUP
        && (POLICIES.contains(&plural)
            || matches!(plural, "mutatingwebhookconfigurations" | "validatingwebhookconfigurations"))
}

/// Policies and bindings, and the reviews that authentication and authorization rest on.
pub(crate) fn exempt_from_policies(resource: &GroupVersionResource) -> bool {
    let plurals: &[&str] = match resource.group.as_str() {
        GROUP => &POLICIES,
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
