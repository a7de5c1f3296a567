//! The state as the bundle has changed it so far: a layer over the loaded state, which is never written.

use std::collections::HashMap;
use std::sync::Arc;

use super::quota::Charge;
use super::staging::Staging;
use crate::api::ApiType;
use crate::api::quota::{Evaluator, Quota};
use crate::object::{GroupVersionKind, Text, Value};
use crate::state::cluster::Cluster;
use crate::state::files::complete::{add_companions, add_implied, namespace};
use crate::state::kind::{GroupKind, NAMESPACE};
use crate::state::quota::fill_status;
use crate::state::{Change, Compiled, Kind, LiveError, Origin, State, Store, Stored};

/// A workload's kind and name.
type Owner = (Text, Text);

/// What a workload's controllers have done to the quotas in this run. Their Pods are not in the store.
#[derive(Clone, Default)]
pub(super) struct Holding {
    /// The workload as it ran before the run, or null.
    pub(super) running: Value,
    pub(super) charges: Vec<Charge>,
}

pub(super) struct World {
    pub(super) store: Arc<Store>,
    state: Arc<State>,
    cluster: Option<Arc<Cluster>>,
    staging: Staging,
    /// By namespace.
    holdings: HashMap<Text, HashMap<Owner, Holding>>,
    /// Grows with each added object of a kind that plugins read.
    pub(super) revision: usize,
}

impl World {
    /// With `stages`, an added object may stay out of the store until [`Self::reveal`] finds that it matters.
    pub(super) fn new(state: Arc<State>, cluster: Option<Arc<Cluster>>, stages: bool) -> Self {
        let store = Arc::new(Store::over(state.store()));
        let staging = Staging::new(store.clone(), stages);
        Self { store, state, cluster, staging, holdings: HashMap::new(), revision: 0 }
    }

    /// The state before the run.
    pub(super) fn loaded(&self) -> Arc<Store> {
        self.state.store()
    }

    /// Puts all in the store that can matter to a request for this object.
    pub(super) fn reveal(&mut self, object: &Value) {
        self.staging.reveal(object);
    }

    pub(super) fn whole_store(&mut self) -> &Store {
        self.staging.reveal_all();
        &self.store
    }

    /// The whole object of this identity. The store has only parts of a cluster's.
    pub(super) async fn find(
        &self,
        api_type: &ApiType,
        object: &Value,
    ) -> Result<Option<Arc<Stored>>, LiveError> {
        let kind = Kind::of(api_type);
        let stored = self.store.get(&kind.key, object.namespace(), object.name());
        match (stored.filter(|stored| *stored.origin() != Origin::Cluster), &self.cluster) {
            (None, Some(cluster)) => {
                let found = cluster.get_whole(&kind, object.namespace(), object.name()).await?;
                Ok(found.map(|object| Stored::new(object, Origin::Cluster)))
            }
            (stored, _) => Ok(stored),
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

    pub(super) fn has_namespace(&self, name: &str) -> bool {
        self.store.get(&NAMESPACE.key, "", name).is_some()
    }

    pub(super) fn ensure_namespace(&self, name: &str) {
        if !name.is_empty() && !self.has_namespace(name) {
            add_implied(&self.store, namespace(name));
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
        self.staging.add(kind, stored);
        Ok(())
    }

    /// Deletes an object with what it has created, and gives their usage back.
    pub(super) fn delete(&mut self, charge: &Charge) {
        let object = &charge.object;
        self.staging.reveal_all();
        self.take_holding(object);
        charge.undo(&self.store);
        self.store.apply(Change::Delete {
            kind: GroupKind::from(&GroupVersionKind::of(object)),
            namespace: object["metadata"]["namespace"].to_text(),
            name: object["metadata"]["name"].to_text(),
        });
    }

    /// Lets a Pod, or the Pods of a Job, run to their end, after which they use no CPU or memory.
    pub(super) fn finish(&mut self, charge: &mut Charge) {
        let store = self.store.clone();
        let end = |charge: &mut Charge| {
            if charge.resource.is("", "pods") {
                charge.undo(&store);
                charge.object["status"]["phase"] = "Succeeded".into();
                charge.apply(&store);
            }
        };
        if charge.resource.is("batch", "jobs") {
            self.holding(&charge.object).charges.iter_mut().for_each(end);
        } else if charge.resource.is("", "pods") {
            end(charge);
            store.insert(Stored::new(charge.object.clone(), Origin::Implied));
        }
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
        let held = self.holdings.get(quota.namespace()).into_iter().flat_map(HashMap::values);
        let held = held.flat_map(|holding| &holding.charges);
        // Usage never goes below nothing, so what is given back comes last.
        let (taken, given_back): (Vec<_>, Vec<_>) = held.partition(|charge| charge.count > 0);
        for charge in taken.into_iter().chain(given_back) {
            charge.add_to(quota, &self.store);
        }
        quota["status"]["hard"] = quota["spec"]["hard"].clone();
        known.members().for_each(|(name, amount)| quota["status"]["used"][name.as_str()] = amount.clone());
        Ok(())
    }

    /// Notes charges that have been applied.
    pub(super) fn holding(&mut self, workload: &Value) -> &mut Holding {
        let metadata = &workload["metadata"];
        let of_namespace = self.holdings.entry(metadata["namespace"].to_text()).or_default();
        of_namespace.entry((workload["kind"].to_text(), metadata["name"].to_text())).or_default()
    }

    /// Takes a workload's charges off the quotas.
    pub(super) fn take_holding(&mut self, workload: &Value) -> Holding {
        let holding = std::mem::take(self.holding(workload));
        holding.charges.iter().rev().for_each(|charge| charge.undo(&self.store));
        holding
    }
}
