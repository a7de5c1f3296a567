//! Defaults of Pods and of their parts.

use super::{drop_annotations, edit, edit_items, fill, fill_entries, image, pod_level, set};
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
        fill(spec, "enableServiceLinks", true);
        if spec["terminationGracePeriodSeconds"].as_i64().is_some_and(i64::is_negative) {
            spec["terminationGracePeriodSeconds"] = 1.into();
        }
    });
}

/// Where the Pod's own resources get their defaults before admission, and not after it.
pub(super) fn pod_and_its_resources(object: &mut Value) {
    pod(object);
    edit(object, "spec", pod_level::on_decoding);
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

pub(super) fn image_volume(source: &mut Value) {
    if source["pullPolicy"].is_null() {
        source["pullPolicy"] = image::pull_policy(source["reference"].text()).into();
    }
}

/// A source that the table does not know counts as a source.
pub(super) fn volume(volume: &mut Value) {
    if volume.members().all(|(key, _)| key == "name") {
        volume["emptyDir"] = Map::new().into();
    }
}
