//! Defaults of workload controllers and autoscalers.

use super::{edit, edit_items, fill, set};
use crate::api::conversion::autoscaler;
use crate::object::{Map, Value};

/// Where apps/v1 keeps a DaemonSet field that only older versions have.
pub(in crate::api) const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

/// An object without labels takes its template's, which are returned.
fn inherit_labels(object: &mut Value) -> Option<Value> {
    let labels = object["spec"]["template"]["metadata"].member("labels")?.clone();
    edit(object, "metadata", |metadata| fill(metadata, "labels", labels.clone()));
    Some(labels)
}

pub(super) fn replication_controller(controller: &mut Value) {
    if let Some(labels) = inherit_labels(controller) {
        edit(controller, "spec", |spec| fill(spec, "selector", labels));
    }
}

pub(super) fn daemon_set(daemon_set: &mut Value) {
    if daemon_set.annotation(TEMPLATE_GENERATION).is_none() {
        daemon_set["metadata"]["annotations"][TEMPLATE_GENERATION] = "0".into();
    }
}

fn rolling_update(strategy: &mut Value, max_unavailable: Value, max_surge: Value) {
    let limits = match strategy["type"].text() {
        "RollingUpdate" => [max_unavailable, max_surge],
        _ if strategy["rollingUpdate"].is_null() => return,
        // The internal type cannot tell absent from zero.
        _ => [0.into(), 0.into()],
    };
    edit(strategy, "rollingUpdate", |update| {
        ["maxUnavailable", "maxSurge"]
            .into_iter()
            .zip(limits)
            .for_each(|(name, limit)| fill(update, name, limit));
    });
}

pub(super) fn daemon_set_strategy(strategy: &mut Value) {
    rolling_update(strategy, 1.into(), 0.into());
}

pub(super) fn deployment_strategy(strategy: &mut Value) {
    rolling_update(strategy, "25%".into(), "25%".into());
}

/// Unlike the others, a strategy that names its type gets no `rollingUpdate`.
pub(super) fn stateful_set_strategy(strategy: &mut Value) {
    if strategy["type"].is_null() {
        strategy["type"] = "RollingUpdate".into();
        fill(strategy, "rollingUpdate", Map::new());
    }
    if !strategy["rollingUpdate"].is_null() {
        edit(strategy, "rollingUpdate", |update| fill(update, "partition", 0));
    }
}

pub(super) fn stateful_set_strategy_with_max_unavailable(strategy: &mut Value) {
    stateful_set_strategy(strategy);
    if strategy["type"].text() == "RollingUpdate" && !strategy["rollingUpdate"].is_null() {
        edit(strategy, "rollingUpdate", |update| fill(update, "maxUnavailable", 1));
    }
}

pub(super) fn stateful_set_spec(spec: &mut Value) {
    edit_items(spec, "volumeClaimTemplates", |claim| {
        set(claim, "apiVersion", "v1");
        set(claim, "kind", "PersistentVolumeClaim");
    });
}

/// A CronJob's template gets none of these.
pub(super) fn job(job: &mut Value) {
    inherit_labels(job);
    edit(job, "spec", |spec| {
        if spec["parallelism"].is_null() {
            spec["parallelism"] = 1.into();
            fill(spec, "completions", 1);
        }
        let backoff_limit = if spec["backoffLimitPerIndex"].is_null() { 6 } else { i32::MAX };
        let replacement = if spec["podFailurePolicy"].is_null() { "TerminatingOrFailed" } else { "Failed" };
        fill(spec, "backoffLimit", backoff_limit);
        fill(spec, "podReplacementPolicy", replacement);
        fill(spec, "completionMode", "NonIndexed");
        fill(spec, "manualSelector", false);
        fill(spec, "suspend", false);
    });
}

/// kube-apiserver holds v2's fields, so v1's annotations come back rewritten.
pub(super) fn autoscaler_v1(object: &mut Value) {
    let mut rewritten = object.clone();
    autoscaler::to_v2(&mut rewritten);
    autoscaler::to_v1(&mut rewritten);
    if rewritten != *object {
        *object = rewritten;
    }
}

pub(super) fn autoscaler(object: &mut Value) {
    autoscaler::drop_carrying_annotations(object);
    edit(object, "spec", autoscaler::default_metrics);
}

pub(super) fn autoscaler_behavior(behavior: &mut Value) {
    let policy = |unit: &str, amount: i32| {
        Value::object([("periodSeconds", 15.into()), ("type", unit.into()), ("value", amount.into())])
    };
    edit(behavior, "scaleUp", |rules| {
        fill(rules, "policies", vec![policy("Pods", 4), policy("Percent", 100)]);
        fill(rules, "selectPolicy", "Max");
        fill(rules, "stabilizationWindowSeconds", 0);
    });
    edit(behavior, "scaleDown", |rules| {
        fill(rules, "policies", vec![policy("Percent", 100)]);
        fill(rules, "selectPolicy", "Max");
    });
}
