//! Turns manifest files into a layer of the store.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::scan::{Found, read_manifests};
use super::{FileError, complete};
use crate::object::manifests::Manifest;
use crate::object::{Catalog, GroupVersionKind, Value};
use crate::state::kind::{CUSTOM_RESOURCE_DEFINITION, GroupKind};
use crate::state::{Origin, State, Store, Stored};

/// Loads each source's files over `base`. A later source replaces an earlier one's objects; within one
/// source, two different objects of the same identity are a mistake.
pub(crate) fn load(state: &State, base: Arc<Store>, sources: &[Vec<Found>]) -> Result<Store, FileError> {
    let mut entries = Vec::new();
    for (source, files) in sources.iter().enumerate() {
        for file in files {
            let path: Arc<Path> = file.path.as_path().into();
            entries
                .extend(read_manifests(&path)?.into_iter().map(|manifest| (source, path.clone(), manifest)));
        }
    }
    // Definitions go first, since they say how to read their objects.
    let (definitions, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|(_, _, manifest)| {
        GroupKind::from(&GroupVersionKind::of(&manifest.object)) == CUSTOM_RESOURCE_DEFINITION.key
    });
    let store = Store::over(base);
    let mut seen = HashMap::new();
    for batch in [definitions, others] {
        let catalog = store.catalog();
        for (source, path, manifest) in batch {
            let line = manifest.line;
            let label = format!("{} {:?}", manifest.object["kind"].text(), manifest.object.name());
            let refuse = |cause| FileError::at(&path, line, format_args!("{}: {cause}", label.trim_start()));
            let stored = settle(&catalog, &path, manifest).map_err(refuse)?;
            let kind = GroupKind::from(&GroupVersionKind::of(&stored));
            let identity = (
                source,
                kind,
                stored["metadata"]["namespace"].to_text(),
                stored["metadata"]["name"].to_text(),
            );
            if let Some(first) = seen.insert(identity, stored.clone()).filter(|first| ***first != **stored) {
                return Err(refuse(format!(
                    "differs from the object of the same name at {}",
                    first.origin()
                )));
            }
            let faults = state.precompile(&stored);
            if !faults.is_empty() {
                return Err(refuse(faults.join("; ")));
            }
            if matches!(stored.origin(), Origin::File { hand_written: true, .. }) {
                complete::add_companions(&store, &stored);
            }
            store.insert(stored);
        }
    }
    crate::state::quota::fill_statuses(&store);
    Ok(store)
}

/// Checks one manifest. A dump, known by its uid, stays as it is; a hand-written object is completed.
fn settle(catalog: &Catalog, path: &Arc<Path>, manifest: Manifest) -> Result<Arc<Stored>, String> {
    let Manifest { object: written, line, .. } = manifest;
    let metadata = &written["metadata"];
    for (field, value) in [
        ("apiVersion", &written["apiVersion"]),
        ("kind", &written["kind"]),
        ("metadata.name", &metadata["name"]),
    ] {
        require_text(field, value)?;
    }
    let hand_written = metadata["uid"].text().is_empty();
    let origin = Origin::File { path: path.clone(), line, hand_written };
    let kind = GroupVersionKind::of(&written);
    let api_type = catalog.by_kind(&kind);
    let mut object = written.clone();
    match api_type {
        Some(api_type) => api_type.normalize(&mut object).map_err(|error| error.to_string())?,
        None => tracing::warn!(at = %origin, %kind, "state: no built-in type or CRD has this kind"),
    }
    if !hand_written {
        return Ok(Stored::new(written, origin));
    }
    if let Some(api_type) = api_type {
        for field in api_type.unknown_fields(&written) {
            tracing::warn!(at = %origin, "state: {field}");
        }
        if !api_type.namespaced {
            object["metadata"].remove("namespace");
        } else if object.namespace().is_empty() {
            object["metadata"]["namespace"] = "default".into();
        }
    }
    complete::as_if_created(api_type, &mut object);
    Ok(Stored::new(object, origin))
}

fn require_text(field: &str, value: &Value) -> Result<(), String> {
    match value {
        Value::String(text) if !text.is_empty() => Ok(()),
        Value::String(_) | Value::Null => Err(format!("{field} is missing")),
        other => Err(format!("{field}: expected a string, found {}", other.type_name())),
    }
}
