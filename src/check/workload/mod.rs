//! What Kubernetes' controllers create for each kind of workload.

mod daemon_set;
mod deployment;
mod job;
mod stateful_set;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::world::World;
use crate::object::{GroupVersionKind, Value};
use crate::state::LiveError;

/// Alike objects that one controller creates.
pub(super) struct Batch {
    pub(super) object: Value,
    pub(super) controller: &'static str,
    pub(super) count: i64,
    /// Where the owner has the objects' fields, such as `spec.template.`.
    pub(super) path: String,
    /// If there are none for now, when there will be.
    pub(super) when: &'static str,
}

impl Batch {
    fn new(object: Value, controller: &'static str, count: i64, path: impl Into<String>) -> Self {
        Self { object, controller, count, path: path.into(), when: "once scaled up" }
    }

    fn of_pods(pod: Value, controller: &'static str, count: i64) -> Self {
        Self::new(pod, controller, count, "spec.template.")
    }

    /// None are created while the owner is suspended or paused.
    fn unless(self, is_held: bool) -> Self {
        if is_held { Self { count: 0, when: "once resumed", ..self } } else { self }
    }
}

#[derive(Clone, Copy)]
enum Workload {
    Deployment,
    ReplicaSet,
    ReplicationController,
    StatefulSet,
    DaemonSet,
    Job,
    CronJob,
    Pod,
}

impl Workload {
    fn of(object: &Value) -> Option<Self> {
        let kind = GroupVersionKind::of(object);
        Some(match (kind.group.as_str(), kind.kind.as_str()) {
            ("apps", "Deployment") => Self::Deployment,
            ("apps", "ReplicaSet") => Self::ReplicaSet,
            ("apps", "StatefulSet") => Self::StatefulSet,
            ("apps", "DaemonSet") => Self::DaemonSet,
            ("batch", "Job") => Self::Job,
            ("batch", "CronJob") => Self::CronJob,
            ("", "ReplicationController") => Self::ReplicationController,
            ("", "Pod") if ephemeral_volumes(object).next().is_some() => Self::Pod,
            _ => return None,
        })
    }
}

pub(super) fn creates_objects(object: &Value) -> bool {
    Workload::of(object).is_some()
}

/// What is created directly for a stored object.
pub(super) async fn batches(owner: &Value, world: &World) -> Result<Vec<Batch>, LiveError> {
    let pods = |controller| vec![Batch::of_pods(pod(owner), controller, replicas(owner))];
    Ok(match Workload::of(owner) {
        Some(Workload::Deployment) => vec![deployment::replica_set(owner)],
        Some(Workload::ReplicaSet) => pods("replicaset-controller"),
        Some(Workload::ReplicationController) => pods("replication-controller"),
        Some(Workload::StatefulSet) => stateful_set::claims_and_pods(owner, world).await?,
        Some(Workload::DaemonSet) => vec![daemon_set::pods(owner, world).await?],
        Some(Workload::Job) => job::pods(owner).into_iter().collect(),
        Some(Workload::CronJob) => vec![job::next_run(owner)],
        Some(Workload::Pod) => ephemeral_claims(owner),
        None => Vec::new(),
    })
}

/// The Pods that a stored workload's status reports.
pub(super) fn running_pods(owner: &Value) -> Option<Batch> {
    let (field, controller) = match Workload::of(owner)? {
        Workload::Deployment | Workload::ReplicaSet => ("replicas", "replicaset-controller"),
        Workload::ReplicationController => ("replicas", "replication-controller"),
        Workload::StatefulSet => ("replicas", stateful_set::CONTROLLER),
        Workload::DaemonSet => ("currentNumberScheduled", daemon_set::CONTROLLER),
        Workload::Job => ("active", job::CONTROLLER),
        Workload::CronJob | Workload::Pod => return None,
    };
    let count = owner["status"][field].as_i64().filter(|count| *count > 0)?;
    Some(Batch::of_pods(pod(owner), controller, count))
}

