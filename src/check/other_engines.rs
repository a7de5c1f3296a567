//! Recognises the policies of other engines. admitd stores them as any custom resource, and enforces none.

use super::judgement::ObjectRef;
use crate::state::kind::GroupKind;
use crate::state::{Origin, Store};

/// The engine that enforces a kind of policy.
pub(super) fn engine_of(kind: &GroupKind) -> Option<&'static str> {
    match kind.group.as_str() {
        "kyverno.io" | "policies.kyverno.io" if kind.kind.ends_with("Policy") => Some("Kyverno"),
        "constraints.gatekeeper.sh" | "templates.gatekeeper.sh" | "mutations.gatekeeper.sh" => {
            Some("Gatekeeper")
        }
        "policies.kubewarden.io" if kind.kind.contains("AdmissionPolicy") => Some("Kubewarden"),
        "policy.jspolicy.com" if kind.kind == "JsPolicy" => Some("jsPolicy"),
        _ => None,
    }
}

pub(super) fn warning(engine: &str, policy: &ObjectRef) -> String {
    format!("{policy} is a {engine} policy, and is not enforced by admitd")
}

/// A warning for each one in a state file.
pub(super) fn in_state(store: &Store) -> Vec<String> {
    let mut warnings = Vec::new();
    for kind in store.kinds() {
        let Some(engine) = engine_of(&kind) else { continue };
        for policy in store.all(&kind).iter().filter(|it| matches!(it.origin(), Origin::File { .. })) {
            warnings.push(format!("{}: {}", policy.origin(), warning(engine, &ObjectRef::of(policy))));
        }
    }
    warnings
}
