//! A DaemonSet's Pods: one for each Node that takes them, or as many as its status says, and at least one.

use super::{Batch, pod, template_hash};
use crate::check::world::World;
use crate::object::{Value, document};
use crate::state::LiveError;
use crate::state::kind::NODE;

pub(super) const CONTROLLER: &str = "daemon-set-controller";
const TOLERATED: [(&str, &str); 6] = [
    ("not-ready", "NoExecute"),
    ("unreachable", "NoExecute"),
    ("disk-pressure", "NoSchedule"),
    ("memory-pressure", "NoSchedule"),
    ("pid-pressure", "NoSchedule"),
    ("unschedulable", "NoSchedule"),
];

pub(super) async fn pods(set: &Value, world: &World) -> Result<Batch, LiveError> {
    let mut pod = pod(set);
    let generation = set.annotation("deprecated.daemonset.template.generation").unwrap_or("1");
    pod["metadata"]["labels"]["pod-template-generation"] = generation.into();
    pod["metadata"]["labels"]["controller-revision-hash"] = template_hash(set).into();
    tolerate_node_conditions(&mut pod["spec"]);

    let mut nodes = world.with_all(&[NODE], "").await?.all(&NODE.key);
    let scheduled = set["status"]["desiredNumberScheduled"].as_i64().filter(|_| nodes.is_empty());
    nodes.retain(|node| takes(node, &pod["spec"]));
    let node = nodes.first().map_or("node", |node| node.name());
    let term = document!({"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]});
    pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] =
        document!({"nodeSelectorTerms": [term]});
    Ok(Batch::of_pods(pod, CONTROLLER, scheduled.unwrap_or(nodes.len() as i64).max(1)))
}

fn tolerate_node_conditions(spec: &mut Value) {
    let of_host = spec["hostNetwork"].is_true().then_some(("network-unavailable", "NoSchedule"));
    let tolerations = spec["tolerations"].make_list();
    for (condition, effect) in TOLERATED.into_iter().chain(of_host) {
        let key = format!("node.kubernetes.io/{condition}");
        let wanted = document!({"key": key, "operator": "Exists", "effect": effect});
        let is_same =
            |own: &&mut Value| ["key", "operator", "effect"].iter().all(|it| own[*it] == wanted[*it]);
        match tolerations.make_mut().iter_mut().find(is_same) {
            Some(own) => *own = wanted,
            None => tolerations.push(wanted),
        }
    }
}

/// By the node selector and the taints; node affinity is not weighed.
fn takes(node: &Value, spec: &Value) -> bool {
    let covers = |toleration: &Value, taint: &Value| {
        let agrees = |field: &str| toleration[field].is_null() || toleration[field] == taint[field];
        let any_value = toleration["operator"].text() == "Exists";
        agrees("key") && agrees("effect") && (any_value || toleration["value"] == taint["value"])
    };
    let is_tolerated = |taint: &Value| {
        taint["effect"].text() == "PreferNoSchedule"
            || spec["tolerations"].items().iter().any(|toleration| covers(toleration, taint))
    };
    spec["nodeSelector"].members().all(|(key, value)| node.labels()[key] == *value)
        && node["spec"]["taints"].items().iter().all(is_tolerated)
}
