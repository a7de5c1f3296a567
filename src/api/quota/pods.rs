//! What a Pod counts for: its requests and limits, with overhead, for as long as it may run.

use std::collections::BTreeSet;

use jiff::Timestamp;
use smol_str::format_smolstr;

use super::devices::IMPLICIT_RESOURCE;
use super::resize::Resize;
use crate::api::resources::{
    ResourceList, add_to, amounts, container_totals, is_huge_pages, is_pod_level, use_pod_level,
};
use crate::api::{Behaviour, Release};
use crate::object::{Text, Value};

const COMPUTE: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

fn is_extended(name: &str, release: &Release) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
        || name.starts_with(IMPLICIT_RESOURCE) && release.has(Behaviour::QuotaCountsImplicitDevices)
}

/// A quota may leave `requests.` off these.
fn has_short_name(name: &str) -> bool {
    COMPUTE.contains(&name) || is_huge_pages(name)
}

pub(super) fn is_standard(name: &str) -> bool {
    match name.split_once('.') {
        Some(("requests", resource)) => has_short_name(resource),
        Some(("limits", resource)) => COMPUTE.contains(&resource),
        _ => has_short_name(name),
    }
}

pub(super) fn measures(name: &str, release: &Release) -> bool {
    is_standard(name) || name.strip_prefix("requests.").is_some_and(|resource| is_extended(resource, release))
}

/// A Pod that is stuck past its grace period, as on a lost node, must not keep its replacement out.
pub(super) fn has_ended(pod: &Value) -> bool {
    let overdue = || {
        let deleted: Timestamp = pod["metadata"]["deletionTimestamp"].as_str()?.parse().ok()?;
        let grace = pod["metadata"]["deletionGracePeriodSeconds"].as_i64()?;
        Some(Timestamp::now().as_second() >= deleted.as_second().saturating_add(grace))
    };
    matches!(pod["status"]["phase"].text(), "Succeeded" | "Failed") || overdue() == Some(true)
}

pub(super) fn add_usage(pod: &Value, release: &Release, usage: &mut ResourceList) {
    let spec = &pod["spec"];
    let [mut requests, mut limits] = ["requests", "limits"].map(|side| {
        let mut totals = if !release.gate("InPlacePodVerticalScaling") {
            container_totals(spec, side)
        } else if release.has(Behaviour::ResizeHoldsLargestTotal) {
            Resize::new(pod, side).largest_total()
        } else {
            Resize::new(pod, side).total_of_largest()
        };
        if release.gate("PodLevelResources") {
            use_pod_level(&mut totals, &spec["resources"][side]);
        }
        totals
    });
    for (name, overhead) in amounts(&spec["overhead"]) {
        add_to(&mut requests, name, overhead);
        // No limit, or one of zero, stays unlimited.
        if let Some(limit) = limits.get_mut(name).filter(|limit| !limit.is_zero()) {
            *limit += overhead;
        }
    }
    for (name, amount) in requests {
        if has_short_name(&name) || is_extended(&name, release) {
            usage.insert(format_smolstr!("requests.{name}"), amount);
        }
        if has_short_name(&name) {
            usage.insert(name, amount);
        }
    }
    let limits = limits.into_iter().filter(|(name, _)| COMPUTE.contains(&name.as_str()));
    usage.extend(limits.map(|(name, amount)| (format_smolstr!("limits.{name}"), amount)));
}

/// A quota on CPU or memory makes each container state its amount, unless the Pod states any of its own.
pub(super) fn omissions<'a>(
    spec: &Value,
    release: &Release,
    names: impl Iterator<Item = &'a Text>,
) -> Option<String> {
    let mut own = ["requests", "limits"].into_iter().flat_map(|side| spec["resources"][side].members());
    if own.any(|(name, _)| is_pod_level(name)) && release.gate("PodLevelResources") {
        return None;
    }
    let omissions: Vec<String> = names
        .filter_map(|name| {
            let (side, resource @ ("cpu" | "memory")) = name.split_once('.').unwrap_or(("requests", name))
            else {
                return None;
            };
            let silent: BTreeSet<&str> =
                (spec["containers"].items().iter().chain(spec["initContainers"].items()))
                    .filter(|container| container["resources"][side].member(resource).is_none())
                    .map(|container| container["name"].text())
                    .collect();
            (!silent.is_empty()).then(|| format!("{name} for: {}", Vec::from_iter(silent).join(",")))
        })
        .collect();
    (!omissions.is_empty()).then(|| format!("must specify {}", omissions.join("; ")))
}
