//! What a snapshot keeps so that `check` can tell an object that a quota counts already from a new one.

use super::Cluster;
use crate::api::ApiType;
use crate::api::quota::{Evaluator, Quota};
use crate::object::{GroupVersionResource, Value};
use crate::state::kind::Kind;
use crate::state::live::LiveError;
use crate::state::store::Store;
use crate::state::stored::Compiled;

/// The annotation of a quota in a snapshot that also holds what the quota counts.
pub(crate) const LISTS_USERS: &str = "admitd/lists-users";

impl Cluster {
    /// Each quota, and the objects of its namespace that it counts or whose Pods it counts, whole. What a
    /// controller has made is left out, since no manifest names it.
    pub(super) async fn quotas_and_users(&self, store: &Store) -> Result<Vec<Value>, LiveError> {
        let quotas = store.all(&Quota::KIND.key);
        if quotas.is_empty() {
            return Ok(Vec::new());
        }
        let catalog = store.catalog();
        let served = self.stored_kinds().await?;
        let mut objects = Vec::new();
        for of_namespace in quotas.chunk_by(|a, b| a.namespace() == b.namespace()) {
            let namespace = of_namespace.first().map_or("", |quota| quota.namespace());
            let counts = |resource: &GroupVersionResource| {
                let mut names = of_namespace.iter().flat_map(|quota| quota["spec"]["hard"].members());
                Evaluator::new(resource, store).is_some_and(|it| names.any(|(name, _)| it.measures(name)))
            };
            let is_user = |api_type: &&ApiType| {
                api_type.namespaced
                    && Kind::of(api_type).key != Quota::KIND.key
                    && (counts(&api_type.resource) || created_by(api_type).iter().any(counts))
            };
            let mut is_whole = true;
            for api_type in served.iter().filter_map(|kind| catalog.by_kind(kind)).filter(is_user) {
                let keep = |object: Value| {
                    if !object["metadata"]["ownerReferences"]
                        .items()
                        .iter()
                        .any(|it| it["controller"].is_true())
                    {
                        objects.push(object);
                    }
                };
                if let Err(error) = self.list_whole(&Kind::of(api_type), namespace, keep).await {
                    tracing::warn!(namespace, %error, "the snapshot cannot tell what this namespace's quotas count");
                    is_whole = false;
                }
            }
            for quota in of_namespace.iter().filter(|_| is_whole) {
                let mut quota = Value::clone(quota);
                quota["metadata"]["annotations"][LISTS_USERS] = "true".into();
                objects.push(quota);
            }
        }
        Ok(objects)
    }
}

/// What controllers create for a workload.
fn created_by(api_type: &ApiType) -> Vec<GroupVersionResource> {
    let pods = GroupVersionResource::new("", "v1", "pods");
    match (api_type.kind.group.as_str(), api_type.kind.kind.as_str()) {
        ("apps", "Deployment") => vec![pods, GroupVersionResource::new("apps", "v1", "replicasets")],
        ("apps", "StatefulSet") => vec![pods, GroupVersionResource::new("", "v1", "persistentvolumeclaims")],
        ("batch", "CronJob") => vec![pods, GroupVersionResource::new("batch", "v1", "jobs")],
        ("apps", "DaemonSet" | "ReplicaSet") | ("batch", "Job") | ("", "ReplicationController") => vec![pods],
        _ => Vec::new(),
    }
}
