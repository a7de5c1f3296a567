//! What several plugins read of a Pod.

use crate::object::Value;

pub(in crate::plugins) const MIRROR_ANNOTATION: &str = "kubernetes.io/config.mirror";

/// The fields of a PodSpec that hold containers, in the order that Kubernetes visits them.
pub(in crate::plugins) const CONTAINER_LISTS: [&str; 3] =
    ["initContainers", "containers", "ephemeralContainers"];

/// A PodSpec's init, regular and ephemeral containers.
pub fn containers(spec: &Value) -> impl Iterator<Item = &Value> + Clone {
    CONTAINER_LISTS.into_iter().flat_map(|list| spec[list].items())
}

/// The containers of one list, such as `initContainers`, for changing in place.
pub fn containers_mut<'a>(spec: &'a mut Value, list: &str) -> &'a mut [Value] {
    spec.member_mut(list).map(Value::items_mut).unwrap_or_default()
}

/// The sources of a PodSpec's projected volumes.
pub(in crate::plugins) fn volume_projections(spec: &Value) -> impl Iterator<Item = &Value> {
    spec["volumes"].items().iter().flat_map(|volume| volume["projected"]["sources"].items())
}

/// Every secret that a PodSpec names, in whatever way.
pub(in crate::plugins) fn secret_names(spec: &Value) -> impl Iterator<Item = &str> {
    const WITH_SECRET_REF: [&str; 7] =
        ["cephfs", "cinder", "flexVolume", "iscsi", "rbd", "scaleIO", "storageos"];
    let of_containers = containers(spec).flat_map(|container| {
        let variables =
            container["env"].items().iter().map(|variable| &variable["valueFrom"]["secretKeyRef"]);
        variables.chain(container["envFrom"].items().iter().map(|source| &source["secretRef"]))
    });
    let volumes = spec["volumes"].items().iter();
    let of_drivers = volumes.clone().flat_map(|volume| {
        let references = WITH_SECRET_REF.into_iter().map(|driver| &volume[driver]["secretRef"]);
        references.chain([&volume["csi"]["nodePublishSecretRef"]])
    });
    let projected = volume_projections(spec).map(|source| &source["secret"]);
    let references =
        spec["imagePullSecrets"].items().iter().chain(of_containers).chain(of_drivers).chain(projected);
    let direct =
        volumes.flat_map(|volume| ["secret", "azureFile"].map(|source| &volume[source]["secretName"]));
    references
        .map(|reference| &reference["name"])
        .chain(direct)
        .map(Value::text)
        .filter(|name| !name.is_empty())
}

/// Adds labels to a node selector, unless it has another value for one of their keys: then the error is that key.
pub(in crate::plugins) fn extend_node_selector<'a>(
    spec: &mut Value,
    labels: &'a Value,
) -> Result<(), &'a str> {
    if let Some(key) = conflicting_key(&spec["nodeSelector"], labels) {
        return Err(key);
    }
    if labels.members().next().is_some() {
        let all = spec["nodeSelector"].members().chain(labels.members());
        spec["nodeSelector"] = Value::Map(all.map(|(key, value)| (key.clone(), value.clone())).collect());
    }
    Ok(())
}

/// The first key of `labels` for which the selector has another value.
pub(in crate::plugins) fn conflicting_key<'a>(selector: &Value, labels: &'a Value) -> Option<&'a str> {
    let conflict =
        labels.members().find(|(key, value)| selector.member(key).is_some_and(|own| own != *value));
    conflict.map(|(key, _)| key.as_str())
}
