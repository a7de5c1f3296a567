//! The kinds that make Pods, and those that scale or protect them.

pub(super) mod autoscaler;
pub(super) mod cron_job;
pub(super) mod daemon_set;
pub(super) mod deployment;
pub(super) mod disruption_budget;
pub(super) mod job;
mod job_policy;
mod job_status;
pub(super) mod replica_set;
mod schedule;
pub(super) mod stateful_set;

use super::{Field, Rules, formats, pod, selector};
use crate::object::{Selector, Value};

const MISMATCH: &str = "`selector` does not match template `labels`";
const IN_POD_NAMES: &str = "Pod names and hostnames";

pub(super) const SCALE: Rules =
    Rules { validate: |scale, _| scale.at("spec.replicas").non_negative(), ..Rules::BUILT_IN };

pub(super) const CONTROLLER_REVISION: Rules = Rules {
    validate: |revision, old| {
        let data = revision.get("data");
        if old.is_null() && data.as_map().is_none() {
            data.missing(if data.is_null() {
                "data is mandatory"
            } else {
                "data must be a valid JSON object"
            });
        }
        revision.get("revision").non_negative();
        if !old.is_null() {
            data.immutable(&old["data"]);
        }
    },
    ..Rules::BUILT_IN
};

/// Checks a controller's selector, and returns it compiled unless that is impossible. An absent one selects nothing.
fn pod_selector(spec: &Field, kind: &str) -> Option<Selector> {
    let field = spec.get("selector");
    selector::labels(&field);
    if field.is_null() {
        field.missing("");
    } else if field.is_empty() {
        field.invalid(format_args!("empty selector is invalid for {kind}"));
    }
    Selector::compile(&field).ok()
}

fn selects_template(spec: &Field, selector: &Selector) {
    let labels = spec.at("template.metadata.labels");
    if spec["selector"].is_null() || !selector.matches(&labels) {
        labels.invalid_as(labels.value.clone(), MISMATCH);
    }
}

/// The template of Pods that are to run for good.
fn lasting_template(spec: &Field, kind: &str) {
    let template = spec.get("template");
    pod::template(&template);
    restarts_always(&template.get("spec"), kind);
}

fn restarts_always(pod_spec: &Field, kind: &str) {
    pod_spec.get("restartPolicy").or_empty().one_of(&["Always"]);
    if let Some(deadline) = pod_spec.given("activeDeadlineSeconds") {
        deadline.forbidden(format_args!("activeDeadlineSeconds in {kind} is not Supported"));
    }
}

fn selector_is_kept(spec: &Field, old: &Value) {
    if !old.is_null() && spec["selector"] != old["spec"]["selector"] {
        spec.get("selector").invalid_selector("field is immutable");
    }
}

fn warn(workload: &Field, old: &Value) {
    if old.is_null() {
        pod::warn_of_name(workload, IN_POD_NAMES);
    }
    warn_of_template(workload, old);
}

fn warn_of_template(workload: &Field, old: &Value) {
    pod::warn_of_template(workload, old, "spec.template");
}

/// A count, or a percentage.
fn count_or_percent(field: &Field) {
    field.check(formats::percent).non_negative();
}

fn at_most_all(field: &Field) {
    if field.as_str().is_some() && number_in(field) > 100 {
        field.invalid("must not be greater than 100%");
    }
}

/// The number of a count or of a percentage, and 0 for anything else.
fn number_in(value: &Value) -> i64 {
    let text = value.text();
    let digits = if formats::percent(text).is_empty() { text.trim_end_matches('%') } else { text };
    value.as_i64().or_else(|| digits.parse().ok()).unwrap_or_default()
}

/// A status' counts, none of which is negative. Each pair in `bounds` names a count and one that it may not exceed.
fn counts(status: &Field, names: &[&str], bounds: &[(&str, &str)]) {
    names.iter().for_each(|name| status.get(name).non_negative());
    for (name, bound) in bounds {
        if status.get(name).int() > status[bound.trim_start_matches("status.")].as_i64().unwrap_or_default() {
            status.get(name).or_zero().invalid(format_args!("cannot be greater than {bound}"));
        }
    }
}

fn collisions_grow(status: &Field, old: &Value) {
    let count = status.get("collisionCount");
    if old["status"]["collisionCount"].as_i64().is_some_and(|old| count.as_i64().is_none_or(|new| new < old))
    {
        count.or_zero().invalid("cannot be decremented");
    }
}
