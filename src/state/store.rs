//! The objects that one request can see: tables by kind, laid over an optional base.

use std::any::{Any, TypeId};
use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use arc_swap::ArcSwap;
use dashmap::DashMap;
use foldhash::fast::RandomState;

use super::kind::{CUSTOM_RESOURCE_DEFINITION, GroupKind};
use super::table::{Table, small_map};
use super::{CompiledForRelease, Kind, Stored};
use crate::api::{Catalog, CustomResource, KubernetesVersion, Release};
use crate::object::key::key_hash;
use crate::object::{GroupVersionKind, GroupVersionResource, Text, Value};

/// A value worked out from all objects of some kinds, such as an index. It is rebuilt when one changes.
pub(crate) trait Derived: Send + Sync + 'static {
    const SOURCES: &'static [Kind];

    fn derive(store: &Store) -> Self;
}

/// What a source does to its layer.
pub(crate) enum Change {
    /// Adds or replaces an object, under the kind that it states.
    Put(Arc<Stored>),
    Delete {
        kind: GroupKind,
        namespace: Text,
        name: Text,
    },
    /// Replaces all of the layer's objects of a kind at once, as after a list.
    Replace {
        kind: GroupKind,
        objects: Vec<Arc<Stored>>,
    },
}

/// A derived value, and the revision of its sources that it was made from.
type Memo = Mutex<Option<(u64, Arc<dyn Any + Send + Sync>)>>;

/// The state, as a request sees it. Plugins read it through a [`Reader`](super::Reader).
#[derive(Default)]
pub struct Store {
    /// Shared by all layers, so that an upgrade reaches them at once.
    release: Arc<ArcSwap<&'static Release>>,
    tables: DashMap<GroupKind, Table, RandomState>,
    /// A Bloom filter of their kinds. Most layers lack most kinds, and this tells so without a lock.
    filter: AtomicU64,
    base: Option<Arc<Store>>,
    derived: DashMap<(TypeId, KubernetesVersion), Arc<Memo>, RandomState>,
    /// How many batches of changes have been applied. It is locked during one.
    batches: Mutex<u64>,
    purpose: Purpose,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Purpose {
    #[default]
    General,
    OneCall,
    /// The layer of `--store`.
    Pushed,
}

impl Store {
    pub(crate) fn new(release: &'static Release) -> Self {
        Self::sharing(Arc::new(ArcSwap::from_pointee(release)))
    }

    fn sharing(release: Arc<ArcSwap<&'static Release>>) -> Self {
        Self {
            release,
            tables: DashMap::default(),
            filter: AtomicU64::new(0),
            base: None,
            derived: DashMap::default(),
            batches: Mutex::new(0),
            purpose: Purpose::General,
        }
    }

    /// The release by which requests are judged against these objects.
    pub(crate) fn release(&self) -> &'static Release {
        **self.release.load()
    }

    pub(super) fn set_release(&self, release: &'static Release) {
        self.release.store(Arc::new(release));
    }

    /// An empty layer. What is put in it hides the base's objects of the same identity.
    pub(crate) fn over(base: Arc<Self>) -> Self {
        let empty = Self::sharing(base.release.clone());
        Self { base: Some(base), ..empty }
    }

    /// The same, and cheap to make however many cores there are.
    pub(crate) fn for_one_call(base: Arc<Self>) -> Self {
        Self {
            release: base.release.clone(),
            tables: small_map(),
            filter: AtomicU64::new(0),
            base: Some(base),
            derived: small_map(),
            batches: Mutex::new(0),
            purpose: Purpose::OneCall,
        }
    }

    pub(super) fn pushed_over(base: Arc<Self>) -> Self {
        Self { purpose: Purpose::Pushed, ..Self::over(base) }
    }

    /// Whether `--store` holds objects of a kind. If each tenant has one, an index of them all would be rebuilt
    /// after every Apply, so do without it.
    pub(crate) fn has_pushed(&self, kind: &GroupKind) -> bool {
        let mut pushed = self.layers().filter(|layer| layer.purpose == Purpose::Pushed);
        pushed.any(|layer| layer.own_table(kind).is_some_and(|table| !table.is_empty()))
    }

