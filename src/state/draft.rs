//! Objects that a caller sends, completed and compiled in a layer that nobody else sees.

use std::sync::Arc;

use super::files::complete;
use super::kind::GroupKind;
use super::{Compiled, Origin, State, Store, Stored, quota};
use crate::api::Catalog;
use crate::api::quota::Quota;
use crate::object::{GroupVersionKind, Value};

pub(crate) struct Draft<'a> {
    state: &'a State,
    layer: Store,
    origin: Origin,
}

impl<'a> Draft<'a> {
    pub(crate) fn over(state: &'a State, base: Arc<Store>, origin: Origin) -> Self {
        Self { state, layer: Store::for_one_call(base), origin }
    }

    /// The layer, with those below it.
    pub(crate) fn store(&self) -> &Store {
        &self.layer
    }

    pub(crate) fn into_store(self) -> Store {
        self.layer
    }

    /// A quota counts the other objects, so it must be added after them.
    pub(crate) fn is_quota(object: &Value) -> bool {
        GroupKind::from(&GroupVersionKind::of(object)) == Quota::KIND.key
    }

    /// Adds an object as a hand-written one, whether or not it has a uid.
    pub(crate) fn add(
        &self,
        catalog: &Catalog,
        written: &Value,
        warn: impl FnMut(String),
    ) -> Result<Arc<Stored>, String> {
        complete::require_identity(written)?;
        let mut object = complete::hand_written(catalog, written, warn)?;
        let kind = GroupKind::from(&GroupVersionKind::of(&object));
        let hidden = self.layer.get_own(&kind, object.namespace(), object.name());
        if hidden.is_some_and(|earlier| *earlier.origin() == self.origin) {
            return Err("another object has the same kind, namespace and name".into());
        }
        if kind == Quota::KIND.key {
            quota::fill_status(&self.layer, &mut object);
        }
        let stored = Stored::new(object, self.origin.clone());
        let faults = self.state.precompile(&stored);
        if !faults.is_empty() {
            return Err(faults.join("; "));
        }
        complete::add_companions(&self.layer, &stored);
        self.layer.insert(stored.clone());
        Ok(stored)
    }
}
