//! The part of a kind's objects that plugins read, as dotted paths that pass through lists.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use crate::object::{Text, Value};

/// What is kept of every object.
const IDENTITY: [&str; 5] = ["apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.uid"];

/// What all plugins together have named of one kind. Clones share it, and see what later plugins add.
#[derive(Clone)]
pub(super) struct Fields(Arc<Mutex<Option<BTreeSet<&'static str>>>>);

impl Fields {
    pub(super) fn identity() -> Self {
        Self(Arc::new(Mutex::new(Some(IDENTITY.into()))))
    }

    /// None asks for whole objects.
    pub(super) fn add(&self, more: Option<&[&'static str]>) {
        match (&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), more) {
            (Some(known), Some(more)) => known.extend(more),
            (known, _) => *known = None,
        }
    }

    /// None for whole objects.
    pub(super) fn paths(&self) -> Option<Vec<&'static str>> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_ref()
            .map(|paths| paths.iter().copied().collect())
    }
}

/// The paths within a member, or none if all of it is kept. A label's key may itself have dots.
pub(super) fn below<'a>(paths: &[&'a str], key: &str) -> Option<Vec<&'a str>> {
    let within = |path: &&'a str| path.strip_prefix(key)?.strip_prefix('.');
    (!paths.contains(&key)).then(|| paths.iter().filter_map(within).collect())
}

pub(super) fn keep(value: &Value, paths: &[&str]) -> Value {
    let member = |(key, value): (&Text, &Value)| match below(paths, key) {
        None => Some((key.clone(), value.clone())),
        Some(paths) => (!paths.is_empty()).then(|| (key.clone(), keep(value, &paths))),
    };
    match value {
        Value::List(items) => items.iter().map(|item| keep(item, paths)).collect(),
        Value::Map(map) => object_of(map.iter().filter_map(member).collect()),
        scalar => scalar.clone(),
    }
}

/// By way of a vector, so that the object is allocated at its final size.
pub(super) fn object_of(members: Vec<(Text, Value)>) -> Value {
    Value::Map(members.into_iter().collect())
}
