//! Defaults of Pods and of their parts.

use super::{drop_annotations, edit, edit_items, fill, fill_entries, image, set};
use crate::api::resources;
use crate::object::{Map, Value};

/// What holds for a Pod but not for a template.
pub(super) fn pod(pod: &mut Value) {
    drop_init_container_annotations(pod);
    edit(pod, "spec", |spec| {
        let host_network = spec["hostNetwork"].is_true();
        for list in ["containers", "initContainers"] {
            edit_items(spec, list, |container| {
                edit(container, "resources", |resources| {
                    let limits = resources["limits"].clone();
                    fill_entries(resources, "requests", &limits);
                });
                if host_network {
                    edit_items(container, "ports", expose_on_host);
                }
            });
        }
        if !spec["resources"]["limits"].is_null() || !spec["resources"]["requests"].is_null() {
            pod_level_resources(spec);
        }
        fill(spec, "enableServiceLinks", true);
        if spec["terminationGracePeriodSeconds"].as_i64().is_some_and(i64::is_negative) {
            spec["terminationGracePeriodSeconds"] = 1.into();
        }
    });
}

/// Huge page limits come from the containers. Requests do too, or else from the Pod's own limits.
fn pod_level_resources(spec: &mut Value) {
    let is_huge_pages = |name: &str| name.starts_with("hugepages-");
    let is_compute = |name: &str| matches!(name, "cpu" | "memory");
    let only = |amounts: &Value, wanted: &dyn Fn(&str) -> bool| {
        let chosen = amounts.members().filter(|(name, _)| wanted(name));
        Value::Map(chosen.map(|(name, amount)| (name.clone(), amount.clone())).collect())
    };
    let (limits, requests) = (container_totals(spec, "limits"), container_totals(spec, "requests"));
    edit(spec, "resources", |own| {
        let huge_pages = only(&limits, &|name| is_huge_pages(name) && own["requests"][name].is_null());
        fill_entries(own, "limits", &huge_pages);
        if !own["limits"].is_null() {
            fill_entries(own, "requests", &only(&requests, &is_compute));
            let own_limits = only(&own["limits"], &|name| is_compute(name) || is_huge_pages(name));
            fill_entries(own, "requests", &own_limits);
        }
    });
}

fn container_totals(spec: &Value, side: &str) -> Value {
    Value::Map(resources::container_totals(spec, side).into_iter().collect())
}

fn expose_on_host(port: &mut Value) {
    if let Some(number) = port["containerPort"].as_i64().filter(|number| *number != 0) {
        fill(port, "hostPort", number);
    }
}

/// Init containers were once annotations, which old kubelets would still obey.
pub(super) fn drop_init_container_annotations(object: &mut Value) {
    drop_annotations(object, |key| {
        let name = key
            .strip_prefix("pod.beta.kubernetes.io/")
            .or_else(|| key.strip_prefix("pod.alpha.kubernetes.io/"));
        matches!(name, Some("init-containers" | "init-container-statuses"))
    });
}

/// `serviceAccount` is an old name of `serviceAccountName`, and the newer one wins.
pub(super) fn spec(spec: &mut Value) {
    if let Some(name) = spec.member("serviceAccountName").or_else(|| spec.member("serviceAccount")).cloned() {
        set(spec, "serviceAccountName", name.clone());
        set(spec, "serviceAccount", name);
    }
}

/// `podIP` is the first of `podIPs`, and wins if they differ.
pub(super) fn status(status: &mut Value) {
    let first = status["podIPs"].items().first().map(|entry| entry["ip"].to_text()).unwrap_or_default();
    match status["podIP"].to_text() {
        single if single == first => {}
        single if single.is_empty() => status["podIP"] = first.into(),
        single => status["podIPs"] = vec![Value::object([("ip", single.into())])].into(),
    }
}

pub(super) fn container(container: &mut Value) {
    if container["imagePullPolicy"].is_null() {
        container["imagePullPolicy"] = image::pull_policy(container["image"].text()).into();
    }
}

/// A source that the table does not know counts as a source.
pub(super) fn volume(volume: &mut Value) {
    if volume.members().all(|(key, _)| key == "name") {
        volume["emptyDir"] = Map::new().into();
    }
}
