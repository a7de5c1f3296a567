//! PersistentVolume.

use super::{VOLUME_MODES, source};
use crate::api::validation::resources::{self, amount};
use crate::api::validation::{Field, Rules, selector};
use crate::object::{Value, syntax};

pub(in crate::api::validation) const RULES: Rules = Rules { validate, warn, ..Rules::BUILT_IN };

/// In the order in which Kubernetes looks for them.
const SOURCES: &[&str] = &[
    "hostPath",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "glusterfs",
    "flocker",
    "nfs",
    "rbd",
    "quobyte",
    "cephfs",
    "iscsi",
    "cinder",
    "fc",
    "flexVolume",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "scaleIO",
    "local",
    "storageos",
    "csi",
];

fn validate(volume: &Field, old: &Value) {
    let spec = volume.get("spec");
    let capacity = spec.get("capacity");
    capacity.require();
    if capacity["storage"].is_null() || capacity.members().count() > 1 {
        capacity.report(
            crate::api::validation::ErrorType::NotSupported,
            Some(&capacity),
            &"supported values: \"storage\"",
        );
    }
    for (_, entry) in capacity.entries() {
        size(&entry);
        resources::positive(&entry);
    }
    spec.get("persistentVolumeReclaimPolicy").one_of(&["Delete", "Recycle", "Retain"]);
    if let Some(affinity) = spec.given("nodeAffinity") {
        match affinity.given("required") {
            Some(required) => selector::nodes(&required),
            None => affinity.get("required").missing("must specify required node constraints"),
        }
    }
    common(&spec, volume.name());
    let is_root = spec["hostPath"]["path"]
        .as_str()
        .is_some_and(|path| path.starts_with('/') && path.trim_matches('/').is_empty());
    if is_root && spec["persistentVolumeReclaimPolicy"].text() == "Recycle" {
        spec.get("persistentVolumeReclaimPolicy")
            .forbidden("may not be 'recycle' for a hostPath mount of '/'");
    }
    spec.get("storageClassName").check(syntax::dns1123_subdomain);
    spec.get("volumeMode").one_of(VOLUME_MODES);
    if let Some(class) = spec.given("volumeAttributesClassName") {
        class.require_that("an empty string is disallowed").check(syntax::dns1123_subdomain);
        if spec["csi"].is_null() {
            spec.get("csi").missing("has to be specified when using volumeAttributesClassName");
        }
    }
    if !old.is_null() {
        update(volume, &old["spec"]);
    }
}

pub(super) fn size(size: &Field) {
    let bytes = amount(size).value();
    if bytes < 0 {
        size.invalid_as(bytes, "must be a valid resource quantity");
    }
}

/// The spec of a volume that a VolumeAttachment holds itself.
pub(super) fn inline(spec: &Field) {
    const CONTEXT: &str = "in the context of inline volumes";
    for name in ["claimRef", "capacity", "nodeAffinity", "storageClassName"] {
        spec.get(name).forbid(&format!("may not be specified {CONTEXT}"));
    }
    if spec["csi"].is_null() {
        spec.get("csi").missing(format_args!("has to be specified {CONTEXT}"));
    }
    if spec["persistentVolumeReclaimPolicy"].as_str().is_some_and(|policy| policy != "Retain") {
        spec.get("persistentVolumeReclaimPolicy").forbidden(format_args!("may only be Retain {CONTEXT}"));
    }
    if spec["volumeMode"].as_str().is_some_and(|mode| mode != "Filesystem") {
        spec.get("volumeMode")
            .forbidden(format_args!("may not specify volumeMode other than Filesystem {CONTEXT}"));
    }
    common(spec, "");
}