/// Whether a Pod or Job has run to its end.
pub(super) fn has_finished(object: &Value) -> bool {
    let status = &object["status"];
    let is_final =
        |it: &Value| matches!(it["type"].text(), "Complete" | "Failed") && it["status"].text() == "True";
    match object["kind"].text() {
        "Pod" => matches!(status["phase"].text(), "Succeeded" | "Failed"),
        "Job" => status["conditions"].items().iter().any(is_final),
        _ => false,
    }
}

pub(super) fn replicas(owner: &Value) -> i64 {
    owner["spec"]["replicas"].as_i64().unwrap_or(1).max(0)
}

/// An object in the owner's namespace, with a template's labels, annotations and spec.
fn from_template(api_version: &str, kind: &str, template: &Value, owner: &Value) -> Value {
    let mut object = Value::object([("apiVersion", api_version.into()), ("kind", kind.into())]);
    let copied =
        template["metadata"].members().filter(|(key, _)| matches!(key.as_str(), "labels" | "annotations"));
    object["metadata"] = Value::Map(copied.map(|(key, value)| (key.clone(), value.clone())).collect());
    object["metadata"]["namespace"] = owner["metadata"]["namespace"].clone();
    object["metadata"]["ownerReferences"] = Value::from_iter([Value::object([
        ("apiVersion", owner["apiVersion"].clone()),
        ("kind", owner["kind"].clone()),
        ("name", owner["metadata"]["name"].clone()),
        ("uid", owner["metadata"]["uid"].clone()),
        ("controller", true.into()),
        ("blockOwnerDeletion", true.into()),
    ])]);
    object["spec"] = template["spec"].clone();
    object
}

fn pod(owner: &Value) -> Value {
    let template = &owner["spec"]["template"];
    let mut pod = from_template("v1", "Pod", template, owner);
    pod["metadata"]["generateName"] = format!("{}-", owner.name()).into();
    if let Some(finalizers) = template["metadata"].member("finalizers") {
        pod["metadata"]["finalizers"] = finalizers.clone();
    }
    pod
}

/// Has the form of a controller's hash of the Pod template, though not its value.
fn template_hash(owner: &Value) -> String {
    const ALPHABET: &[u8] = b"456789bcdf";
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(owner["spec"]["template"].to_json());
    let digits = std::iter::successors(Some(hash), |rest| Some(rest / 10)).take(10);
    digits.filter_map(|rest| ALPHABET.get((rest % 10) as usize)).map(|byte| char::from(*byte)).collect()
}

/// A number such as `maxSurge`, which may be a percentage of `total`.
pub(super) fn scaled(amount: &Value, total: i64, rounds_up: bool) -> i64 {
    match amount.text().strip_suffix('%').and_then(|number| number.parse::<u16>().ok()) {
        Some(percent) => {
            (total.saturating_mul(percent.into()).saturating_add(if rounds_up { 99 } else { 0 })) / 100
        }
        None => amount.as_i64().unwrap_or(0),
    }
}

fn ephemeral_volumes(pod: &Value) -> impl Iterator<Item = (usize, &Value)> {
    pod["spec"]["volumes"].items().iter().enumerate().filter(|(_, volume)| !volume["ephemeral"].is_null())
}

fn ephemeral_claims(pod: &Value) -> Vec<Batch> {
    let name = match pod["metadata"]["generateName"].text() {
        prefix if !prefix.is_empty() && pod["spec"]["hostname"].text() != pod.name() => {
            format!("{prefix}{}", super::judgement::ANY_SUFFIX)
        }
        _ => pod.name().to_owned(),
    };
    let claim = |(index, volume): (usize, &Value)| {
        let template = &volume["ephemeral"]["volumeClaimTemplate"];
        let mut claim = from_template("v1", "PersistentVolumeClaim", template, pod);
        claim["metadata"]["name"] = format!("{name}-{}", volume["name"].text()).into();
        let path = format!("spec.volumes[{index}].ephemeral.volumeClaimTemplate.");
        Batch::new(claim, "ephemeral-volume-controller", 1, path)
    };
    // A Pod that a cluster has stored has its claims already.
    let is_new = pod["metadata"]["resourceVersion"].is_null();
    ephemeral_volumes(pod).filter(|_| is_new).map(claim).collect()
}
