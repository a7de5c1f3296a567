//! Logs what a reload has added, changed and removed.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::state::stored::{Origin, Stored};

/// The most names in one list.
const NAMED: usize = 20;

/// A removal is a warning, since it may have switched a rule off.
pub(super) fn log_changes(source: &str, before: &[Arc<Stored>], after: &[Arc<Stored>]) {
    let mut gone: BTreeMap<_, _> = written(before).map(|object| (identity(object), object)).collect();
    let mut added = Vec::new();
    let mut changed = Vec::new();
    for object in written(after) {
        match gone.remove(&identity(object)) {
            None => added.push(object),
            Some(old) if **old != **object => changed.push(object),
            Some(_) => {}
        }
    }
    let removed: Vec<_> = gone.into_values().collect();
    match [added, changed, removed].map(names) {
        [added, changed, None] => tracing::info!(source, added, changed, "state reloaded"),
        [added, changed, removed] => tracing::warn!(source, added, changed, removed, "state reloaded"),
    }
}

fn written(objects: &[Arc<Stored>]) -> impl Iterator<Item = &Stored> {
    objects.iter().map(Arc::as_ref).filter(|object| *object.origin() != Origin::Implied)
}

fn identity(object: &Stored) -> [&str; 4] {
    let group = object["apiVersion"].text().split_once('/').unwrap_or_default().0;
    [group, object["kind"].text(), object.namespace(), object.name()]
}

/// Rules come first, since the list may be cut.
fn names(mut objects: Vec<&Stored>) -> Option<String> {
    objects.sort_by_key(|object| (identity(object)[0] != "admissionregistration.k8s.io", identity(object)));
    let name = |object: &&Stored| match identity(object) {
        [_, kind, "", name] => format!("{kind} {name}"),
        [_, kind, namespace, name] => format!("{kind} {namespace}/{name}"),
    };
    let listed = objects.iter().take(NAMED).map(name).collect::<Vec<_>>().join(", ");
    match objects.len() {
        0 => None,
        1..=NAMED => Some(listed),
        count => Some(format!("{listed} and {} more", count - NAMED)),
    }
}
