//! The state as the bundle has changed it so far: a layer over the loaded state, which is never written.

use std::collections::HashMap;
use std::sync::Arc;

use super::quota::Charge;
use crate::api::quota::{Evaluator, Quota};
use crate::api::{ApiType, Strategy};
use crate::object::{GroupVersionKind, Text, Value, document};
use crate::state::cluster::Cluster;
use crate::state::files::complete::add_companions;
use crate::state::kind::{GroupKind, NAMESPACE};
use crate::state::quota::fill_status;
use crate::state::{Compiled, Kind, LiveError, Origin, State, Store, Stored};

/// A workload's kind and name.
type Owner = (Text, Text);

pub(super) struct World {
    pub(super) store: Arc<Store>,
    state: Arc<State>,
    cluster: Option<Arc<Cluster>>,
    /// What workloads have added to quotas, by namespace. Their Pods are not in the store.
    holdings: HashMap<Text, HashMap<Owner, Vec<Charge>>>,
    /// Grows with each added object of a kind that plugins read.
    pub(super) revision: usize,
}

impl World {
    pub(super) fn new(state: Arc<State>, cluster: Option<Arc<Cluster>>) -> Self {
        let store = Arc::new(Store::over(state.store()));
        Self { store, state, cluster, holdings: HashMap::new(), revision: 0 }
    }

    /// The whole object of this identity, or null. The store has only parts of a cluster's.
    pub(super) async fn find(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Value, LiveError> {
        let stored = self.store.get(&kind.key, namespace, name);
        match (stored.filter(|stored| *stored.origin() != Origin::Cluster), &self.cluster) {
            (Some(stored), _) => Ok(Value::clone(&stored)),
            (None, Some(cluster)) => Ok(cluster.get_whole(kind, namespace, name).await?.unwrap_or_default()),
            (None, None) => Ok(Value::Null),
        }
    }

    /// A store that has all of a namespace's objects of these kinds, whole.
    pub(super) async fn with_all(&self, kinds: &[Kind], namespace: &str) -> Result<Store, LiveError> {
        let whole = Store::over(self.store.clone());
        let Some(cluster) = &self.cluster else { return Ok(whole) };
        for kind in kinds {
            let add = |object: Value| {
                let known = self.store.get(&kind.key, namespace, object.name());
                if known.is_none_or(|known| *known.origin() == Origin::Cluster) {
                    whole.insert(Stored::new(object, Origin::Cluster));
                }
            };
            cluster.list_whole(kind, namespace, add).await?;
        }
        Ok(whole)
    }

    pub(super) fn ensure_namespace(&self, name: &str) {
        if !name.is_empty() && self.store.get(&NAMESPACE.key, "", name).is_none() {
            let mut namespace =
                document!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
            let api_type = self.store.release().catalog().by_kind(&GroupVersionKind::of(&namespace));
            Strategy::create(api_type).prepare(&mut namespace);
            add_companions(&self.store, &namespace);
            self.store.insert(Stored::new(namespace, Origin::Implied));
        }
    }

    /// Makes an admitted object count for those after it. The error is why an API server would not store it.
    pub(super) async fn add(&mut self, api_type: &ApiType, mut object: Value) -> Result<(), String> {
        let kind = GroupKind::from(&api_type.kind);
        if kind == Quota::KIND.key {
            self.count_usage(&mut object).await.map_err(|error| error.to_string())?;
        }
        let stored = Stored::new(object, Origin::Implied);
        if self.state.is_read(&kind) {
            let faults = self.state.precompile(&stored);
            if !faults.is_empty() {
                return Err(faults.join("; "));
            }
            self.revision += 1;
        }
        add_companions(&self.store, &stored);
        self.store.insert(stored);
        Ok(())
    }

    /// Gives a new or changed quota the limits of its spec, and counts the usage of those that it did not have.
    async fn count_usage(&self, quota: &mut Value) -> Result<(), LiveError> {
        let known = quota["status"].remove("used").unwrap_or_default();
        let new = quota["spec"]["hard"].members().filter(|(name, _)| known[*name].is_null());
        let new: Vec<_> = new.map(|(name, amount)| (name.clone(), amount.clone())).collect();
        let is_measured = |api_type: &&ApiType| {
            let evaluator = Evaluator::new(&api_type.resource, &*self.store);
            api_type.namespaced && evaluator.is_some_and(|it| new.iter().any(|(name, _)| it.measures(name)))
        };
        let mut kinds = Vec::new();
        if let Some(cluster) = self.cluster.as_ref().filter(|_| !new.is_empty()) {
            let (served, catalog) = (cluster.stored_kinds().await?, self.store.catalog());
            kinds.extend(
                served.iter().filter_map(|kind| catalog.by_kind(kind)).filter(is_measured).map(Kind::of),
            );
        }
        quota["status"]["hard"] = Value::Map(new.into_iter().collect());
        fill_status(&self.with_all(&kinds, quota.namespace()).await?, quota);
        let held = self.holdings.get(quota.namespace()).into_iter().flat_map(HashMap::values).flatten();
        // Usage never goes below nothing, so what is given back comes last.
        let (taken, given_back): (Vec<_>, Vec<_>) = held.partition(|charge| charge.count > 0);
        for charge in taken.into_iter().chain(given_back) {
            charge.add_to(quota, &self.store);
        }
        quota["status"]["hard"] = quota["spec"]["hard"].clone();
        known.members().for_each(|(name, amount)| quota["status"]["used"][name.as_str()] = amount.clone());
        Ok(())
    }

    /// What a workload has added to quotas in this run.
    pub(super) fn holdings(&mut self, workload: &Value) -> &mut Vec<Charge> {
        let metadata = &workload["metadata"];
        let of_namespace = self.holdings.entry(metadata["namespace"].to_text()).or_default();
        of_namespace.entry((workload["kind"].to_text(), metadata["name"].to_text())).or_default()
    }
}
