//! A StatefulSet's Pods, and the claims that it does not have yet.

use std::collections::BTreeSet;

use super::{Batch, from_template, pod, replicas, template_hash};
use crate::check::world::World;
use crate::object::{Value, document};
use crate::state::{Kind, LiveError};

pub(super) const CONTROLLER: &str = "statefulset-controller";
const CLAIM: Kind = Kind::new("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims");

pub(super) async fn claims_and_pods(set: &Value, world: &World) -> Result<Vec<Batch>, LiveError> {
    let first = set["spec"]["ordinals"]["start"].as_i64().unwrap_or(0);
    let ordinals = first..first + replicas(set);
    let templates = set["spec"]["volumeClaimTemplates"].items();
    let mut claims = Vec::new();
    if !templates.is_empty() {
        claims = world.with_all(&[CLAIM], set.namespace()).await?.list(&CLAIM.key, set.namespace());
    }
    let mut batches = Vec::new();
    for (index, template) in templates.iter().enumerate() {
        let prefix = format!("{}-{}-", template.name(), set.name());
        let present = claims.iter().filter_map(|claim| claim.name().strip_prefix(&prefix)?.parse().ok());
        let present: BTreeSet<i64> = present.filter(|ordinal| ordinals.contains(ordinal)).collect();
        if let Some(missing) = ordinals.clone().find(|ordinal| !present.contains(ordinal)) {
            let object = claim(set, template, format!("{prefix}{missing}"));
            let count = replicas(set) - present.len() as i64;
            batches.push(Batch::new(
                object,
                CONTROLLER,
                count,
                format!("spec.volumeClaimTemplates[{index}]."),
            ));
        }
    }
    batches.push(Batch::of_pods(member(set, first), CONTROLLER, replicas(set)));
    Ok(batches)
}

fn claim(set: &Value, template: &Value, name: String) -> Value {
    let mut claim = from_template("v1", "PersistentVolumeClaim", template, set);
    claim["metadata"]["name"] = name.into();
    claim["metadata"].remove("ownerReferences");
    for (key, value) in set["spec"]["selector"]["matchLabels"].members() {
        claim["metadata"]["labels"][key.as_str()] = value.clone();
    }
    claim
}

fn member(set: &Value, ordinal: i64) -> Value {
    let mut pod = pod(set);
    let name = format!("{}-{ordinal}", set.name());
    pod["metadata"]["name"] = name.as_str().into();
    let labels = &mut pod["metadata"]["labels"];
    labels["statefulset.kubernetes.io/pod-name"] = name.as_str().into();
    labels["apps.kubernetes.io/pod-index"] = ordinal.to_string().into();
    labels["controller-revision-hash"] = format!("{}-{}", set.name(), template_hash(set)).into();

    let templates = set["spec"]["volumeClaimTemplates"].items();
    let claimed = templates.iter().map(|template| {
        let claim = format!("{}-{name}", template.name());
        document!({"name": template.name(), "persistentVolumeClaim": {"claimName": claim}})
    });
    let is_claimed =
        |volume: &Value| templates.iter().any(|template| template.name() == volume["name"].text());
    let others = pod["spec"]["volumes"].items().iter().filter(|volume| !is_claimed(volume)).cloned();
    pod["spec"]["volumes"] = claimed.chain(others).collect();
    pod["spec"]["subdomain"] = set["spec"]["serviceName"].clone();
    pod["spec"]["hostname"] = name.into();
    pod
}
