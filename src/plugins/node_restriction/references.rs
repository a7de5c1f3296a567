//! Whether a Pod refers to other API objects.

use crate::object::{Value, quote};
use crate::plugins::framework::pod::{containers, secret_names, volume_projections};

/// Volume sources that need no object, but for a secret that they may name.
const SELF_CONTAINED: &str = "awsElasticBlockStore azureDisk cephfs cinder downwardAPI emptyDir fc flexVolume \
    flocker gcePersistentDisk gitRepo hostPath image iscsi nfs photonPersistentDisk portworxVolume quobyte rbd \
    scaleIO storageos vsphereVolume";

const OF_VOLUMES: [(&str, &str); 7] = [
    ("configMap", "configmaps (via configmap volumes)"),
    ("secret", "secrets (via secret volumes)"),
    ("csi", "csidrivers (via CSI volumes)"),
    ("glusterfs", "endpoints (via glusterFS volumes)"),
    ("persistentVolumeClaim", "persistentvolumeclaims"),
    ("ephemeral", "persistentvolumeclaims (via ephemeral volumes)"),
    ("azureFile", "secrets (via azureFile volumes)"),
];

const OF_PROJECTIONS: [(&str, &str); 5] = [
    ("configMap", "configmaps (via projected volumes)"),
    ("secret", "secrets (via projected volumes)"),
    ("serviceAccountToken", "serviceaccounts (via projected volumes)"),
    ("clusterTrustBundle", "clustertrustbundles"),
    ("podCertificate", "podcertificates"),
];

/// The resource that a PodSpec refers to first, or an error for a volume of which that cannot be told.
type Reference = Result<Option<&'static str>, String>;

pub(super) fn first_reference(spec: &Value) -> Reference {
    let direct = [
        (!spec["serviceAccountName"].text().is_empty(), "serviceaccounts"),
        (secret_names(spec).next().is_some(), "secrets"),
        (names_config_map(spec), "configmaps"),
        (!spec["resourceClaims"].items().is_empty(), "resourceclaims"),
    ];
    match direct.into_iter().find(|(refers, _)| *refers) {
        Some((_, resource)) => Ok(Some(resource)),
        None => first(spec["volumes"].items().iter().map(of_volume)),
    }
}

fn names_config_map(spec: &Value) -> bool {
    let of_containers = containers(spec).flat_map(|container| {
        let variables =
            container["env"].items().iter().map(|variable| &variable["valueFrom"]["configMapKeyRef"]);
        variables.chain(container["envFrom"].items().iter().map(|source| &source["configMapRef"]))
    });
    let of_volumes =
        spec["volumes"].items().iter().chain(volume_projections(spec)).map(|source| &source["configMap"]);
    of_containers.chain(of_volumes).any(|reference| !reference["name"].text().is_empty())
}

fn of_volume(volume: &Value) -> Reference {
    let name = quote(volume["name"].text());
    if SELF_CONTAINED.split(' ').any(|source| !volume[source].is_null()) {
        return Ok(None);
    }
    if let Some(resource) = look_up(&OF_VOLUMES, volume) {
        return Ok(Some(resource));
    }
    if volume["projected"].is_null() {
        return Err(format!("unknown volume type for volume  {name}"));
    }
    first(volume["projected"]["sources"].items().iter().map(|source| {
        match look_up(&OF_PROJECTIONS, source) {
            None if source["downwardAPI"].is_null() => {
                Err(format!("unknown source for projected volume {name}"))
            }
            resource => Ok(resource),
        }
    }))
}

fn look_up(table: &[(&str, &'static str)], source: &Value) -> Option<&'static str> {
    table.iter().find(|(field, _)| !source[*field].is_null()).map(|(_, resource)| *resource)
}

fn first(mut references: impl Iterator<Item = Reference>) -> Reference {
    references.find_map(Result::transpose).transpose()
}
