//! The state of a fresh cluster.

use super::files::complete;
use super::{Origin, Store, Stored};
use crate::object::{Catalog, GroupVersionKind, document};

const NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];
const PRIORITY_CLASSES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

pub(super) fn store() -> Store {
    let namespaces = NAMESPACES.map(|name| {
        let labels = document!({"kubernetes.io/metadata.name": name});
        document!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
    });
    let classes = PRIORITY_CLASSES.map(|(name, value)| {
        document!({
            "apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": name},
            "value": value, "preemptionPolicy": "PreemptLowerPriority",
        })
    });
    let (store, catalog) = (Store::default(), Catalog::default());
    for mut object in namespaces.into_iter().chain(classes) {
        complete::as_if_created(catalog.by_kind(&GroupVersionKind::of(&object)), &mut object);
        complete::add_companions(&store, &object);
        store.insert(Stored::new(object, Origin::Implied));
    }
    store
}
