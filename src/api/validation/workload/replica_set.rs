//! ReplicaSet, and the ReplicationController that came before it.

use super::MISMATCH;
use crate::api::validation::{Field, Rules};
use crate::object::Value;

pub(in crate::api::validation) const RULES: Rules = Rules {
    validate: |set, old| {
        replicas(&set.get("spec"));
        super::selector_is_kept(&set.get("spec"), old);
    },
    validate_subresource: status,
    warn: super::warn,
    ..Rules::BUILT_IN
};

pub(in crate::api::validation) const CONTROLLER_RULES: Rules = Rules { validate: controller, ..RULES };

/// What a Deployment's spec shares with a ReplicaSet's, down to the names in the messages.
pub(super) fn replicas(spec: &Field) {
    spec.get("replicas").non_negative();
    spec.get("minReadySeconds").non_negative();
    match super::pod_selector(spec, "deployment") {
        None => spec.get("selector").invalid_selector("invalid label selector"),
        Some(selector) => {
            super::selects_template(spec, &selector);
            super::lasting_template(spec, "ReplicaSet");
        }
    }
}

fn controller(controller: &Field, _: &Value) {
    let spec = controller.get("spec");
    spec.get("minReadySeconds").non_negative();
    spec.get("replicas").non_negative();
    spec.get("selector").require();
    if spec["template"].is_null() {
        return spec.get("template").missing("");
    }
    let labels = spec.at("template.metadata.labels");
    if spec["selector"].members().any(|(key, value)| labels[key.as_str()] != *value) {
        labels.invalid_as(labels.value.clone(), MISMATCH);
    }
    super::lasting_template(&spec, "ReplicationController");
}

fn status(set: &Field, _: &Value) {
    let names = [
        "replicas",
        "fullyLabeledReplicas",
        "readyReplicas",
        "availableReplicas",
        "observedGeneration",
        "terminatingReplicas",
    ];
    let bounds = [
        ("fullyLabeledReplicas", "status.replicas"),
        ("readyReplicas", "status.replicas"),
        ("availableReplicas", "status.replicas"),
        ("availableReplicas", "readyReplicas"),
    ];
    super::counts(&set.get("status"), &names, &bounds);
}
