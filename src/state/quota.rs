//! ResourceQuotas in the state, and the status that the quota controller would give a hand-written one.

use std::sync::Arc;

use super::kind::{DEVICE_CLASS, POD, RESOURCE_CLAIM};
use super::{Compiled, Derived, Kind, Origin, Store, Stored};
use crate::api::Release;
use crate::api::quota::{Evaluator, ExtendedResources, Quota, Surroundings, is_measured, is_standard};
use crate::api::resources::{ResourceList, add_to};
use crate::object::{GroupVersionKind, Value, quote};

impl Compiled for Quota {
    const KIND: Kind = Kind::new("", "v1", "ResourceQuota", "resourcequotas");

    fn compile(object: &Value, faults: &mut Vec<String>) -> Self {
        let quota = Self::of(object);
        faults.extend(quota.scopes.iter().filter_map(|scope| Some(format!("spec: {}", scope.fault()?))));
        // An API server refuses these too, and a misspelled limit would hold nothing back.
        let unknown =
            object["spec"]["hard"].members().filter(|(name, _)| !name.contains('/') && !is_standard(name));
        faults.extend(
            unknown.map(|(name, _)| format!("spec.hard: {} is no standard resource for quota", quote(name))),
        );
        quota
    }
}

impl Derived for ExtendedResources {
    const SOURCES: &'static [Kind] = &[DEVICE_CLASS];

    fn derive(store: &Store) -> Self {
        Self::of(store.all(&DEVICE_CLASS.key).iter().map(|class| &***class))
    }
}

impl Surroundings for Store {
    fn release(&self) -> &'static Release {
        Self::release(self)
    }

    fn extended_resources(&self) -> Arc<ExtendedResources> {
        self.derived()
    }

    fn pod(&self, namespace: &str, name: &str) -> Option<Value> {
        self.get(&POD.key, namespace, name).map(|pod| Value::clone(&pod))
    }

    fn device_claims(&self, namespace: &str) -> Vec<Value> {
        self.list(&RESOURCE_CLAIM.key, namespace).iter().map(|claim| Value::clone(claim)).collect()
    }
}

/// Fills in the status of every hand-written quota. It is for when all other objects are in the store.
pub(super) fn fill_statuses(store: &Store) {
    for stored in store.all(&Quota::KIND.key) {
        if matches!(stored.origin(), Origin::File { hand_written: true, .. }) {
            let mut object = Value::clone(&stored);
            fill_status(store, &mut object);
            store.insert(Stored::new(object, stored.origin().clone()));
        }
    }
}

/// Takes a quota's limits from its spec and its usage from the store's objects, except where they are given.
pub(crate) fn fill_status(store: &Store, object: &mut Value) {
    if object["status"]["hard"].is_null() && !object["spec"]["hard"].is_null() {
        object["status"]["hard"] = object["spec"]["hard"].clone();
    }
    let mut quota = Quota::of(object);
    quota.hard.retain(|name, _| is_measured(name, store.release()) && !quota.used.contains_key(name));
    if quota.hard.is_empty() {
        return;
    }
    let usage = usage_in(store, object.namespace(), &quota);
    for name in quota.hard.keys() {
        object["status"]["used"][name.as_str()] = usage.get(name).copied().unwrap_or_default().into();
    }
}

fn usage_in(store: &Store, namespace: &str, quota: &Quota) -> ResourceList {
    let catalog = store.catalog();
    let mut total = ResourceList::new();
    for kind in store.kinds() {
        let objects = store.list(&kind, namespace);
        let api_type = objects.first().and_then(|object| catalog.by_kind(&GroupVersionKind::of(object)));
        let Some(evaluator) = api_type.and_then(|known| Evaluator::new(&known.resource, store)) else {
            continue;
        };
        for object in objects.iter().filter(|object| quota.applies_to(&evaluator, object)) {
            evaluator.usage(object).iter().for_each(|(name, amount)| add_to(&mut total, name, *amount));
        }
    }
    total
}
