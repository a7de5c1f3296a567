//! A Job's first Pods, and a CronJob's Job.

use super::{Batch, from_template, has_finished, pod};
use crate::object::{Value, document};

pub(super) const CONTROLLER: &str = "job-controller";
const INDEX: &str = "batch.kubernetes.io/job-completion-index";
const INDEX_VARIABLE: &str = "JOB_COMPLETION_INDEX";
/// One time of a run for every check, so that two reports agree. A Job is named after its minutes since 1970.
const RUN_TIME: &str = "2030-01-01T00:00:00Z";
const RUN_MINUTES: u32 = 31_557_600;

pub(super) fn pods(job: &Value) -> Option<Batch> {
    if has_finished(job) {
        return None;
    }
    let spec = &job["spec"];
    let mut pod = pod(job);
    pod["metadata"]["finalizers"].make_list().push("batch.kubernetes.io/job-tracking".into());
    if spec["completionMode"].text() == "Indexed" {
        give_first_index(&mut pod, job.name());
    }
    let at_once = spec["parallelism"].as_i64().unwrap_or(1);
    let count = spec["completions"].as_i64().map_or(at_once, |completions| completions.min(at_once)).max(0);
    Some(Batch::of_pods(pod, CONTROLLER, count).unless(spec["suspend"].is_true()))
}

fn give_first_index(pod: &mut Value, job: &str) {
    pod["metadata"]["generateName"] = format!("{job}-0-").into();
    pod["metadata"]["labels"][INDEX] = "0".into();
    pod["metadata"]["annotations"][INDEX] = "0".into();
    pod["spec"]["hostname"] = format!("{job}-0").into();
    let source = document!({"fieldRef": {"fieldPath": format!("metadata.labels['{INDEX}']")}});
    for list in ["initContainers", "containers"] {
        for container in pod["spec"].member_mut(list).map(Value::items_mut).unwrap_or_default() {
            let variables = container["env"].make_list();
            if !variables.iter().any(|variable| variable["name"].text() == INDEX_VARIABLE) {
                variables.push(document!({"name": INDEX_VARIABLE, "valueFrom": source}));
            }
        }
    }
}

pub(super) fn next_run(cron_job: &Value) -> Batch {
    let mut job = from_template("batch/v1", "Job", &cron_job["spec"]["jobTemplate"], cron_job);
    job["metadata"]["name"] = format!("{}-{RUN_MINUTES}", cron_job.name()).into();
    job["metadata"]["annotations"]["batch.kubernetes.io/cronjob-scheduled-timestamp"] = RUN_TIME.into();
    Batch::new(job, "cronjob-controller", 1, "spec.jobTemplate.")
        .unless(cron_job["spec"]["suspend"].is_true())
}
