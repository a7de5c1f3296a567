//! Defaults of the remaining kinds: namespaces, nodes, limits, secrets, RBAC, CRDs and devices.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{edit, fill, fill_entries, now};
use crate::object::Value;

const NAME_LABEL: &str = "kubernetes.io/metadata.name";

pub(in crate::api) fn namespace(namespace: &mut Value) {
    if !namespace.name().is_empty() && namespace.labels()[NAME_LABEL].text() != namespace.name() {
        namespace["metadata"]["labels"][NAME_LABEL] = namespace.name().into();
    }
}

/// `podCIDR` is the first of `podCIDRs`, and wins if they differ.
pub(super) fn node_spec(spec: &mut Value) {
    let first = spec["podCIDRs"].items().first().map(Value::to_text).unwrap_or_default();
    match spec["podCIDR"].to_text() {
        single if single == first => {}
        single if single.is_empty() => spec["podCIDR"] = first.into(),
        single => spec["podCIDRs"] = Value::from_iter([single]),
    }
}

pub(super) fn node_status(status: &mut Value) {
    if let Some(capacity) = status.member("capacity").cloned() {
        fill(status, "allocatable", capacity);
    }
}

pub(super) fn limit_range_item(item: &mut Value) {
    if item["type"].text() == "Container" {
        for (target, source) in [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")]
        {
            let source = item[source].clone();
            fill_entries(item, target, &source);
        }
    }
}

/// `stringData` is write-only, and overrides `data`.
pub(super) fn secret(secret: &mut Value) {
    if let Some(plain) = secret.remove("stringData") {
        let kept = secret["data"].members().map(|(key, value)| (key.clone(), value.clone()));
        let encoded = plain.members().map(|(key, text)| (key.clone(), STANDARD.encode(text.text()).into()));
        secret["data"] = Value::Map(kept.chain(encoded).collect());
    }
}

/// A VolumeAttachment's inline volume gets none of these.
pub(super) fn persistent_volume(volume: &mut Value) {
    edit(volume, "spec", |spec| {
        fill(spec, "persistentVolumeReclaimPolicy", "Retain");
        fill(spec, "volumeMode", "Filesystem");
    });
}

pub(super) fn subject(subject: &mut Value) {
    if matches!(subject["kind"].text(), "User" | "Group") {
        fill(subject, "apiGroup", "rbac.authorization.k8s.io");
    }
}

pub(super) fn custom_resource_definition(crd: &mut Value) {
    let kind = crd["spec"]["names"]["kind"].to_text();
    if !kind.is_empty() {
        edit(crd, "spec", |spec| {
            edit(spec, "names", |names| {
                fill(names, "singular", kind.to_lowercase());
                fill(names, "listKind", format!("{kind}List"));
            });
        });
    }
    if crd["status"]["storedVersions"].items().is_empty()
        && let Some(stored) =
            crd["spec"]["versions"].items().iter().find(|version| version["storage"].is_true())
    {
        crd["status"]["storedVersions"] = vec![stored["name"].clone()].into();
    }
}

pub(super) fn device_request(request: &mut Value) {
    fill(request, "allocationMode", "ExactCount");
    if request["allocationMode"].text() == "ExactCount" {
        fill(request, "count", 1);
    }
}

/// In v1beta1 a request without a class is a list of alternatives.
pub(super) fn flat_device_request(request: &mut Value) {
    if !request["deviceClassName"].text().is_empty() {
        device_request(request);
    }
}

pub(super) fn device_taint(taint: &mut Value) {
    if taint["timeAdded"].is_null() {
        taint["timeAdded"] = now();
    }
}
