//! A HorizontalPodAutoscaler between autoscaling/v1, which has one CPU target and annotations, and v2.

use super::annotation::Form;
use super::autoscaler_forms::{BEHAVIOR, CONDITIONS, CURRENT_METRICS, METRICS};
use crate::api::defaults::{drop_annotations, edit, set};
use crate::object::{Value, document};

const PREFIX: &str = "autoscaling.alpha.kubernetes.io/";
const DEFAULT_CPU_PERCENT: i64 = 80;

/// A field of v2 that v1 keeps in an annotation.
struct Carried {
    annotation: &'static str,
    parent: &'static str,
    field: &'static str,
    form: Form,
}

const CARRIED: [Carried; 4] = [
    Carried { annotation: "metrics", parent: "spec", field: "metrics", form: METRICS },
    Carried { annotation: "behavior", parent: "spec", field: "behavior", form: BEHAVIOR },
    Carried {
        annotation: "current-metrics",
        parent: "status",
        field: "currentMetrics",
        form: CURRENT_METRICS,
    },
    Carried { annotation: "conditions", parent: "status", field: "conditions", form: CONDITIONS },
];

pub(in crate::api) fn to_v1(autoscaler: &mut Value) {
    drop_carrying_annotations(autoscaler);
    edit(autoscaler, "spec", |spec| {
        let metrics = spec["metrics"].clone();
        let target = metrics.items().iter().find_map(|metric| cpu_percent(metric, "target"));
        set(spec, "targetCPUUtilizationPercentage", target.map_or(Value::Null, Value::from));
        let others = metrics.items().iter().filter(|metric| cpu_percent(metric, "target").is_none());
        spec["metrics"] = others.cloned().collect();
    });
    edit(autoscaler, "status", |status| {
        let mut metrics = status["currentMetrics"].items().iter().rev();
        let current = metrics.find_map(|metric| cpu_percent(metric, "current"));
        set(status, "currentCPUUtilizationPercentage", current.map_or(Value::Null, Value::from));
    });
    for Carried { annotation, parent, field, form } in &CARRIED {
        let value = autoscaler.member_mut(parent).and_then(|parent| parent.remove(field));
        if let Some(value) = value.filter(|value| !is_empty(value)) {
            autoscaler["metadata"]["annotations"][&format!("{PREFIX}{annotation}")] =
                form.write(&value).into();
        }
    }
}

/// An annotation that cannot be read counts as absent.
pub(in crate::api) fn to_v2(autoscaler: &mut Value) {
    if let Some(percent) = autoscaler["status"].remove("currentCPUUtilizationPercentage") {
        let resource = document!({"name": "cpu", "current": {"averageUtilization": percent}});
        autoscaler["status"]["currentMetrics"] = document!([{"type": "Resource", "resource": resource}]);
    }
    for Carried { annotation, parent, field, form } in &CARRIED {
        let written =
            autoscaler.annotation(&format!("{PREFIX}{annotation}")).and_then(|json| Value::parse(json).ok());
        if let Some(value) = written.and_then(|written| form.read(&written)).filter(|value| !is_empty(value))
        {
            autoscaler[*parent][*field] = value;
        }
    }
    drop_carrying_annotations(autoscaler);
    let spec = &mut autoscaler["spec"];
    spec["metrics"].items_mut().iter_mut().for_each(name_target_type);
    if let Some(percent) = spec.remove("targetCPUUtilizationPercentage") {
        spec["metrics"].make_list().push(cpu_metric(&percent));
    }
    default_metrics(spec);
}

pub(in crate::api) fn default_metrics(spec: &mut Value) {
    if spec["metrics"].items().is_empty() {
        spec["metrics"] = vec![cpu_metric(&DEFAULT_CPU_PERCENT.into())].into();
    }
}

/// The last two are no longer written, but are still dropped.
pub(in crate::api) fn drop_carrying_annotations(autoscaler: &mut Value) {
    drop_annotations(autoscaler, |key| {
        key.strip_prefix(PREFIX).is_some_and(|name| {
            CARRIED.iter().any(|carried| carried.annotation == name)
                || matches!(name, "scale-down-tolerance" | "scale-up-tolerance")
        })
    });
}

fn is_empty(value: &Value) -> bool {
    value.items().is_empty() && value.members().next().is_none()
}

fn cpu_metric(percent: &Value) -> Value {
    let target = document!({"type": "Utilization", "averageUtilization": percent});
    document!({"type": "Resource", "resource": {"name": "cpu", "target": target}})
}

/// `side` is `target` or `current`.
fn cpu_percent(metric: &Value, side: &str) -> Option<i64> {
    let is_cpu = metric["type"].text() == "Resource" && metric["resource"]["name"].text() == "cpu";
    metric["resource"][side]["averageUtilization"].as_i64().filter(|_| is_cpu)
}

/// v1 tells the type of a target by which amounts it has.
fn name_target_type(metric: &mut Value) {
    for name in ["object", "pods", "resource", "containerResource", "external"] {
        let Some(source) = metric.member_mut(name) else { continue };
        let has = |amount| !source["target"][amount].is_null();
        let target_type = match name {
            "object" if !has("averageValue") => "Value",
            "external" if has("value") => "Value",
            _ if has("averageUtilization") => "Utilization",
            _ => "AverageValue",
        };
        source["target"]["type"] = target_type.into();
        // v1 always writes an object's `targetValue`, and beside an average it stands for none.
        if name == "object" && target_type == "AverageValue" && source["target"]["value"].text() == "0" {
            source["target"].remove("value");
        }
    }
}
