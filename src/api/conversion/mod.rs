//! Conversion between those versions of a built-in kind that differ in shape.

mod annotation;
pub(super) mod autoscaler;
mod autoscaler_forms;
mod device;

use crate::object::{GroupVersionKind, Value};

/// What a core Event's fields are called in events.k8s.io.
const EVENT_FIELDS: [(&str, &str); 7] = [
    ("count", "deprecatedCount"),
    ("firstTimestamp", "deprecatedFirstTimestamp"),
    ("involvedObject", "regarding"),
    ("lastTimestamp", "deprecatedLastTimestamp"),
    ("message", "note"),
    ("reportingComponent", "reportingController"),
    ("source", "deprecatedSource"),
];

/// Moves the fields of a normalised object to where another version has them. Empty fields may still
/// have to be added or dropped.
pub(super) fn reshape(object: &mut Value, from: &GroupVersionKind, to: &GroupVersionKind) {
    match (to.group.as_str(), to.kind.as_str()) {
        ("", "Event") => EVENT_FIELDS.iter().for_each(|(core, new)| rename(object, new, core)),
        ("events.k8s.io", "Event") => EVENT_FIELDS.iter().for_each(|(core, new)| rename(object, core, new)),
        ("autoscaling", "HorizontalPodAutoscaler") if to.version == "v1" => autoscaler::to_v1(object),
        ("autoscaling", "HorizontalPodAutoscaler") => autoscaler::to_v2(object),
        ("resource.k8s.io", kind) if from.version == "v1beta1" => device::from_v1beta1(object, kind),
        ("resource.k8s.io", kind) if to.version == "v1beta1" => device::to_v1beta1(object, kind),
        _ => {}
    }
}

fn rename(object: &mut Value, old_name: &str, new_name: &str) {
    if let Some(value) = object.remove(old_name) {
        object[new_name] = value;
    }
}
