//! A Pod's volumes.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::{container, projected};
use crate::api::validation::{Field, Seen, claim, metadata, volume_source};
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

/// A Pod's volumes, by name.
pub(super) struct Volumes<'v> {
    /// A mount does not find one that is invalid.
    pub(super) valid: Seen<&'v str>,
    /// The valid ones that have a claim, and so may be block devices.
    pub(super) on_claims: Seen<&'v str>,
    list: &'v [Value],
    by_name: OnceCell<HashMap<&'v str, &'v Value>>,
}

impl<'v> Volumes<'v> {
    /// The last with this name, valid or not.
    pub(super) fn find(&self, name: &str) -> Option<&'v Value> {
        let by_name = || self.list.iter().map(|volume| (volume["name"].text(), volume)).collect();
        self.by_name.get_or_init(by_name).get(name).copied()
    }
}

/// `metadata` is a Pod's, and none for a template.
#[inline(never)]
pub(super) fn validate<'v>(list: &Field<'v, '_>, metadata: Option<&Value>) -> Volumes<'v> {
    let pod_name = metadata.map(|metadata| metadata["name"].text()).filter(|name| !name.is_empty());
    let (mut valid, mut on_claims) = (Seen::default(), Seen::default());
    let own_claims = OnceCell::new();
    for volume in list.each() {
        let name = volume.get("name");
        let is_valid = volume.passes(|| {
            volume_source::validate(&volume, SOURCES, &|kind, source| {
                own_rules(kind, source, &volume, pod_name)
            });
            if !volume["iscsi"].is_null() {
                volume_source::iscsi_interface(&volume.get("iscsi"), name.text(), &name);
            }
            name.require().check(syntax::dns1123_label);
            if valid.contains(&name.text()) {
                name.duplicate();
            }
        });
        let has_claim = !volume["persistentVolumeClaim"].is_null();
        if is_valid {
            valid.insert(name.text());
            if has_claim || !volume["ephemeral"].is_null() {
                on_claims.insert(name.text());
            }
        }
        if has_claim {
            refuse_own_claim(&volume, own_claims.get_or_init(|| ephemeral_claims(list, pod_name)));
        }
    }
    Volumes { valid, on_claims, list: list.value.items(), by_name: OnceCell::new() }
}

fn ephemeral_claims(volumes: &Value, pod_name: Option<&str>) -> HashSet<String> {
    let ephemeral = volumes.items().iter().filter(|volume| !volume["ephemeral"].is_null());
    ephemeral.filter_map(|volume| claim_name(pod_name, volume)).collect()
}

#[cold]
fn refuse_own_claim(volume: &Field, own_claims: &HashSet<String>) {
    let claim = volume.at("persistentVolumeClaim.claimName");
    if own_claims.contains(claim.text()) {
        claim.invalid("must not reference a PVC that gets created for an ephemeral volume");
    }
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
        "configMap" | "secret" => source.apply(projected::KEYS),
        "downwardAPI" => source.apply(projected::DOWNWARD_API),
        "projected" => source.apply(projected::PROJECTED),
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
