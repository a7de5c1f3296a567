//! When a Job counts as failed, and when as successful.

use foldhash::HashSet;

use crate::api::validation::{ErrorType, Field};
use crate::object::{Value, quote};

const MAX_RULES: usize = 20;

pub(super) fn on_failure(spec: &Field) {
    let policy = spec.get("podFailurePolicy");
    let pod = &spec["template"]["spec"];
    let containers = pod["containers"].items().iter().chain(pod["initContainers"].items());
    let containers: HashSet<_> = containers.map(|container| container["name"].text()).collect();
    let rules = policy.get("rules");
    rules.max_items(MAX_RULES);
    for rule in rules.each() {
        let action = rule.get("action");
        choice(&action, &["Count", "FailIndex", "FailJob", "Ignore"]);
        if action.text() == "FailIndex" && spec["backoffLimitPerIndex"].is_null() {
            action.invalid("requires the backoffLimitPerIndex to be set");
        }
        if let Some(codes) = rule.given("onExitCodes") {
            exit_codes(&codes, &containers);
        }
        let conditions = rule.get("onPodConditions");
        conditions.max_items(MAX_RULES);
        for condition in conditions.each() {
            condition.get("type").qualified_name();
            choice(&condition.get("status"), &["False", "True", "Unknown"]);
        }
        let detail = match (rule["onExitCodes"].is_null(), conditions.is_empty()) {
            (false, false) => "specifying both OnExitCodes and OnPodConditions is not supported",
            (true, true) => "specifying one of OnExitCodes and OnPodConditions is required",
            _ => continue,
        };
        rule.report(ErrorType::Invalid, None, &detail);
    }
    let replacements: &[&str] =
        if policy.is_null() { &["Failed", "TerminatingOrFailed"] } else { &["Failed"] };
    spec.get("podReplacementPolicy").one_of(replacements);
}

fn choice(field: &Field, valid: &[&str]) {
    if field.is_empty() {
        field.missing(format_args!("valid values: [\"{}\"]", valid.join("\" \"")));
    } else {
        field.one_of(valid);
    }
}

fn exit_codes(codes: &Field, containers: &HashSet<&str>) {
    choice(&codes.get("operator"), &["In", "NotIn"]);
    if let Some(name) = codes.given("containerName").filter(|name| !containers.contains(name.text())) {
        name.invalid("must be one of the container or initContainer names in the pod template");
    }
    let values = codes.get("values");
    if values.is_empty() {
        values.invalid_as(values.value.clone(), "at least one value is required");
    }
    values.max_items(255);
    let mut seen = HashSet::default();
    for code in values.each() {
        if code.int() == 0 && codes["operator"].text() == "In" {
            code.invalid("must not be 0 for the In operator");
        }
        if !seen.insert(code.int()) {
            code.duplicate();
        }
    }
    if !values.items().iter().map(Value::as_i64).is_sorted() {
        values.invalid("must be ordered");
    }
}

pub(super) fn on_success(spec: &Field) {
    let Some(policy) = spec.given("successPolicy") else { return };
    let (rules, completions) = (policy.get("rules"), spec.get("completions").int());
    rules.require_that("at least one rules must be specified when the successPolicy is specified");
    rules.max_items(MAX_RULES);
    for rule in rules.each() {
        let (indexes, count) = (rule.get("succeededIndexes"), rule.get("succeededCount"));
        if indexes.is_null() && count.is_null() {
            rule.missing("at least one of succeededCount or succeededIndexes must be specified");
        }
        indexes.max_bytes(64 * 1024);
        let listed = count_indexes(indexes.text(), completions).unwrap_or_else(|cause| {
            indexes.invalid(format_args!("error parsing succeededIndexes: {cause}"));
            0
        });
        count.non_negative();
        let at_most = |most: i64, what: &str| {
            count.at_most(most, format_args!("must be less than or equal to {most} (the number of {what})"));
        };
        at_most(completions, "specified completions");
        if !indexes.is_null() {
            at_most(listed, "indexes in the specified succeededIndexes field");
        }
    }
}

/// How many indexes a text such as `1,3-5` lists. They must rise, and stay below `completions`.
pub(super) fn count_indexes(text: &str, completions: i64) -> Result<i64, String> {
    let (mut total, mut last) = (0, None);
    for interval in text.split(',').filter(|_| !text.is_empty()) {
        if interval.matches('-').count() > 1 {
            return Err(format!(
                "the fragment {} violates the requirement that an index interval can have at most two parts separated by '-'",
                quote(interval)
            ));
        }
        let mut first = None;
        for part in interval.split('-') {
            let index: i64 = part
                .parse()
                .map_err(|_| format!("cannot convert string to integer for index: {}", quote(part)))?;
            if index >= completions {
                return Err(format!("too large index: {}", quote(part)));
            }
            if let Some(previous) = last.replace(index).filter(|previous| *previous >= index) {
                return Err(format!("non-increasing order, previous: {previous}, current: {index}"));
            }
            total += first.replace(index).map_or(1, |first| index - first);
        }
    }
    Ok(total)
}
