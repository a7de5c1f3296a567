//! A kubelet may write its own Node, but nothing on it that draws Pods there or widens what it may read.

use std::collections::BTreeSet;

use super::Kubelet;
use crate::admission::{Attributes, Operation, Verdict};
use crate::object::{Value, quote};

const RESERVED_DOMAINS: [&str; 2] = ["kubernetes.io", "k8s.io"];
const KUBELET_DOMAINS: [&str; 2] = ["kubelet.kubernetes.io", "node.kubernetes.io"];
const KUBELET_LABELS: [&str; 10] = [
    "beta.kubernetes.io/arch",
    "beta.kubernetes.io/instance-type",
    "beta.kubernetes.io/os",
    "failure-domain.beta.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone",
    "kubernetes.io/arch",
    "kubernetes.io/hostname",
    "kubernetes.io/os",
    "topology.kubernetes.io/region",
    "topology.kubernetes.io/zone",
];

pub(super) fn check(kubelet: &Kubelet) -> Verdict {
    let Attributes { operation, name, object: node, old_object: old, .. } = kubelet.request;
    kubelet.rule(name == kubelet.node, format_args!("is not allowed to modify node {}", quote(name)))?;
    if *operation == Operation::Delete {
        return Ok(());
    }
    let keeps = |part, field| node[part][field] == old[part][field];
    let no_new_source = node["spec"]["configSource"].is_null() || keeps("spec", "configSource");
    let labels = reserved_changes(node.labels(), old.labels());
    if *operation == Operation::Create {
        kubelet.rule(no_new_source, "is not allowed to create pods with a non-nil configSource")?;
        return kubelet
            .rule(labels.is_empty(), format_args!("is not allowed to set the following labels: {labels}"));
    }
    kubelet.rule(no_new_source, "is not allowed to update configSource to a new non-nil configSource")?;
    kubelet.rule(keeps("spec", "taints"), "is not allowed to modify taints")?;
    kubelet.rule(keeps("metadata", "ownerReferences"), "is not allowed to modify ownerReferences")?;
    kubelet.require(labels.is_empty(), format_args!("is not allowed to modify labels: {labels}"))
}

/// The reserved labels that are added, changed or removed, as a list for a message.
fn reserved_changes(new: &Value, old: &Value) -> String {
    let keys = new.members().chain(old.members()).map(|(key, _)| key.as_str());
    let changed: BTreeSet<_> = keys.filter(|key| new[*key] != old[*key] && is_reserved(key)).collect();
    Vec::from_iter(changed).join(", ")
}

fn is_reserved(label: &str) -> bool {
    let Some((domain, _)) = label.split_once('/') else { return false };
    let is_within =
        |parent: &str| domain.strip_suffix(parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    RESERVED_DOMAINS.into_iter().any(is_within)
        && !KUBELET_DOMAINS.into_iter().any(is_within)
        && !KUBELET_LABELS.contains(&label)
}
