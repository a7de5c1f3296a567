//! The one way in which a source changes the state. It knows nothing of files, clusters or databases.

use std::sync::Arc;

use super::handle::State;
use super::store::{Change, Store};
use super::stored::{Origin, Stored};
use crate::object::Value;

/// Writes one layer. A source compiles its objects, decides what a fault means, and applies the changes.
#[derive(Clone)]
pub(crate) struct Writer {
    state: Arc<State>,
    layer: Arc<Store>,
}

impl Writer {
    /// For the lowest layer, which holds the embedded default or a cluster's objects.
    pub(crate) fn of_base(state: &Arc<State>) -> Self {
        Self { state: state.clone(), layer: state.base().clone() }
    }

    /// For a new layer, above those so far and below the files. Requests see each change at once.
    /// Make it before the files load.
    pub(crate) fn of_new_layer(state: &Arc<State>) -> Self {
        Self { state: state.clone(), layer: state.add_layer(Store::over) }
    }

    /// The same for `--store`, whose objects change one tenant at a time.
    pub(super) fn of_pushed_layer(state: &Arc<State>) -> Self {
        Self { state: state.clone(), layer: state.add_layer(Store::pushed_over) }
    }

    /// For a top layer that no request sees until it is published.
    pub(crate) fn of_draft(state: &Arc<State>) -> Self {
        Self { state: state.clone(), layer: Arc::new(Store::over(state.below_files())) }
    }

    /// The layer, with those below it.
    pub(crate) fn store(&self) -> &Arc<Store> {
        &self.layer
    }

    /// The object as it would be stored, and its faults. It shares memory with `like` where they agree.
    pub(crate) fn compile(&self, object: &Value, origin: Origin, like: &Value) -> (Arc<Stored>, Vec<String>) {
        let stored = Stored::new(object.compacted(like), origin);
        let faults = self.state.precompile(&stored);
        (stored, faults)
    }

    pub(crate) fn apply(&self, change: Change) {
        self.layer.apply(change);
    }

    /// No index, such as that of policies and their bindings, is built from only some of these changes.
    pub(crate) fn apply_together(&self, changes: Vec<Change>) {
        self.layer.apply_together(changes);
    }
}
