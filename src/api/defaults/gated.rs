//! The defaults that a feature gate adds or changes.

use super::constants::Field;
use super::{Rule, pod, workload};
use crate::api::Release;

pub(super) fn constant(group: &str, name: &str, release: &Release) -> Option<Field> {
    let (gate, field) = match (group, name) {
        ("storage", "CSIDriverSpec") => ("VolumeLimitScaling", ("preventPodSchedulingIfMissing", "false")),
        ("scheduling", "PodGroupSpec" | "CompositePodGroupSpec") => {
            ("PodGroupPreemptionPolicy", ("preemptionPolicy", r#""PreemptLowerPriority""#))
        }
        _ => return None,
    };
    release.gate(gate).then_some(field)
}

/// A rule that takes the place of the type's usual one.
pub(super) fn rule(group: &str, name: &str, release: &Release) -> Option<Rule> {
    Some(match (group, name) {
        ("core", "Pod")
            if release.gate("PodLevelResources") && !release.gate("PodLevelResourcesFixDefaulting") =>
        {
            pod::pod_and_its_resources
        }
        ("core", "ImageVolumeSource") if release.gate("ImageVolume") => pod::image_volume,
        ("apps", "StatefulSetUpdateStrategy") if release.gate("MaxUnavailableStatefulSet") => {
            workload::stateful_set_strategy_with_max_unavailable
        }
        _ => return None,
    })
}
