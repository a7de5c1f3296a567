//! The shared handle on the state: the current store, what plugins read of it, and whether it is loaded.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arc_swap::ArcSwap;
use tokio::sync::watch;

use super::fields::Fields;
use super::kind::GroupKind;
use super::store::Definition;
use super::{CompiledForRelease, Kind, Live, Reader, Store, Stored};
use crate::api::Release;
use crate::object::GroupVersionKind;

/// What the enabled plugins need of one kind.
#[derive(Clone)]
pub(super) struct Interest {
    pub(super) kind: Kind,
    pub(super) fields: Fields,
    precompile: Option<Precompile>,
}

/// A plugin's `staticManifestsDir`, and the kinds that it may hold.
#[derive(Clone)]
pub(crate) struct StaticDirectory {
    pub(crate) plugin: &'static str,
    pub(crate) path: PathBuf,
    pub(crate) kinds: Vec<Kind>,
}

type Precompile = fn(&Stored, &'static Release) -> Vec<String>;

/// Sources get their [`Writer`](super::Writer) from this handle, and requests their store.
pub(crate) struct State {
    base: Arc<Store>,
    /// The base, or the last layer that was added over it.
    below_files: ArcSwap<Store>,
    current: ArcSwap<Store>,
    live: Option<Arc<dyn Live>>,
    interests: Mutex<BTreeMap<GroupKind, Interest>>,
    /// By plugin, since each front has its own copy of a plugin.
    static_directories: Mutex<BTreeMap<&'static str, StaticDirectory>>,
    ready: watch::Sender<bool>,
    /// Of the last Apply that requests see. None without `--store`.
    pub(super) revision: watch::Sender<Option<u64>>,
}

impl State {
    /// `base` is what files are laid over: the embedded default, or the cache of `live`.
    pub(crate) fn new(base: Arc<Store>, live: Option<Arc<dyn Live>>) -> Arc<Self> {
        let state = Self {
            below_files: ArcSwap::new(base.clone()),
            current: ArcSwap::new(base.clone()),
            base,
            live,
            interests: Mutex::default(),
            static_directories: Mutex::default(),
            ready: watch::Sender::new(false),
            revision: watch::Sender::new(None),
        };
        // The generation tells a snapshot that has the rules of its CRDs from one that was written without them.
        state.compile_fields_on_load::<Definition>(Some(&["spec", "metadata.generation"]));
        Arc::new(state)
    }

    /// The state of a fresh cluster, with no source behind it.
    pub(crate) fn embedded(release: &'static Release) -> Arc<Self> {
        Self::new(Arc::new(super::embedded::store(release)), None)
    }

    pub(crate) fn release(&self) -> &'static Release {
        self.base.release()
    }

    /// Call it once the state holds what that release's plugins read.
    pub(crate) fn set_release(&self, release: &'static Release) {
        self.base.set_release(release);
    }

    pub(crate) fn base(&self) -> &Arc<Store> {
        &self.base
    }

    pub(super) fn below_files(&self) -> Arc<Store> {
        self.below_files.load_full()
    }

    pub(super) fn add_layer(&self, over: fn(Arc<Store>) -> Store) -> Arc<Store> {
        let layer = Arc::new(over(self.below_files()));
        self.below_files.store(layer.clone());
        self.publish(layer.clone());
        layer
    }

    pub(crate) fn store(&self) -> Arc<Store> {
        self.current.load_full()
    }

    /// Swaps in a whole store. Requests in flight keep the one they have.
    pub(crate) fn publish(&self, store: impl Into<Arc<Store>>) {
        self.current.store(store.into());
    }

    pub(crate) fn live(&self) -> Option<&Arc<dyn Live>> {
        self.live.as_ref()
    }

    /// A reader for these fields of a kind, or with none for whole objects.
    pub(crate) fn reader(&self, kind: Kind, fields: Option<&[&'static str]>) -> Reader {
        let mut interests = self.lock_interests();
        let interest = interests.entry(kind.key.clone()).or_insert_with(|| Interest {
            kind: kind.clone(),
            fields: Fields::identity(),
            precompile: None,
        });
        interest.fields.add(fields);
        Reader { kind, fields: interest.fields.clone(), live: self.live.clone() }
    }

    /// A reader for whole objects that are compiled, and so checked, as they load.
    pub(crate) fn compile_on_load<T: CompiledForRelease>(&self) -> Reader {
        self.compile_fields_on_load::<T>(None)
    }

    fn compile_fields_on_load<T: CompiledForRelease>(&self, fields: Option<&[&'static str]>) -> Reader {
        let reader = self.reader(T::KIND, fields);
        if let Some(interest) = self.lock_interests().get_mut(&T::KIND.key) {
            interest.precompile = Some(Stored::precompile::<T>);
        }
        reader
    }

    pub(super) fn interests(&self) -> Vec<Interest> {
        self.lock_interests().values().cloned().collect()
    }

    pub(crate) fn want_static_manifests(&self, directory: StaticDirectory) {
        self.static_directories
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(directory.plugin, directory);
    }

    pub(crate) fn static_directories(&self) -> Vec<StaticDirectory> {
        self.static_directories.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    /// Whether an enabled plugin has asked for a kind.
    pub(crate) fn is_read(&self, kind: &GroupKind) -> bool {
        self.lock_interests().contains_key(kind)
    }

    /// Compiles an object that is about to enter a store, if its kind asks for that, and returns the faults.
    pub(crate) fn precompile(&self, object: &Stored) -> Vec<String> {
        let kind = GroupKind::from(&GroupVersionKind::of(object));
        let precompile = self.lock_interests().get(&kind).and_then(|interest| interest.precompile);
        precompile.map(|compile| compile(object, self.release())).unwrap_or_default()
    }

    fn lock_interests(&self) -> MutexGuard<'_, BTreeMap<GroupKind, Interest>> {
        self.interests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn revision(&self) -> Option<u64> {
        *self.revision.borrow()
    }

    /// Returns once requests see that revision of the store.
    pub(crate) async fn reached(&self, revision: u64) {
        let _ = self.revision.subscribe().wait_for(|seen| *seen >= Some(revision)).await;
    }

    pub(crate) fn set_ready(&self) {
        self.ready.send_replace(true);
    }

    pub(crate) fn is_ready(&self) -> bool {
        *self.ready.borrow()
    }

    /// Returns once every source has loaded.
    pub(crate) async fn ready(&self) {
        // The wait fails only when the sender is gone, and `self` holds it.
        let _ = self.ready.subscribe().wait_for(|ready| *ready).await;
    }
}
