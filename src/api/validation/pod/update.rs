//! The few changes that a stored Pod allows.

use foldhash::{HashMap, HashSet};

use super::affinity::REQUIRED;
use super::{MIRROR, annotations};
use crate::api::defaults::set;
use crate::api::validation::{Field, same};
use crate::object::{Value, quote};

const ONLY_THESE: &str = "pod updates may not change fields other than `spec.containers[*].image`,\
    `spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing \
    tolerations),`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)";

pub(super) fn validate(pod: &Field, old_pod: &Value) {
    annotations::validate_update(&pod.at("metadata.annotations"), &old_pod["metadata"]["annotations"]);
    let (spec, old) = (pod.get("spec"), &old_pod["spec"]);
    if spec.value == old {
        return;
    }
    for list in ["containers", "initContainers"] {
        if spec[list].items().len() != old[list].items().len() {
            return spec.get(list).forbidden("pod updates may not add or remove containers");
        }
    }
    if !deadline(&spec.get("activeDeadlineSeconds"), &old["activeDeadlineSeconds"]) {
        return;
    }
    tolerations(&spec.get("tolerations"), &old["tolerations"]);
    let gates: HashSet<_> = old["schedulingGates"].items().iter().map(|gate| gate["name"].text()).collect();
    for gate in spec.get("schedulingGates").each().filter(|gate| !gates.contains(gate["name"].text())) {
        let name = gate.get("name");
        name.forbidden(format_args!(
            "only deletion is allowed, but found new scheduling gate '{}'",
            name.text()
        ));
    }
    if !gates.is_empty() {
        node_selection_narrows(&spec, old);
    }
    let rest = without_allowed_changes(&spec, old);
    if !same(&rest, old) {
        spec.with(&rest).forbid_change("core.v1.PodSpec", old, ONLY_THESE);
    }
}

/// Returns whether the other fields are still looked at.
fn deadline(seconds: &Field, old: &Value) -> bool {
    match (seconds.as_i64(), old.as_i64()) {
        (Some(new), _) if i32::try_from(new).is_err() || new < 0 => seconds.between(0, i32::MAX.into()),
        (Some(new), Some(old)) if new > old => {
            seconds.invalid("must be less than or equal to previous value")
        }
        (None, Some(_)) => {
            seconds.invalid_as(Value::Null, "must not update from a positive integer to nil value");
            return true;
        }
        _ => return true,
    }
    false
}

fn tolerations(tolerations: &Field, old: &Value) {
    fn identity(toleration: &Value) -> [&str; 4] {
        ["key", "operator", "value", "effect"].map(|name| toleration[name].text())
    }
    let kept: HashSet<_> = tolerations.items().iter().map(identity).collect();
    if !old.items().iter().all(|toleration| kept.contains(&identity(toleration))) {
        tolerations.forbidden("existing toleration can not be modified except its tolerationSeconds");
    }
}

/// A Pod that waits at a scheduling gate may be given fewer nodes to choose from, but no others.
fn node_selection_narrows(spec: &Field, old: &Value) {
    let selector = spec.get("nodeSelector");
    if old["nodeSelector"].members().any(|(key, value)| selector[key.as_str()] != *value) {
        selector.invalid_as(
            selector.value.clone(),
            "only additions to spec.nodeSelector are allowed (no mutations or deletions)",
        );
    }
    let old_terms = old["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"].items();
    let path = format!("affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms");
    let terms = spec.at(&path);
    if !old_terms.is_empty() && terms.items().len() != old_terms.len() {
        let detail = "no additions/deletions to non-empty NodeSelectorTerms list are allowed";
        return terms.invalid_struct("core.v1.NodeSelectorTerm", detail);
    }
    for (term, old_term) in terms.each().zip(old_terms) {
        let lists = ["matchExpressions", "matchFields"];
        let was_empty = lists.iter().all(|list| old_term[*list].is_null());
        let extends = lists.iter().all(|list| term[*list].items().starts_with(old_term[*list].items()));
        if !extends || was_empty && term.value != old_term {
            let detail = "only additions are allowed (no mutations or deletions)";
            term.invalid_struct("core.v1.NodeSelectorTerm", detail);
        }
    }
}

fn without_allowed_changes(spec: &Value, old: &Value) -> Value {
    let mut rest = spec.clone();
    for list in ["containers", "initContainers"] {
        let containers = rest.member_mut(list).map(Value::items_mut).unwrap_or_default();
        for (container, old) in containers.iter_mut().zip(old[list].items()) {
            set(container, "image", old["image"].clone());
        }
    }
    let mut restore = |name: &str| set(&mut rest, name, old[name].clone());
    ["activeDeadlineSeconds", "schedulingGates", "tolerations"].into_iter().for_each(&mut restore);
    let grace = "terminationGracePeriodSeconds";
    if old[grace].as_i64().is_some_and(|seconds| seconds < 0) && spec[grace].as_i64() == Some(1) {
        restore(grace);
    }
    if !old["schedulingGates"].is_null() {
        restore("nodeSelector");
        set(&mut rest["affinity"], "nodeAffinity", old["affinity"]["nodeAffinity"].clone());
        if rest["affinity"].members().next().is_none() && old["affinity"].members().next().is_none() {
            set(&mut rest, "affinity", old["affinity"].clone());
        }
    }
    rest
}

pub(super) fn ephemeral_containers(pod: &Field, old_pod: &Value) {
    if old_pod.annotation(MIRROR).is_some() {
        return pod.nowhere().forbidden("static pods do not support ephemeral containers");
    }
    super::whole(pod);
    let containers = pod.at("spec.ephemeralContainers");
    let by_name: HashMap<_, _> = containers.items().iter().map(|it| (it["name"].text(), it)).collect();
    for old in old_pod["spec"]["ephemeralContainers"].items() {
        let subject = format_args!("existing ephemeral containers {}", quote(old["name"].text()));
        match by_name.get(old["name"].text()) {
            None => containers.forbidden(format_args!("{subject} may not be removed\n")),
            Some(new) if !same(new, old) => {
                let detail = format_args!("{subject} may not be changed");
                containers.with(new).forbid_change("core.v1.EphemeralContainer", old, detail);
            }
            Some(_) => {}
        }
    }
}
