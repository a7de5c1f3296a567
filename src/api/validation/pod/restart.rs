//! When a container is restarted: after it exits, and after a resize.

use super::spec_of;
use crate::api::Behaviour;
use crate::api::validation::table::{Table, optional};
use crate::api::validation::{Field, Seen, Tightened};

const RULES_GATE: &str = "ContainerRestartRules";
const RESTART_ALL_GATE: &str = "RestartAllContainersOnContainerExits";

/// While the gate is off, a regular container has one only if the stored object does.
pub(super) const OWN_POLICY: Table = &[
    optional("restartPolicyRules").rule(needs_policy),
    optional("restartPolicy").one_of(&["Always", "Never", "OnFailure"]),
    optional("restartPolicyRules").rule(rules),
];

pub(super) const OF_INIT: Table = &[
    optional("restartPolicyRules").rule(needs_policy),
    optional("restartPolicy").rule(policy_of_init),
    optional("resizePolicy").rule(|policies| {
        if policies.parent()["restartPolicy"].text() != "Always" {
            policies.unless_stored(Tightened::InitResizePolicy, || resize_policy_of_init(policies));
        }
    }),
];

fn policy_of_init(policy: &Field) {
    if policy.text() != "Always" && !policy.enabled(RULES_GATE) {
        policy.unless_stored(Tightened::RestartRules, || policy.unsupported(&["Always"]));
    } else if policy.text() == "Always" && !policy.enabled(RESTART_ALL_GATE) {
        let container = policy.parent();
        let rules = container.get("restartPolicyRules");
        let detail = "restartPolicyRules are not allowed for init containers with restart policy Always";
        rules.unless_stored(Tightened::RestartRules, || rules.forbid(detail));
    } else {
        policy.parent().apply(OWN_POLICY);
    }
}

fn resize_policy_of_init(policies: &Field) {
    if !policies.has(Behaviour::InitContainersDoNotRestartOnResize) {
        return;
    }
    for entry in policies.each() {
        if entry["restartPolicy"].text() == "RestartContainer" {
            entry
                .get("restartPolicy")
                .invalid("must not be set to 'RestartContainer' for non-sidecar initContainers");
        }
    }
}

fn needs_policy(rules: &Field) {
    if rules.parent()["restartPolicy"].is_null() {
        rules.parent().get("restartPolicy").missing("must specify restartPolicy when restart rules are used");
    }
}

fn rules(rules: &Field) {
    rules.max_items(20);
    for rule in rules.each() {
        let action = rule.get("action").or_empty();
        if rule.enabled(RESTART_ALL_GATE) {
            action.one_of(&["Restart", "RestartAllContainers"]);
        } else {
            rule.unless_stored(Tightened::RestartRules, || action.one_of(&["Restart"]));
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

pub(super) fn on_resize(policies: &Field) {
    let mut resources = Seen::default();
    for entry in policies.each() {
        let (resource, policy) = (&entry.value["resourceName"], &entry.value["restartPolicy"]);
        entry.with(resource).unique(&mut resources);
        policies.with(resource).require().one_of(&["cpu", "memory"]);
        policies.with(policy).require().one_of(&["NotRequired", "RestartContainer"]);
        if spec_of(policies)["restartPolicy"].text() == "Never" && policy.text() != "NotRequired" {
            let subject =
                if policies.has(Behaviour::InitContainersDoNotRestartOnResize) { "pod " } else { "" };
            let detail = format_args!("must be 'NotRequired' when {subject}`restartPolicy` is 'Never'");
            policies.with(policy).invalid(detail);
        }
    }
}
