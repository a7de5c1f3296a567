//! HorizontalPodAutoscaler. Both versions are checked, and their faults named, in the form of v2.

use crate::api::Behaviour;
use crate::api::validation::{Field, Rules, resources};
use crate::object::{Value, document, syntax};

pub(in crate::api::validation) const RULES: Rules =
    Rules { validate, validate_subresource: status, ..Rules::BUILT_IN };

/// Each type of metric, and the field that describes it.
const SOURCES: [(&str, &str); 5] = [
    ("Object", "object"),
    ("External", "external"),
    ("Pods", "pods"),
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
];

fn status(scaler: &Field, _: &Value) {
    let status = scaler.get("status");
    super::counts(&status, &["currentReplicas", "desiredReplicas"], &[]);
    for condition in status.get("conditions").each() {
        condition.get("observedGeneration").non_negative();
    }
}

fn validate(scaler: &Field, old: &Value) {
    let (spec, old) = (scaler.get("spec"), &old["spec"]);
    let (least, most) = (spec.get("minReplicas"), spec.get("maxReplicas"));
    let floor = i64::from(!scaler.enabled("HPAScaleToZero") && old["minReplicas"].as_i64() != Some(0));
    least.at_least(floor, &format!("must be greater than or equal to {floor}"));
    match (most.has(Behaviour::MoreValuesAreRequired), most.int()) {
        (true, 0) => most.missing(most.explained("must be set and greater than 0")),
        (true, _) => most.at_least(1, "must be greater than or equal to 1"),
        (false, _) => most.at_least(1, "must be greater than 0"),
    }
    most.at_least(least.as_i64().unwrap_or(i64::MIN), "must be greater than or equal to `minReplicas`");
    target(&spec.get("scaleTargetRef"), &old["scaleTargetRef"]);
    let converted = spec["targetCPUUtilizationPercentage"].as_i64().map(|percent| {
        let target = document!({"type": "Utilization", "averageUtilization": percent});
        document!([{"type": "Resource", "resource": {"name": "cpu", "target": target}}])
    });
    let metrics = spec.get("metrics").with(converted.as_ref().unwrap_or(&spec["metrics"]));
    metrics.each().for_each(|entry| metric(&entry));
    let needs_no_pod = |metric: &Value| matches!(metric["type"].text(), "Object" | "External");
    // In v1, other metrics hide in an annotation.
    let hides_metrics = scaler.annotation("autoscaling.alpha.kubernetes.io/metrics").is_some();
    if least.as_i64() == Some(0) && !metrics.items().iter().any(needs_no_pod) && !hides_metrics {
        metrics.forbidden(
            "must specify at least one Object or External metric to support scaling to zero replicas",
        );
    }
    let behavior = spec.get("behavior");
    ["scaleUp", "scaleDown"]
        .into_iter()
        .filter_map(|name| behavior.given(name))
        .for_each(|rules| scaling(&rules));
}

fn reference(reference: &Field) {
    reference.get("kind").require().check(syntax::path_segment);
    reference.get("name").require().check(syntax::path_segment);
}

fn api_version(version: &Field) -> bool {
    let is_malformed = version.text().matches('/').count() > 1;
    if is_malformed {
        version.invalid(format_args!("unexpected GroupVersion string: {}", version.text()));
    }
    !is_malformed
}

fn target(target: &Field, old: &Value) {
    reference(target);
    let version = target.get("apiVersion");
    if !old.is_null() && old["apiVersion"] == *version.value && old["kind"] == target["kind"] {
        return;
    }
    let has_group = version.text().split_once('/').is_some_and(|(group, _)| !group.is_empty());
    if api_version(&version) && !has_group && target["kind"].text() != "ReplicationController" {
        version.invalid("apiVersion must specify API group");
    }
}

fn metric(metric: &Field) {
    let kind = metric.get("type");
    kind.require_that("must specify a metric source type");
    kind.one_of(&["ContainerResource", "External", "Object", "Pods", "Resource"]);
    let given: Vec<_> = SOURCES.into_iter().filter(|(_, name)| !metric[*name].is_null()).collect();
    if let Some((_, name)) = given.first() {
        source(name, &metric.get(name));
    }
    if let Some((_, name)) =
        SOURCES.into_iter().find(|(of, name)| *of == kind.text() && metric[*name].is_null())
    {
        metric.get(name).missing("must populate information for the given metric source");
    }
    for (_, name) in given.iter().filter(|(of, _)| given.len() > 1 && *of != kind.text()) {
        metric.get(name).forbidden("must populate the given metric source only");
    }
}

fn source(kind: &str, source: &Field) {
    let target = source.get("target");
    let [value, average, utilization] =
        ["value", "averageValue", "averageUtilization"].map(|name| target.get(name));
    let target_type = target.get("type");
    target_type.require_that("must specify a metric target type");
    if !matches!(target_type.text(), "Utilization" | "Value" | "AverageValue") {
        target_type.invalid("must be either Utilization, Value, or AverageValue");
    }
    for amount in
        [&value, &average].into_iter().filter(|it| !it.is_null() && resources::amount(it).sign() <= 0)
    {
        amount.invalid("must be positive");
    }
    utilization.at_least(1, "must be greater than 0");
    if matches!(kind, "resource" | "containerResource") {
        let name = source.get("name").require_that("must specify a resource name");
        if kind == "containerResource" {
            name.as_str().iter().for_each(|resource| resources::container_name(&name, resource));
            source.get("container").require_that("must specify a container").check(syntax::dns1123_label);
        }
        if utilization.is_null() && average.is_null() {
            utilization.missing("must set either a target raw value or a target utilization");
        } else if !utilization.is_null() {
            average.forbid("may not set both a target raw value and a target utilization");
        }
        return;
    }
    source.at("metric.name").require_that("must specify a metric name").check(syntax::path_segment);
    if kind == "object" {
        reference(&source.get("describedObject"));
        api_version(&source.at("describedObject.apiVersion"));
    }
    match (kind, value.is_null(), average.is_null()) {
        ("pods", _, true) => average.missing("must specify a positive target averageValue"),
        ("object", true, true) => average.missing("must set either a target value or averageValue"),
        ("external", true, true) => {
            average.missing("must set either a target value for metric or a per-pod target")
        }
        ("external", false, false) => {
            value.forbidden("may not set both a target value for metric and a per-pod target")
        }
        _ => {}
    }
}

fn scaling(rules: &Field) {
    let window = rules.get("stabilizationWindowSeconds");
    window.at_least(0, "must be greater than or equal to zero");
    window.at_most(3600, "must be less than or equal to 3600");
    rules.get("selectPolicy").one_of(&["Disabled", "Max", "Min"]);
    for policy in rules.get("policies").require_that("must specify at least one Policy").each() {
        policy.get("type").one_of(&["Percent", "Pods"]);
        policy.get("value").at_least(1, "must be greater than zero");
        policy.get("periodSeconds").at_least(1, "must be greater than zero");
        policy.get("periodSeconds").at_most(1800, "must be less than or equal to 1800");
    }
    resources::quantity(&rules.get("tolerance"), "");
}
