//! Job.

use super::{job_policy, job_status};
use crate::api::Behaviour;
use crate::api::defaults::set;
use crate::api::validation::{Field, Rules, Tightened, formats, pod, same, selector};
use crate::object::{Selector, Value, syntax};

pub(in crate::api::validation) const RULES: Rules =
    Rules { validate, validate_subresource: job_status::validate, warn: super::warn, ..Rules::BUILT_IN };

const NEEDS_INDEXES: &str = "requires indexed completion mode";
const MAX_INDEXES: i64 = 100_000;

fn validate(job: &Field, old: &Value) {
    let spec = job.get("spec");
    if old.is_null() || !job.has(Behaviour::JobUpdatesSkipGeneratedLabels) {
        job.unless_stored(Tightened::GeneratedLabels, || {
            generated_selector(job);
            host_names(job);
        });
    }
    spec_without_selector(&spec);
    let selector = spec.get("selector");
    selector.or_missing();
    selector::labels(&selector);
    if let Ok(compiled) = Selector::compile(&selector) {
        super::selects_template(&spec, &compiled);
    }
    if !old.is_null() {
        update(&spec, old);
    }
}

/// Unless the selector is manual, its author may not give other values to the labels that the API generates.
fn generated_selector(job: &Field) {
    let spec = job.get("spec");
    if spec["manualSelector"].is_true() || spec["selector"].is_null() {
        return;
    }
    let labels = spec.at("template.metadata.labels");
    let mut generated = Value::Null;
    for prefix in ["", "batch.kubernetes.io/"] {
        for (key, source) in [("controller-uid", "uid"), ("job-name", "name")] {
            let (key, wanted) = (format!("{prefix}{key}"), job["metadata"][source].text());
            match labels.key(&key) {
                label if label.is_null() => label.missing(format_args!("must be '{wanted}'")),
                label if label.text() != wanted => {
                    label.with(labels.value).invalid(format_args!("must be '{wanted}'"))
                }
                _ => {}
            }
            generated[&key] = wanted.into();
        }
    }
    if Selector::compile(&spec["selector"]).is_ok_and(|selector| !selector.matches(&generated)) {
        spec.get("selector").invalid_selector("`selector` not auto-generated");
    }
}

/// An indexed Job's Pods are called by its name and their index.
fn host_names(job: &Field) {
    let completions = job.at("spec.completions").int();
    if is_indexed(&job["spec"]) && completions > 0 {
        let last = format!("{}-{}", job.name(), completions - 1);
        if !syntax::dns1123_label(&last).is_empty() {
            job.at("metadata.name")
                .invalid(format_args!("will not able to create pod with invalid DNS label: {last}"));
        }
    }
}

pub(super) fn is_indexed(spec: &Value) -> bool {
    spec["completionMode"].text() == "Indexed"
}

/// What a CronJob's template must pass too.
pub(super) fn spec_without_selector(spec: &Field) {
    for name in [
        "parallelism",
        "completions",
        "activeDeadlineSeconds",
        "backoffLimit",
        "ttlSecondsAfterFinished",
        "backoffLimitPerIndex",
        "maxFailedIndexes",
    ] {
        spec.get(name).non_negative();
    }
    if !spec["maxFailedIndexes"].is_null() && spec["backoffLimitPerIndex"].is_null() {
        spec.get("backoffLimitPerIndex").missing("when maxFailedIndexes is specified");
    }
    if let Some(manager) = spec.given("managedBy") {
        formats::domain_prefixed_path(&manager);
        manager.max_bytes(63);
    }
    spec.get("completionMode").one_of(&["NonIndexed", "Indexed"]);
    if is_indexed(spec) {
        indexes(spec);
    } else {
        for field in
            ["backoffLimitPerIndex", "maxFailedIndexes"].into_iter().filter_map(|name| spec.given(name))
        {
            if matches!(spec["completionMode"].text(), "" | "NonIndexed") {
                field.invalid(NEEDS_INDEXES);
            }
        }
        if let Some(policy) = spec.given("successPolicy") {
            policy.invalid_struct("batch.v1.SuccessPolicy", NEEDS_INDEXES);
        }
    }
    job_policy::on_failure(spec);
    pod::template(&spec.get("template"));
    let restart = spec.at("template.spec.restartPolicy");
    match restart.text() {
        "Always" | "" => restart.missing("valid values: \"OnFailure\", \"Never\""),
        "OnFailure" if !spec["podFailurePolicy"].is_null() => {
            restart.invalid("only \"Never\" is supported when podFailurePolicy is specified");
        }
        _ => restart.one_of(&["OnFailure", "Never"]),
    }
}

