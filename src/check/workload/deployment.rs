//! A Deployment's ReplicaSet.

use super::{Batch, from_template, replicas, running_pods, scaled, template_hash};
use crate::object::Value;
use crate::object::secret::LAST_APPLIED;

pub(super) fn replica_set(deployment: &Value) -> Batch {
    let spec = &deployment["spec"];
    let hash = template_hash(deployment);
    let mut template = spec["template"].clone();
    template["metadata"]["labels"]["pod-template-hash"] = hash.as_str().into();
    let mut selector = spec["selector"].clone();
    selector["matchLabels"]["pod-template-hash"] = hash.as_str().into();

    let desired = replicas(deployment);
    let most = desired.saturating_add(scaled(&spec["strategy"]["rollingUpdate"]["maxSurge"], desired, true));
    let mut annotations = deployment["metadata"]["annotations"].clone();
    annotations.remove(LAST_APPLIED);
    for (key, value) in [("revision", 1), ("desired-replicas", desired), ("max-replicas", most)] {
        annotations[format!("deployment.kubernetes.io/{key}").as_str()] = value.to_string().into();
    }

    let mut set = from_template("apps/v1", "ReplicaSet", &template, deployment);
    set["metadata"]["name"] = format!("{}-{hash}", deployment.name()).into();
    set["metadata"]["annotations"] = annotations;
    set["spec"] =
        Value::object([("replicas", desired.into()), ("selector", selector), ("template", template)]);
    if let Some(seconds) = spec.member("minReadySeconds") {
        set["spec"]["minReadySeconds"] = seconds.clone();
    }
    // A paused Deployment still scales the ReplicaSet that it has.
    let is_held = spec["paused"].is_true() && running_pods(deployment).is_none();
    Batch::new(set, "deployment-controller", 1, "").unless(is_held)
}
