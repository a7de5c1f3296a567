//! The objects of one kind.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::hash::Hash;
use std::ops::Bound;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dashmap::DashMap;
use foldhash::fast::RandomState;

use super::Stored;
use crate::object::Text;

/// Objects by namespace, then by name. Cluster-scoped ones have the empty namespace.
#[derive(Default)]
pub(super) struct Table {
    namespaces: DashMap<Text, BTreeMap<Text, Arc<Stored>>, RandomState>,
    revision: AtomicU64,
}

/// A map that only one call uses needs no more locks than the fewest.
pub(super) fn small_map<K: Eq + Hash, V>() -> DashMap<K, V, RandomState> {
    DashMap::with_hasher_and_shard_amount(RandomState::default(), 2)
}

impl Table {
    pub(super) fn small() -> Self {
        Self { namespaces: small_map(), revision: AtomicU64::default() }
    }

    /// Grows with each write, and is never reused by another table.
    pub(super) fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    pub(super) fn touch(&self) {
        static CLOCK: AtomicU64 = AtomicU64::new(1);
        self.revision.fetch_max(CLOCK.fetch_add(1, Ordering::Relaxed), Ordering::Release);
    }

    pub(super) fn get(&self, namespace: &str, name: &str) -> Option<Arc<Stored>> {
        self.namespaces.get(namespace)?.get(name).cloned()
    }

    pub(super) fn list(&self, namespace: &str) -> Vec<Arc<Stored>> {
        self.namespaces.get(namespace).map(|names| names.values().cloned().collect()).unwrap_or_default()
    }

    /// In no order.
    pub(super) fn all(&self) -> Vec<Arc<Stored>> {
        self.namespaces.iter().flat_map(|names| names.values().cloned().collect::<Vec<_>>()).collect()
    }

    /// The first `limit` wanted objects, in order, from a namespace and name on; perhaps of `only` one namespace.
    pub(super) fn first_from(
        &self,
        (first_namespace, first_name): (&str, &str),
        only: Option<&str>,
        limit: usize,
        is_wanted: impl Fn(&Stored) -> bool,
    ) -> Vec<Arc<Stored>> {
        let mut namespaces: BinaryHeap<Reverse<Text>> = match only {
            Some(namespace) => [Reverse(namespace.into())].into(),
            None => self.namespaces.iter().map(|names| Reverse(names.key().clone())).collect(),
        };
        namespaces.retain(|Reverse(namespace)| namespace.as_str() >= first_namespace);
        let mut found = Vec::new();
        while let Some(Reverse(namespace)) = namespaces.pop().filter(|_| found.len() < limit) {
            let Some(names) = self.namespaces.get(&namespace) else { continue };
            let start = Bound::Included(if namespace == first_namespace { first_name } else { "" });
            let objects = names.range::<str, _>((start, Bound::Unbounded)).map(|(_, object)| object);
            found.extend(objects.filter(|object| is_wanted(object)).take(limit - found.len()).cloned());
        }
        found
    }

    pub(super) fn is_empty(&self) -> bool {
        self.namespaces.is_empty()
    }

    pub(super) fn insert(&self, object: Arc<Stored>) {
        let metadata = &object["metadata"];
        let (namespace, name) = (metadata["namespace"].to_text(), metadata["name"].to_text());
        self.namespaces.entry(namespace).or_default().insert(name, object);
        self.touch();
    }

    pub(super) fn remove(&self, namespace: &str, name: &str) {
        self.namespaces.remove_if_mut(namespace, |_, names| {
            names.remove(name);
            names.is_empty()
        });
        self.touch();
    }
}
