//! CronJob.

use super::{IN_POD_NAMES, job, schedule};
use crate::api::validation::{Field, Rules, pod};
use crate::object::Value;

pub(in crate::api::validation) const RULES: Rules = Rules { validate, warn, ..Rules::BUILT_IN };

fn validate(cron_job: &Field, old: &Value) {
    let spec = cron_job.get("spec");
    let schedule = spec.get("schedule").require();
    if let Some(Err(cause)) = schedule.as_str().map(schedule::check) {
        schedule.invalid(cause);
    }
    if schedule.text().contains("TZ") {
        if !old["spec"]["schedule"].text().contains("TZ") {
            schedule.invalid("cannot use TZ or CRON_TZ in schedule, use timeZone field instead");
        } else if !spec["timeZone"].is_null() {
            schedule.invalid("cannot use both timeZone field and TZ or CRON_TZ in schedule");
        }
    }
    if let Some(zone) = spec.given("timeZone").filter(|zone| *zone.value != old["spec"]["timeZone"]) {
        time_zone(&zone);
    }
    spec.get("concurrencyPolicy").require().one_of(&["Allow", "Forbid", "Replace"]);
    for name in ["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"] {
        spec.get(name).non_negative();
    }
    let job = spec.at("jobTemplate.spec");
    job::spec_without_selector(&job);
    if let Some(selector) = job.given("selector") {
        selector.invalid_selector("`selector` will be auto-generated");
    }
    if job["manualSelector"].is_true() {
        job.get("manualSelector").unsupported(&["nil", "false"]);
    }
    // The controller adds eleven characters for a Job's name.
    if old.is_null() && cron_job.name().len() > 52 {
        cron_job.at("metadata.name").invalid("must be no more than 52 characters");
    }
}

fn time_zone(zone: &Field) {
    if zone.is_empty() {
        zone.invalid("timeZone must be nil or non-empty string");
    } else if zone.text().eq_ignore_ascii_case("Local") {
        zone.invalid("timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones");
    } else if !schedule::is_time_zone(zone.text()) {
        zone.invalid(format_args!("unknown time zone {}", zone.text()));
    }
}

fn warn(cron_job: &Field, old: &Value) {
    if old.is_null() {
        pod::warn_of_name(cron_job, IN_POD_NAMES);
    }
    pod::warn_of_template(cron_job, old, "spec.jobTemplate.spec.template");
    let schedule = cron_job.at("spec.schedule");
    if schedule.text().contains("TZ") {
        schedule.warn_in_full(&"cannot use TZ or CRON_TZ in spec.schedule, use timeZone instead, see https://kubernetes.io/docs/concepts/workloads/controllers/cron-jobs/ for more details");
    }
}