fn common(spec: &Field, name: &str) {
    super::access_modes(&spec.get("accessModes").require());
    source::validate(spec, SOURCES, &|kind, source| match kind {
        "azureFile" | "glusterfs" => {
            let namespace =
                source.get(if kind == "azureFile" { "secretNamespace" } else { "endpointsNamespace" });
            match (kind, namespace.as_str()) {
                ("azureFile", Some("")) => namespace.missing(""),
                (_, Some("")) => {
                    namespace.invalid("if the endpointnamespace is set, it must be a valid namespace name")
                }
                ("glusterfs", _) => _ = namespace.check(syntax::dns1123_label),
                _ => {}
            }
        }
        "cinder" | "storageos" if !source["secretRef"].is_null() => {
            _ = source.at("secretRef.namespace").require()
        }
        "iscsi" => {
            if !source["secretRef"].is_null() {
                source.at("secretRef.name").require();
            }
            source::iscsi_interface(source, name, &source.get("targetportal").with(&source["targetPortal"]));
        }
        "local" if spec["nodeAffinity"].is_null() => {
            spec.get("nodeAffinity").missing("Local volume requires node affinity")
        }
        "csi" => {
            source.get("volumeHandle").require();
            let names = [
                "controllerPublishSecretRef",
                "controllerExpandSecretRef",
                "nodePublishSecretRef",
                "nodeExpandSecretRef",
            ];
            for reference in names.into_iter().filter_map(|name| source.given(name)) {
                reference.get("name").require().check(syntax::dns1123_subdomain);
                reference.get("namespace").require().check(syntax::dns1123_label);
            }
        }
        _ => {}
    });
}

fn update(volume: &Field, old: &Value) {
    let spec = volume.get("spec");
    let source_of = |spec: &Value| {
        let sources = spec.members().filter(|(name, _)| SOURCES.contains(&name.as_str()));
        Value::Map(sources.map(|(name, source)| (name.clone(), source.clone())).collect())
    };
    let mut source = source_of(&spec);
    // This secret may be added later.
    if let Some(csi) = source.member_mut("csi").filter(|_| old["csi"]["controllerExpandSecretRef"].is_null())
    {
        csi.remove("controllerExpandSecretRef");
    }
    if source != source_of(old) {
        let detail = "spec.persistentvolumesource is immutable after creation";
        spec.get("persistentvolumesource").with(&source).forbid_change(
            "core.v1.PersistentVolumeSpec",
            &source_of(old),
            detail,
        );
    }
    spec.get("volumeMode").under(volume, "volumeMode").immutable(&old["volumeMode"]);
    let affinity = spec.get("nodeAffinity").under(volume, "nodeAffinity");
    if !old["nodeAffinity"].is_null()
        && !volume.enabled("MutablePVNodeAffinity")
        && with_stable_labels(&affinity) != with_stable_labels(&old["nodeAffinity"])
    {
        let detail = "field is immutable, except for updating from beta label to GA";
        affinity.invalid_struct("core.v1.VolumeNodeAffinity", detail);
    }
    if !old["volumeAttributesClassName"].is_null() && spec["volumeAttributesClassName"].is_null() {
        spec.get("volumeAttributesClassName").forbidden("update from non-nil value to nil is forbidden");
    }
}

fn with_stable_labels(affinity: &Value) -> String {
    let json = affinity.to_json().replace("failure-domain.beta.kubernetes.io/", "topology.kubernetes.io/");
    json.replace("beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type")
        .replace("beta.kubernetes.io/", "kubernetes.io/")
}

fn warn(volume: &Field, _: &Value) {
    let spec = volume.get("spec");
    super::warn_of_class_annotation(volume);

    if spec["persistentVolumeReclaimPolicy"].text() == "Recycle" {
        spec.get("persistentVolumeReclaimPolicy").warn(
            "The Recycle reclaim policy is deprecated. Instead, the recommended approach is to use dynamic provisioning.",
        );
    }
    spec.at("nodeAffinity.required.nodeSelectorTerms")
        .each()
        .for_each(|term| selector::warn_of_node_term(&term));
    source::warn_of_deprecated(&spec);
}
