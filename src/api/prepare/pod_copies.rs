//! What the registry copies from a new Pod's metadata into its spec. One value can go to very many places.

use crate::api::defaults::{edit, edit_items};
use crate::object::{Growth, Map, Outgrown, Value, document};

const APP_ARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";

pub(super) fn copy_into_spec(pod: &mut Value) -> Result<(), Outgrown> {
    let metadata = pod["metadata"].clone();
    let mut growth = Growth::new();
    let mut outcome = Ok(());
    edit(pod, "spec", |spec| {
        outcome = resolve_label_keys(spec, &metadata["labels"], &mut growth)
            .and_then(|()| copy_app_armor_annotations(spec, &metadata["annotations"], &mut growth));
    });
    outcome
}

/// Turns `matchLabelKeys` and `mismatchLabelKeys` into requirements on the Pod's own label values.
fn resolve_label_keys(spec: &mut Value, labels: &Value, growth: &mut Growth) -> Result<(), Outgrown> {
    let mut outcome = Ok(());
    let mut resolve = |term: &mut Value| outcome = outcome.and_then(|()| resolve_term(term, labels, growth));
    edit_items(spec, "topologySpreadConstraints", &mut resolve);
    edit(spec, "affinity", |affinity| {
        for side in ["podAffinity", "podAntiAffinity"] {
            edit(affinity, side, |terms| {
                edit_items(terms, "requiredDuringSchedulingIgnoredDuringExecution", &mut resolve);
                edit_items(terms, "preferredDuringSchedulingIgnoredDuringExecution", |weighted| {
                    edit(weighted, "podAffinityTerm", &mut resolve);
                });
            });
        }
    });
    outcome
}

fn resolve_term(term: &mut Value, labels: &Value, growth: &mut Growth) -> Result<(), Outgrown> {
    for (keys, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
        for key in term[keys].clone().items() {
            if let Some(value) = labels.member(key.text()).filter(|_| !term["labelSelector"].is_null()) {
                let values = vec![value.clone()].into();
                let requirement =
                    Value::object([("key", key.clone()), ("operator", operator.into()), ("values", values)]);
                growth.spend(requirement.json_size()?)?;
                term["labelSelector"]["matchExpressions"].make_list().push(requirement);
            }
        }
    }
    Ok(())
}

/// A container without an AppArmor profile of its own takes its annotation's, if the Pod's is another.
fn copy_app_armor_annotations(
    spec: &mut Value,
    annotations: &Value,
    growth: &mut Growth,
) -> Result<(), Outgrown> {
    let by_container: Map = (annotations.members())
        .filter_map(|(key, value)| {
            Some((key.strip_prefix(APP_ARMOR_PREFIX)?, app_armor_profile(value.text())?))
        })
        .filter(|(_, profile)| *profile != spec["securityContext"]["appArmorProfile"])
        .collect();
    if by_container.is_empty() || spec["os"]["name"].text() == "windows" {
        return Ok(());
    }
    for list in ["initContainers", "containers", "ephemeralContainers"] {
        for container in spec.member_mut(list).map(Value::items_mut).unwrap_or_default() {
            if let Some(profile) = by_container.get(container["name"].text())
                && container["securityContext"]["appArmorProfile"].is_null()
            {
                growth.spend(profile.json_size()?)?;
                container["securityContext"]["appArmorProfile"] = profile.clone();
            }
        }
    }
    Ok(())
}

fn app_armor_profile(annotation: &str) -> Option<Value> {
    match annotation {
        "unconfined" => Some(document!({"type": "Unconfined"})),
        "runtime/default" => Some(document!({"type": "RuntimeDefault"})),
        other => {
            let name =
                other.strip_prefix("localhost/").filter(|name| !name.is_empty() && name.trim() == *name)?;
            Some(document!({"type": "Localhost", "localhostProfile": name}))
        }
    }
}
