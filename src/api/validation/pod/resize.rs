//! The `resize` subresource, through which only the CPU and the memory of a Pod change.

use super::MIRROR;
use crate::api::Behaviour;
use crate::api::prepare::qos_class;
use crate::api::validation::resources::amount;
use crate::api::validation::{Field, same};
use crate::object::Value;

const SIDES: [&str; 2] = ["requests", "limits"];

pub(super) fn validate(pod: &Field, old_pod: &Value) {
    let (spec, old) = (pod.get("spec"), &old_pod["spec"]);
    if old_pod.annotation(MIRROR).is_some() {
        return pod.nowhere().forbidden("static pods cannot be resized");
    }
    if old["os"]["name"].text() == "windows" {
        return pod.nowhere().forbidden("windows pods cannot be resized");
    }
    let has_own_resources = |spec: &Value| SIDES.iter().any(|side| !spec["resources"][*side].is_null());
    let is_sized_as_a_whole = has_own_resources(&spec) || has_own_resources(old);
    let needs_gate = is_sized_as_a_whole && !pod.enabled("InPlacePodLevelResourcesVerticalScaling");
    if needs_gate && !pod.has(Behaviour::ResizeKnowsPodLevelResources) {
        return pod.nowhere().forbidden("pods with pod-level resources cannot be resized");
    }
    super::whole(pod);
    if needs_gate {
        return pod.nowhere().forbidden(
            "resize of pods with pod-level resources is forbidden when InPlacePodLevelResourcesVerticalScalingEnabled \
             feature gate is disabled",
        );
    }
    let release = pod.run.api_type.release;
    if old_pod["status"]["qosClass"].as_str().unwrap_or_else(|| qos_class(old_pod, release))
        != qos_class(pod, release)
    {
        spec.with(&pod["status"]["qosClass"]).invalid("Pod QOS Class may not change as a result of resizing");
    }
    let mut statuses = old_pod["status"]["containerStatuses"].items().iter();
    if statuses
        .find(|status| !status["state"]["running"].is_null())
        .is_some_and(|it| it["resources"].is_null())
    {
        spec.forbidden("Pod running on node without support for resize");
    }
    if is_sized_as_a_whole {
        whole_pod(&spec, &old["resources"]);
    }
    if pod.passes(|| same_containers(&spec, old)) {
        containers(&spec, old);
    }
    // An empty `resources` may neither come nor go.
    if !is_sized_as_a_whole
        && spec["resources"].is_null() != old["resources"].is_null()
        && pod.run.error_count() == 0
    {
        spec.forbidden("only cpu and memory resources are mutable");
    }
}

fn whole_pod(spec: &Field, old: &Value) {
    let resources = spec.get("resources");
    if resources.is_null() {
        return resources.forbidden("pod-level resources cannot be removed");
    }
    nothing_removed(&resources, old, "pod-level ");
    if !old["claims"].is_null() || others_differ(&resources, old) {
        spec.forbidden("only cpu and memory resources are mutable at pod-level");
    }
}

fn same_containers(spec: &Field, old: &Value) {
    for list in ["containers", "initContainers"] {
        let containers = spec.get(list);
        if containers.items().len() != old[list].items().len() {
            containers.forbidden(format_args!("{list} may not be added or removed on resize"));
            continue;
        }
        for (container, _) in
            containers.each().zip(old[list].items()).filter(|(new, old)| new["name"] != old["name"])
        {
            container.get("name").forbidden(format_args!("{list} may not be renamed or reordered on resize"));
        }
    }
}

fn containers(spec: &Field, old: &Value) {
    for (container, old) in spec.get("containers").each().zip(old["containers"].items()) {
        nothing_removed(&container.get("resources"), &old["resources"], "");
        if changes_more(&container, old) {
            spec.forbidden("only cpu and memory resources are mutable");
        }
    }
    let all_resize = spec.enabled("InPlacePodVerticalScalingInitContainers");
    for (container, old) in spec.get("initContainers").each().zip(old["initContainers"].items()) {
        let is_sidecar = container["restartPolicy"].text() == "Always";
        if same(&container, old) {
            continue;
        } else if !is_sidecar && !all_resize {
            spec.forbidden("resources for non-sidecar init containers are immutable");
            continue;
        }
        nothing_removed(&container.get("resources"), &old["resources"], "");
        match changes_more(&container, old) {
            true if all_resize => {
                container
                    .forbidden("only cpu and memory resources for init or sidecar containers are mutable");
            }
            true => spec.forbidden("only cpu and memory resources for sidecar containers are mutable"),
            false => {}
        }
        if !is_sidecar
            && container.items_of("resizePolicy").any(|it| it["restartPolicy"].text() == "RestartContainer")
        {
            container.forbidden(
                "non-sidecar init containers with a resize policy of RestartContainer cannot be resized",
            );
        }
    }
}

fn nothing_removed(resources: &Field, old: &Value, level: &str) {
    for side in SIDES {
        if old[side].members().any(|(name, _)| resources[side][name.as_str()].is_null()) {
            resources.get(side).forbidden(format_args!("{level}resource {side} cannot be removed"));
        }
    }
}

fn changes_more(container: &Field, old: &Value) -> bool {
    let resources = container.get("resources");
    let claims =
        if container.has(Behaviour::ResizeComparesClaims) { &resources["claims"] } else { &Value::Null };
    container["resizePolicy"] != old["resizePolicy"]
        || *claims != old["resources"]["claims"]
        || others_differ(&resources, &old["resources"])
}

/// Whether any amount differs besides those of CPU and memory.
fn others_differ(resources: &Field, old: &Value) -> bool {
    let others = |list: &Value| -> Vec<_> {
        let others = list.members().filter(|(name, _)| !matches!(name.as_str(), "cpu" | "memory"));
        others.map(|(name, value)| (name.clone(), amount(value))).collect()
    };
    let mut sides = SIDES
        .into_iter()
        .filter(|side| !old[*side].is_null() || resources.has(Behaviour::ResizeChecksNewLists));
    sides.any(|side| others(&resources[side]) != others(&old[side]))
}
