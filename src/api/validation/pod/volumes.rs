//! A Pod's volumes.

use foldhash::{HashMap, HashSet};

use super::{container, projected};
use crate::api::validation::{Field, claim, metadata, volume_source};
use crate::object::{Value, quote, syntax};

/// In the order in which Kubernetes looks for them.
const SOURCES: &[&str] = &[
    "emptyDir",
    "hostPath",
    "gitRepo",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "secret",
    "nfs",
    "iscsi",
    "glusterfs",
    "flocker",
    "persistentVolumeClaim",
    "rbd",
    "cinder",
    "cephfs",
    "quobyte",
    "downwardAPI",
    "fc",
    "flexVolume",
    "configMap",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "storageos",
    "projected",
    "scaleIO",
    "csi",
    "ephemeral",
    "image",
];

#[derive(Clone, Copy)]
pub(super) struct Volume<'v> {
    pub(super) source: &'v Value,
    /// A mount does not find one that is invalid.
    pub(super) is_valid: bool,
}

/// Returns them by name. `metadata` is a Pod's, and none for a template.
pub(super) fn validate<'v>(
    volumes: &Field<'v, '_>,
    metadata: Option<&Value>,
) -> HashMap<&'v str, Volume<'v>> {
    let pod_name = metadata.map(|metadata| metadata["name"].text()).filter(|name| !name.is_empty());
    let ephemeral = volumes.items().iter().filter(|volume| !volume["ephemeral"].is_null());
    let own_claims: HashSet<_> = ephemeral.filter_map(|volume| claim_name(pod_name, volume)).collect();
    let mut by_name =
        HashMap::<_, Volume>::with_capacity_and_hasher(volumes.items().len(), Default::default());
    for volume in volumes.each() {
        let name = volume.get("name");
        let is_taken = by_name.get(name.text()).is_some_and(|earlier| earlier.is_valid);
        let is_valid = volume.passes(|| {
            volume_source::validate(&volume, SOURCES, |kind, source| {
                own_rules(kind, source, &volume, pod_name)
            });
            volume_source::iscsi_interface(&volume.get("iscsi"), name.text(), &name);
            name.require().check(syntax::dns1123_label);
            if is_taken {
                name.duplicate();
            }
        });
        if !is_taken {
            by_name.insert(name.text(), Volume { source: volume.value, is_valid });
        }
        if !own_claims.is_empty() && own_claims.contains(volume["persistentVolumeClaim"]["claimName"].text())
        {
            let claim = volume.at("persistentVolumeClaim.claimName");
            claim.invalid("must not reference a PVC that gets created for an ephemeral volume");
        }
    }
    by_name
}

/// The claim that is made for an ephemeral volume.
fn claim_name(pod_name: Option<&str>, volume: &Value) -> Option<String> {
    let pod_name = pod_name?;
    // A longer name is refused for itself, and need not be copied for each volume.
    let volume_name = volume["name"].as_str().filter(|name| !name.is_empty() && pod_name.len() < 1024)?;
    Some(format!("{pod_name}-{volume_name}"))
}

fn own_rules(kind: &str, source: &Field, volume: &Field, pod_name: Option<&str>) {
    match kind {
        "configMap" | "secret" | "downwardAPI" | "projected" => projected::validate(kind, source),
        "csi" => {
            if let Some(reference) = source.given("nodePublishSecretRef") {
                let name = reference.get("name").require();
                name.under(source, "name").check(syntax::dns1123_subdomain);
            }
        }
        "ephemeral" => {
            match source.given("volumeClaimTemplate") {
                None => source.get("volumeClaimTemplate").missing(""),
                Some(template) => claim_template(&template),
            }
            if let Some(name) = claim_name(pod_name, volume) {
                for complaint in syntax::dns1123_subdomain(&name) {
                    volume.get("name").invalid(format_args!("PVC name {}: {complaint}", quote(&name)));
                }
            }
        }
        "image" => {
            if source.run.api_type.kind.kind == "Pod" {
                source.get("reference").require();
            }
            source.get("pullPolicy").one_of(container::PULL_POLICIES);
        }
        _ => {}
    }
}

fn claim_template(template: &Field) {
    let metadata = template.get("metadata");
    metadata::annotations(&metadata.get("annotations"));
    metadata::labels(&metadata.get("labels"));
    for (name, value) in metadata.members() {
        if !value.is_null() && !matches!(name.as_str(), "annotations" | "labels") {
            let shown = if name == "uid" { "uID" } else { name };
            metadata.get(shown).forbidden("cannot be set");
        }
    }
    claim::spec(&template.get("spec"));
}