    pub(super) fn own_table(&self, kind: &GroupKind) -> Option<impl Deref<Target = Table> + use<'_>> {
        if self.filter.load(Ordering::Acquire) & filter_bit(kind) == 0 { None } else { self.tables.get(kind) }
    }

    pub(super) fn layers(&self) -> impl Iterator<Item = &Self> {
        successors(Some(self), |layer| layer.base.as_deref())
    }

    pub(crate) fn get(&self, kind: &GroupKind, namespace: &str, name: &str) -> Option<Arc<Stored>> {
        self.layers().find_map(|layer| layer.get_own(kind, namespace, name))
    }

    /// An object of this layer itself.
    pub(super) fn get_own(&self, kind: &GroupKind, namespace: &str, name: &str) -> Option<Arc<Stored>> {
        self.own_table(kind)?.get(namespace, name)
    }

    /// One namespace's objects, by name.
    pub(crate) fn list(&self, kind: &GroupKind, namespace: &str) -> Vec<Arc<Stored>> {
        self.gather(kind, |table| table.list(namespace), true)
    }

    /// Every object of a kind, by namespace and name.
    pub(crate) fn all(&self, kind: &GroupKind) -> Vec<Arc<Stored>> {
        self.gather(kind, Table::all, false)
    }

    fn gather(
        &self,
        kind: &GroupKind,
        read: impl Fn(&Table) -> Vec<Arc<Stored>>,
        mut sorted: bool,
    ) -> Vec<Arc<Stored>> {
        let mut found = Vec::new();
        for objects in self.layers().filter_map(|layer| Some(read(&*layer.own_table(kind)?))) {
            if found.is_empty() {
                found = objects;
            } else if !objects.is_empty() {
                found.extend(objects);
                sorted = false;
            }
        }
        if !sorted {
            // The sort is stable, so the top layer's object comes first and stays.
            found.sort_by(|a, b| (a.namespace(), a.name()).cmp(&(b.namespace(), b.name())));
            found.dedup_by(|a, b| (a.namespace(), a.name()) == (b.namespace(), b.name()));
        }
        found
    }

    pub(crate) fn has_any(&self, kind: &GroupKind) -> bool {
        self.layers().any(|layer| layer.own_table(kind).is_some_and(|table| !table.is_empty()))
    }

    /// Every kind that has a table.
    pub(crate) fn kinds(&self) -> BTreeSet<GroupKind> {
        self.layers().flat_map(|layer| layer.tables.iter().map(|table| table.key().clone())).collect()
    }

    /// The objects of this layer alone, in no order.
    pub(super) fn own_objects(&self) -> Vec<Arc<Stored>> {
        self.tables.iter().flat_map(|table| table.all()).collect()
    }

    /// This and `apply` are for a layer of one's own, such as a request's. Sources have a [`Writer`](super::Writer).
    pub(crate) fn insert(&self, object: Arc<Stored>) {
        let kind = GroupKind::from(&GroupVersionKind::of(&object));
        let new_table = if self.purpose == Purpose::OneCall { Table::small } else { Table::default };
        self.filter.fetch_or(filter_bit(&kind), Ordering::Release);
        self.tables.entry(kind).or_insert_with(new_table).insert(object);
    }

    pub(crate) fn apply(&self, change: Change) {
        match change {
            Change::Put(object) => self.insert(object),
            Change::Delete { kind, namespace, name } => {
                if let Some(table) = self.tables.get(&kind) {
                    table.remove(&namespace, &name);
                }
            }
            Change::Replace { kind, objects } => {
                let table = Table::default();
                objects.into_iter().for_each(|object| table.insert(object));
                table.touch();
                self.filter.fetch_or(filter_bit(&kind), Ordering::Release);
                self.tables.insert(kind, table);
            }
        }
    }

    pub(super) fn apply_together(&self, changes: Vec<Change>) {
        let mut batches = self.batches.lock().unwrap_or_else(PoisonError::into_inner);
        *batches += 1;
        changes.into_iter().for_each(|change| self.apply(change));
    }

    /// It waits for the batches that are under way.
    fn batches(&self) -> u64 {
        self.layers().map(|layer| *layer.batches.lock().unwrap_or_else(PoisonError::into_inner)).sum()
    }

    fn revision(&self, kinds: &[Kind]) -> u64 {
        (kinds.iter())
            .flat_map(|kind| self.layers().filter_map(|layer| Some(layer.own_table(&kind.key)?.revision())))
            .sum()
    }

    /// Callers that arrive during a rebuild wait for it, so that it is done once.
    pub(crate) fn derived<T: Derived>(&self) -> Arc<T> {
        // A layer that adds nothing to the sources shares its base's value.
        if let Some(base) = &self.base
            && !T::SOURCES.iter().any(|kind| self.own_table(&kind.key).is_some())
        {
            return base.derived();
        }
        let revision = self.revision(T::SOURCES);
        let key = (TypeId::of::<T>(), self.release().version());
        let known = self.derived.get(&key).map(|memo| memo.clone());
        let memo = known.unwrap_or_else(|| self.derived.entry(key).or_default().clone());
        let mut memo = memo.lock().unwrap_or_else(PoisonError::into_inner);
        let current = memo.as_ref().filter(|(made_from, _)| *made_from >= revision);
        if let Some(value) = current.and_then(|(_, value)| value.clone().downcast().ok()) {
            return value;
        }
        loop {
            let batches = self.batches();
            let revision = self.revision(T::SOURCES);
            let value = Arc::new(T::derive(self));
            // Otherwise it may have seen half of a batch.
            if self.batches() == batches || self.revision(T::SOURCES) == revision {
                *memo = Some((revision, value.clone()));
                return value;
            }
        }
    }

    /// The built-in types and those that this state's CRDs define.
    pub(crate) fn catalog(&self) -> Arc<Catalog> {
        self.derived()
    }

    /// False only for a resource that is known to be cluster-scoped.
    pub(crate) fn may_be_namespaced(&self, resource: &GroupVersionResource) -> bool {
        self.catalog().by_resource(resource, "").is_none_or(|api_type| api_type.namespaced)
    }
}

fn filter_bit(kind: &GroupKind) -> u64 {
    1 << (key_hash(&kind.kind) % 64)
}

/// None for a CRD that cannot be read, whose resource then counts as unknown.
pub(super) struct Definition(Option<Arc<CustomResource>>);

impl CompiledForRelease for Definition {
    const KIND: Kind = CUSTOM_RESOURCE_DEFINITION;

    fn compile_for(object: &Value, release: &'static Release, faults: &mut Vec<String>) -> Self {
        Self(CustomResource::compile(object, release).map(Arc::new).map_err(|fault| faults.push(fault)).ok())
    }
}

impl Derived for Catalog {
    const SOURCES: &'static [Kind] = &[CUSTOM_RESOURCE_DEFINITION];

    fn derive(store: &Store) -> Self {
        let definitions = store.all(&CUSTOM_RESOURCE_DEFINITION.key);
        let compiled =
            definitions.iter().map(|definition| definition.compiled_for::<Definition>(store.release()));
        Self::new(store.release(), compiled.filter_map(|definition| definition.0.clone()))
    }
}
