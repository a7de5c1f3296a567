//! The objects that give a cluster's decisions without the cluster.

use std::collections::BTreeMap;

use super::{Cluster, params};
use crate::object::{GroupVersionKind, Value};
use crate::state::kind::GroupKind;
use crate::state::{LiveError, Origin, State, Stored};

impl Cluster {
    /// What plugins read of a loaded state, the params of its policies and what its quotas count, by kind, namespace and name.
    pub(crate) async fn snapshot(&self, state: &State) -> Result<Vec<Value>, LiveError> {
        let (store, mut objects) = (state.store(), BTreeMap::new());
        let mut wanted = Vec::new();
        for reference in params::references(state) {
            self.watches()?.follow(&reference.kind).await?;
            let is_param = reference.matcher();
            let found = store.all(&reference.kind.key).into_iter().filter(|object| is_param(object));
            wanted.extend(found.map(|object| (reference.kind.key.clone(), object)));
        }
        for (kind, secret) in wanted.iter().filter(|(_, object)| is_secret(object)) {
            let (kind, namespace, name) = (kind.kind.as_str(), secret.namespace(), secret.name());
            tracing::warn!(
                kind,
                namespace,
                name,
                "this param is written without its data, so its policy may differ"
            );
        }
        // These come first, since they are whole.
        for object in self.quotas_and_users(&store).await? {
            wanted.push((
                GroupKind::from(&GroupVersionKind::of(&object)),
                Stored::new(object, Origin::Cluster),
            ));
        }
        for kind in state.interests().into_iter().map(|interest| interest.kind.key) {
            // Static manifests belong to the configuration, with which the snapshot will be used.
            let objects = store.all(&kind).into_iter().filter(|object| !object.origin().is_static());
            wanted.extend(objects.map(|object| (kind.clone(), object)));
        }
        for (kind, object) in &wanted {
            objects
                .entry((kind, object.namespace(), object.name()))
                .or_insert_with(|| without_secrets(object));
        }
        Ok(objects.into_values().collect())
    }
}

fn is_secret(object: &Value) -> bool {
    GroupVersionKind::of(object).is("", "Secret")
}

fn without_secrets(object: &Value) -> Value {
    let mut object = object.clone();
    if is_secret(&object) {
        object.remove("data");
        object.remove("stringData");
        // Any data would be a change.
        object.remove("immutable");
        // kubectl and other tools keep a copy of the whole object in an annotation.
        if let Some(Value::Map(annotations)) = object["metadata"].member_mut("annotations") {
            annotations.retain(|key, _| key.starts_with("kubernetes.io/service-account."));
        }
    }
    object
}
