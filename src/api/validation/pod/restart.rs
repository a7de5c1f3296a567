//! When a container is restarted: after it exits, and after a resize.

use crate::api::Behaviour;
use crate::api::validation::{Field, Seen, Tightened};
use crate::object::Value;

const RULES_GATE: &str = "ContainerRestartRules";
const RESTART_ALL_GATE: &str = "RestartAllContainersOnContainerExits";

pub(super) fn of_init(container: &Field) {
    let policy = container.get("restartPolicy");
    if policy.is_null() {
        needs_policy(container);
    } else if policy.text() != "Always" && !container.enabled(RULES_GATE) {
        container.unless_stored(Tightened::RestartRules, || policy.unsupported(&["Always"]));
    } else {
        own_policy(container);
    }
    if policy.text() != "Always" && !container["resizePolicy"].is_null() {
        container.unless_stored(Tightened::InitResizePolicy, || resize_policy_of_init(container));
    }
}

fn resize_policy_of_init(container: &Field) {
    if !container.has(Behaviour::InitContainersDoNotRestartOnResize) {
        return;
    }
    for entry in container.get("resizePolicy").each() {
        if entry["restartPolicy"].text() == "RestartContainer" {
            entry
                .get("restartPolicy")
                .invalid("must not be set to 'RestartContainer' for non-sidecar initContainers");
        }
    }
}

fn needs_policy(container: &Field) {
    if container["restartPolicy"].is_null() && !container["restartPolicyRules"].is_null() {
        container.get("restartPolicy").missing("must specify restartPolicy when restart rules are used");
    }
}

/// While the gate is off, a regular container has one only if the stored object does.
pub(super) fn own_policy(container: &Field) {
    needs_policy(container);
    container.get("restartPolicy").one_of(&["Always", "Never", "OnFailure"]);
    let rules = container.get("restartPolicyRules");
    rules.max_items(20);
    for rule in rules.each() {
        let action = rule.get("action").or_empty();
        if container.enabled(RESTART_ALL_GATE) {
            action.one_of(&["Restart", "RestartAllContainers"]);
        } else {
            container.unless_stored(Tightened::RestartRules, || action.one_of(&["Restart"]));
        }
        match rule.given("exitCodes") {
            None => rule.get("exitCodes").missing("must be specified"),
            Some(codes) => {
                codes.get("operator").or_empty().one_of(&["In", "NotIn"]);
                codes.get("values").max_items(255);
            }
        }
    }
}

pub(super) fn on_resize(policies: &Field, spec: &Value) {
    let mut resources = Seen::default();
    for entry in policies.each() {
        let (resource, policy) = (&entry.value["resourceName"], &entry.value["restartPolicy"]);
        entry.with(resource).unique(&mut resources);
        policies.with(resource).require().one_of(&["cpu", "memory"]);
        policies.with(policy).require().one_of(&["NotRequired", "RestartContainer"]);
        if spec["restartPolicy"].text() == "Never" && policy.text() != "NotRequired" {
            let subject =
                if policies.has(Behaviour::InitContainersDoNotRestartOnResize) { "pod " } else { "" };
            let detail = format_args!("must be 'NotRequired' when {subject}`restartPolicy` is 'Never'");
            policies.with(policy).invalid(detail);
        }
    }
}
