//! The kinds that have only a rule or two.

use foldhash::HashSet;

use crate::api::Behaviour;
use crate::api::validation::{Field, Rules, metadata, pod, resources, selector};
use crate::object::{Value, syntax};

pub(in crate::api::validation) const NAMESPACE: Rules = Rules {
    name: syntax::dns1123_label,
    validate: namespace,
    validate_subresource: namespace,
    ..Rules::BUILT_IN
};
pub(in crate::api::validation) const SERVICE_ACCOUNT: Rules =
    Rules { warn: warn_of_account, ..Rules::BUILT_IN };
pub(in crate::api::validation) const PRIORITY_CLASS: Rules =
    Rules { validate: priority_class, ..Rules::BUILT_IN };
pub(in crate::api::validation) const RUNTIME_CLASS: Rules =
    Rules { validate: runtime_class, warn: warn_of_runtime_class, ..Rules::METADATA };
pub(in crate::api::validation) const LEASE: Rules = Rules { validate: lease, ..Rules::METADATA };
pub(in crate::api::validation) const BINDING: Rules = Rules { validate: binding, ..Rules::METADATA };
pub(in crate::api::validation) const TOKEN_REQUEST: Rules =
    Rules { validate: token_request, ..Rules::METADATA };

const SYSTEM_PRIORITIES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

fn namespace(namespace: &Field, old: &Value) {
    let (finalizers, phase) = (namespace.at("spec.finalizers"), namespace.at("status.phase"));
    match namespace.run.subresource {
        "status" => {
            let is_deleted = !namespace["metadata"]["deletionTimestamp"].is_null();
            let shown = phase.under(namespace, "status.Phase");
            if !is_deleted && phase.text() != "Active" {
                shown.invalid("may only be 'Active' if `deletionTimestamp` is empty");
            } else if is_deleted && phase.text() != "Terminating" {
                shown.invalid("may only be 'Terminating' if `deletionTimestamp` is not empty");
            }
        }
        "finalize" => finalizers.each().for_each(|name| finalizer(&name)),
        _ if old.is_null() => {
            finalizers.items().iter().for_each(|name| finalizer(&finalizers.with(name)));
        }
        _ => {}
    }
}

fn finalizer(name: &Field) {
    name.qualified_name();
    metadata::standard_finalizer(name);
}

fn warn_of_account(account: &Field, old: &Value) {
    const ENFORCE: &str = "kubernetes.io/enforce-mountable-secrets";
    if account.annotation(ENFORCE).is_some() && old.annotation(ENFORCE).is_none() {
        let warning = "deprecated in v1.32+; prefer separate namespaces to isolate access to mounted secrets";
        account.at("metadata.annotations").key(ENFORCE).warn(warning);
    }
}

fn priority_class(class: &Field, old: &Value) {
    let (name, value, policy) = (class.name(), class.get("value"), class.get("preemptionPolicy"));
    if !old.is_null() {
        if *value.value != old["value"] {
            value.forbidden("may not be changed in an update.");
        }
        return policy.immutable(&old["preemptionPolicy"]);
    }
    if name.starts_with("system-") {
        let fault = match SYSTEM_PRIORITIES.iter().find(|(known, _)| *known == name) {
            None => Some(format!("{name} is not a known system priority class")),
            Some((_, fixed)) if *fixed != value.int() => {
                Some(format!("value of {name} PriorityClass must be {fixed}"))
            }
            Some(_) if class["globalDefault"].is_true() => {
                Some(format!("globalDefault of {name} PriorityClass must be false"))
            }
            Some(_) => None,
        };
        if let Some(fault) = fault {
            class.at("metadata.name").forbidden(format_args!(
                "priority class names with 'system-' prefix are reserved for system use only. error: {fault}"
            ));
        }
    } else if value.int() > 1_000_000_000 {
        value.forbidden("maximum allowed value of a user defined priority is 1000000000");
    }
    policy.require().one_of(&["PreemptLowerPriority", "Never"]);
}

fn runtime_class(class: &Field, old: &Value) {
    if !old.is_null() {
        class.get("handler").declared_immutable(&old["handler"]);
    }
    let handler = class.get("handler");
    if handler.has(Behaviour::MoreValuesAreRequired) { handler.require() } else { handler }
        .check(syntax::dns1123_label);
    resources::overhead(&class.get("overhead").with(&class["overhead"]["podFixed"]));
    metadata::labels(&class.at("scheduling.nodeSelector"));
    let tolerations = class.at("scheduling.tolerations");
    if class.has(Behaviour::RuntimeClassNamesTolerationsOnce) {
        pod::tolerations(&tolerations);
    } else {
        pod::tolerations(&tolerations.under(&tolerations, "tolerations"));
    }
    let mut seen = HashSet::default();
    for toleration in tolerations.each() {
        if !seen.insert(["key", "operator", "value", "effect"].map(|name| toleration.value[name].text())) {
            toleration.duplicate_struct("core.v1.Toleration");
        }
    }
}

fn warn_of_runtime_class(class: &Field, _: &Value) {
    let labels = class.at("scheduling.nodeSelector");
    labels
        .members()
        .filter_map(|(key, _)| selector::advice_on_node_label(key))
        .for_each(|advice| labels.warn(advice));
}

fn lease(lease: &Field, _: &Value) {
    lease.at("spec.leaseDurationSeconds").at_least(1, "must be greater than 0");
    lease.at("spec.leaseTransitions").non_negative();
}

fn binding(binding: &Field, _: &Value) {
    let kind = binding.at("target.kind");
    if kind.as_str().is_some_and(|kind| kind != "Node") {
        kind.unsupported(&["Node", "<empty>"]);
    }
    binding.at("target.name").require();
}

fn token_request(request: &Field, _: &Value) {
    let seconds = request.at("spec.expirationSeconds");
    seconds.at_least(600, "may not specify a duration less than 10 minutes");
    seconds.at_most(1 << 32, "may not specify a duration larger than 2^32 seconds");
}
