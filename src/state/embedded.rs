//! The state of a fresh cluster.

use super::Store;
use super::files::complete;
use crate::api::Release;
use crate::object::document;

const NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];
const PRIORITY_CLASSES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

pub(super) fn store(release: &'static Release) -> Store {
    let namespaces = NAMESPACES.map(complete::namespace);
    let classes = PRIORITY_CLASSES.map(|(name, value)| {
        document!({
            "apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": name},
            "value": value, "preemptionPolicy": "PreemptLowerPriority",
        })
    });
    let store = Store::new(release);
    namespaces.into_iter().chain(classes).for_each(|object| complete::add_implied(&store, object));
    store
}
