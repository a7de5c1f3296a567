//! What the registry does to a Pod.

use super::{metadata, restore};
use crate::api::defaults::{edit, edit_items, now, pod_level};
use crate::api::{Behaviour, Release};
use crate::object::{Quantity, Value, document};

pub(super) fn create(pod: &mut Value, release: &Release) {
    default_own_resources(pod, release);
    pod["status"] =
        Value::object([("phase", "Pending".into()), ("qosClass", qos_class(pod, release).into())]);
    if !pod["spec"]["schedulingGates"].is_null() {
        pod["status"]["conditions"] = document!([{
            "type": "PodScheduled", "status": "False", "lastProbeTime": null,
            "lastTransitionTime": now(),
            "reason": "SchedulingGated", "message": "Scheduling is blocked due to non-empty scheduling gates",
        }]);
    }
}

fn default_own_resources(pod: &mut Value, release: &Release) {
    if !pod["spec"]["resources"].is_null() && release.gate("PodLevelResourcesFixDefaulting") {
        edit(pod, "spec", pod_level::after_mutation);
    }
}

/// Admission believes a class that the Pod's status states, even on a create.
pub(crate) fn is_best_effort(pod: &Value, release: &Release) -> bool {
    pod["status"]["qosClass"].as_str().unwrap_or_else(|| qos_class(pod, release)) == "BestEffort"
}

/// Pod-level resources stand for those of all containers.
pub(in crate::api) fn qos_class(pod: &Value, release: &Release) -> &'static str {
    const COMPUTE: [&str; 2] = ["cpu", "memory"];
    let spec = &pod["spec"];
    let own = &spec["resources"];
    let is_empty = own["requests"].is_null() && own["limits"].is_null();
    let holders = if own.is_null() || is_empty && release.has(Behaviour::EmptyPodResourcesDecideNoClass) {
        [spec["containers"].items(), spec["initContainers"].items()]
    } else {
        [std::slice::from_ref(spec), &[]]
    };
    let (mut asks, mut all_limited) = (false, true);
    // By resource: the sum of the limits less that of the requests.
    let mut slack = [Quantity::default(); 2];
    for resources in holders.into_iter().flatten().map(|holder| &holder["resources"]) {
        let (requests, limits) = (&resources["requests"], &resources["limits"]);
        for (name, slack) in COMPUTE.into_iter().zip(&mut slack) {
            let amount =
                |side: &Value| Quantity::from_value(&side[name]).ok().filter(|amount| amount.sign() > 0);
            let (request, limit) = (amount(requests), amount(limits));
            asks |= request.is_some() || limit.is_some();
            all_limited &= limit.is_some();
            *slack += limit.unwrap_or_default() - request.unwrap_or_default();
        }
    }
    match (asks, all_limited && slack.iter().all(Quantity::is_zero)) {
        (false, _) => "BestEffort",
        (true, true) => "Guaranteed",
        (true, false) => "Burstable",
    }
}

/// A client that does not know the Pod's own `resources` must not remove them.
pub(super) fn update(pod: &mut Value, old_pod: &Value, release: &Release) {
    if pod["spec"]["resources"].is_null() && release.gate("PodLevelResourcesFixDefaulting") {
        edit(pod, "spec", |spec| restore(spec, &old_pod["spec"], &["resources"]));
    }
}

/// Each subresource writes its own part of the Pod and nothing else.
pub(super) fn update_subresource(pod: &mut Value, old_pod: &Value, subresource: &str, release: &Release) {
    let wanted = pod["spec"].clone();
    restore(pod, old_pod, &["spec"]);
    if subresource == "status" {
        restore(&mut pod["metadata"], &old_pod["metadata"], &["deletionTimestamp", "ownerReferences"]);
        for name in ["qosClass", "observedGeneration"] {
            if pod["status"][name].is_null() {
                restore(&mut pod["status"], &old_pod["status"], &[name]);
            }
        }
        return;
    }
    restore(pod, old_pod, &["status"]);
    metadata::restore_all(pod, old_pod);
    if subresource == "ephemeralcontainers" {
        restore(&mut pod["spec"], &wanted, &["ephemeralContainers"]);
    } else {
        resize(pod, &wanted, release);
    }
    if pod["spec"] != old_pod["spec"] {
        metadata::next_generation(pod);
    }
}

/// Takes from the `wanted` spec what a resize may change.
fn resize(pod: &mut Value, wanted: &Value, release: &Release) {
    let mut change_items = |list, change: fn(&mut Value, &Value)| {
        let mut wanted = wanted[list].items().iter();
        edit_items(&mut pod["spec"], list, |item| {
            if let Some(wanted) = wanted.next() {
                change(item, wanted);
            }
        });
    };
    for list in ["containers", "initContainers"] {
        change_items(list, |container, wanted| restore(container, wanted, &["resizePolicy", "resources"]));
    }
    if release.gate("InPlacePodVerticalScalingMemoryBackedVolumes") {
        change_items("volumes", |volume, wanted| {
            if !volume["emptyDir"].is_null() && !wanted["emptyDir"].is_null() {
                restore(&mut volume["emptyDir"], &wanted["emptyDir"], &["sizeLimit"]);
            }
        });
    }
    if release.gate("InPlacePodLevelResourcesVerticalScaling") {
        // A client that does not know the field must not remove it.
        if !wanted["resources"].is_null() || !release.gate("PodLevelResourcesFixDefaulting") {
            restore(&mut pod["spec"], wanted, &["resources"]);
        }
        default_own_resources(pod, release);
    }
}
