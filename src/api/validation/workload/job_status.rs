//! The `status` subresource of a Job. A rule on the state as a whole is checked only if what it reads has changed.

use super::job::is_indexed;
use super::job_policy::count_indexes;
use crate::api::validation::{ErrorType, Field, Seen};
use crate::object::Value;

fn holds(status: &Value, condition: &str) -> bool {
    status["conditions"]
        .items()
        .iter()
        .any(|it| it["type"].text() == condition && it["status"].text() == "True")
}

pub(super) fn validate(job: &Field, old_job: &Value) {
    let (status, old) = (job.get("status"), &old_job["status"]);
    super::counts(&status, &["active", "succeeded", "failed", "ready", "terminating"], &[]);
    let mut uids = Seen::default();
    for list in ["succeeded", "failed"] {
        for uid in status.get("uncountedTerminatedPods").get(list).each() {
            if uid.is_empty() {
                uid.invalid("must not be empty");
            } else {
                uid.unique(&mut uids);
            }
        }
    }
    conditions(&status, old);
    indexes(&status, old, &job["spec"]);
    finish(&status, old, &job["spec"]);
    let is_elastic = is_indexed(&job["spec"]) && job["spec"]["completions"] == job["spec"]["parallelism"];
    for name in ["failed", "succeeded"].into_iter().filter(|name| *name == "failed" || !is_elastic) {
        let counter = status.get(name).or_zero();
        counter
            .at_least(old[name].as_i64().unwrap_or_default(), &format!("cannot decrease the {name} counter"));
    }
    let (ready, active) = (status.get("ready"), status.get("active"));
    if *ready.value != old["ready"] || *active.value != old["active"] {
        ready.at_most(active.int(), "cannot set more ready pods than active");
    }
}

fn conditions(status: &Field, old: &Value) {
    let refuse = |detail: &str| status.get("conditions").report(ErrorType::Invalid, None, &detail);
    let has = |condition| holds(status, condition);
    let changed = |condition| has(condition) != holds(old, condition);
    // Two conditions, whether the first needs the second or excludes it, and the refusal.
    let pairs = [
        ("Complete", "Failed", false, "cannot set Complete=True and Failed=true conditions"),
        ("Complete", "FailureTarget", false, "cannot set Complete=True and FailureTarget=true conditions"),
        (
            "Failed",
            "FailureTarget",
            true,
            "cannot set Failed=True condition without the FailureTarget=true condition",
        ),
        (
            "Complete",
            "SuccessCriteriaMet",
            true,
            "cannot set Complete=True condition without the SuccessCriteriaMet=true condition",
        ),
        (
            "SuccessCriteriaMet",
            "Failed",
            false,
            "cannot set SuccessCriteriaMet=True and Failed=true conditions",
        ),
        (
            "SuccessCriteriaMet",
            "FailureTarget",
            false,
            "cannot set SuccessCriteriaMet=True and FailureTarget=true conditions",
        ),
    ];
    for (first, second, needs, detail) in pairs {
        if (changed(first) || changed(second)) && has(first) && has(second) != needs {
            refuse(detail);
        }
    }
    for condition in ["Complete", "Failed", "FailureTarget"] {
        if holds(old, condition) && !has(condition) {
            refuse(&format!("cannot disable the terminal {condition}=True condition"));
        }
    }
}

fn indexes(status: &Field, old: &Value, spec: &Value) {
    for name in ["completedIndexes", "failedIndexes"] {
        let Some(list) = status.given(name).filter(|list| *list.value != old[name]) else { continue };
        if name == "completedIndexes" && !is_indexed(spec) {
            list.invalid("cannot set non-empty completedIndexes when non-indexed completion mode");
        } else if name == "failedIndexes" && spec["backoffLimitPerIndex"].is_null() {
            list.invalid("cannot set non-null failedIndexes when backoffLimitPerIndex is null");
            continue;
        }
        if let Some(Err(cause)) = spec["completions"].as_i64().map(|count| count_indexes(list.text(), count))
        {
            list.invalid(format_args!("error parsing {name}: {cause}"));
        }
    }
}

fn finish(status: &Field, old: &Value, spec: &Value) {
    let is_finished = |status: &Value| holds(status, "Complete") || holds(status, "Failed");
    let (start, end) = (status.get("startTime"), status.get("completionTime"));
    let changed = |name: &str| status[name] != old[name] || is_finished(status) != is_finished(old);
    if changed("completionTime") {
        match (holds(status, "Complete"), end.is_null()) {
            (false, false) => {
                end.invalid("cannot set completionTime when there is no Complete=True condition")
            }
            (true, true) => end.missing("completionTime is required for Complete jobs"),
            _ => {}
        }
        if !end.is_null() && end.text() < start.text() {
            end.invalid("must be equal to or after `startTime`");
        }
    }
    if !old["completionTime"].is_null() {
        end.immutable(&old["completionTime"]);
    }
    if !is_finished(status) {
        return;
    }
    if changed("active") {
        status.get("active").at_most(0, "active>0 is invalid for finished job");
    }
    if changed("terminating") {
        status.get("terminating").at_most(0, "terminating>0 is invalid for finished job");
    }
    if changed("startTime") && start.is_null() && !spec["suspend"].is_true() {
        start.missing("startTime is required for finished job");
    }
    let uncounted = status.get("uncountedTerminatedPods");
    if changed("uncountedTerminatedPods") && !uncounted.is_empty() {
        uncounted.invalid_struct("batch.v1.UncountedTerminatedPods", "must be empty for finished job");
    }
}