fn indexes(spec: &Field) {
    let (completions, parallelism) = (spec.get("completions"), spec.get("parallelism"));
    let failed = spec.get("maxFailedIndexes");
    completions.require_that("when completion mode is Indexed");
    let too_many = "must be less than or equal to 100000 when completion mode is Indexed";
    parallelism.at_most(MAX_INDEXES, too_many);
    failed.at_most(completions.as_i64().unwrap_or(i64::MAX), "must be less than or equal to completions");
    failed.at_most(MAX_INDEXES, "must be less than or equal to 100000");
    if completions.int() > MAX_INDEXES && !spec["backoffLimitPerIndex"].is_null() {
        failed.require_that("must be specified when completions is above 100000");
        let detail = "must be less than or equal to 10000 when completions are above 100000 and used with backoff \
            limit per index";
        parallelism.at_most(10_000, detail);
        failed.at_most(10_000, detail);
    }
    job_policy::on_success(spec);
}

fn update(spec: &Field, old_job: &Value) {
    let old = &old_job["spec"];
    let completions = spec.get("completions");
    if !is_indexed(spec) {
        completions.immutable(&old["completions"]);
    } else if !completions.is_null()
        && ![&old["completions"], &spec["parallelism"]].contains(&completions.value)
    {
        completions.invalid("can only be modified in tandem with spec.parallelism");
    }
    super::selector_is_kept(spec, old_job);
    template_update(&spec.get("template"), old_job);
    for name in ["completionMode", "backoffLimitPerIndex", "managedBy"] {
        if spec[name] != old[name] {
            spec.get(name).invalid_as(spec[name].clone(), "field is immutable");
        }
    }
    spec.get("podFailurePolicy").immutable_struct("batch.v1.PodFailurePolicy", &old["podFailurePolicy"]);
    spec.get("successPolicy").immutable_struct("batch.v1.SuccessPolicy", &old["successPolicy"]);
}

/// While a Job is suspended and has no Pods, where they go and what they ask for may change.
fn template_update(template: &Field, old_job: &Value) {
    let (status, mut old) = (&old_job["status"], old_job["spec"]["template"].clone());
    let is_suspended = old_job["spec"]["suspend"].is_true();
    let is_unstarted = is_suspended && status["startTime"].is_null();
    let has_stopped =
        |condition: &Value| condition["type"].text() == "Suspended" && condition["status"].text() == "True";
    let is_idle = is_suspended
        && status["active"].is_null()
        && (is_unstarted || status["conditions"].items().iter().any(has_stopped));
    let (new_spec, gate) = (&template["spec"], |name| is_idle && template.enabled(name));
    if is_unstarted || gate("MutableSchedulingDirectivesForSuspendedJobs") {
        for name in ["labels", "annotations"] {
            set(&mut old["metadata"], name, template["metadata"][name].clone());
        }
        for name in ["nodeSelector", "tolerations", "schedulingGates"] {
            set(&mut old["spec"], name, new_spec[name].clone());
        }
        set(&mut old["spec"]["affinity"], "nodeAffinity", new_spec["affinity"]["nodeAffinity"].clone());
        if old["spec"]["affinity"].members().next().is_none() && new_spec["affinity"].is_null() {
            old["spec"].remove("affinity");
        }
    }
    if !gate("MutablePodResourcesForSuspendedJobs") {
        return template.immutable_struct("core.v1.PodTemplateSpec", &old);
    }
    for list in ["containers", "initContainers"] {
        let containers = old["spec"].member_mut(list).map(Value::items_mut).unwrap_or_default();
        for (old, new) in
            containers.iter_mut().zip(new_spec[list].items()).filter(|(old, new)| old["name"] == new["name"])
        {
            old["resources"] = new["resources"].clone();
        }
    }
    if !same(new_spec, &old["spec"]) {
        template.get("spec").invalid_struct("core.v1.PodSpec", "field is immutable");
    }
}
