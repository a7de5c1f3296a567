//! Turns manifest files into a layer of the store.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use super::complete;
use crate::api::Catalog;
use crate::manifest::scan::{Found, read_bytes};
use crate::manifest::{self, FileError, Manifest};
use crate::object::{GroupVersionKind, Value};
use crate::state::kind::{GroupKind, POLICY_FAMILIES};
use crate::state::{Origin, State, Store, Stored};

/// Loads each source's files over `base`. A later source replaces an earlier one's objects; within one
/// source, two different objects of the same identity are a mistake.
pub(crate) fn load(state: &State, base: Arc<Store>, sources: &[Vec<Found>]) -> Result<Store, FileError> {
    let mut loader = Loader {
        state,
        store: Store::over(base),
        previous: state.store(),
        sources: HashMap::new(),
        latest: HashMap::new(),
    };
    let files: Vec<(usize, Arc<Path>)> = (sources.iter().enumerate())
        .flat_map(|(source, files)| files.iter().map(move |file| (source, file.path.as_path().into())))
        .collect();
    loader.sources.extend(files.iter().map(|(source, path)| (Arc::as_ptr(path), *source)));

    // Other kinds wait for the definitions, which say how to read them and may come later.
    let built_in = loader.store.release().catalog();
    let mut waiting = Vec::new();
    for (_, path) in &files {
        let mut outcome = Ok(());
        let read = manifest::read_each(&read_bytes(path)?, |manifest| {
            if built_in.by_kind(&GroupVersionKind::of(&manifest.object)).is_none() {
                waiting.push((path, manifest));
            } else if outcome.is_ok() {
                outcome = loader.add(built_in, path, manifest);
            }
        });
        read.map_err(|error| FileError::at(path, error.line, error.cause)).and(outcome)?;
    }
    let catalog = loader.store.catalog();
    waiting.into_iter().try_for_each(|(path, manifest)| loader.add(&catalog, path, manifest))?;
    crate::state::quota::fill_statuses(&loader.store);
    report_idle_bindings(state, &loader.store);
    Ok(loader.store)
}

/// Kubernetes takes a binding whose policy is missing, but it is most likely a slip, and enforces nothing.
fn report_idle_bindings(state: &State, store: &Store) {
    for (policies, bindings) in POLICY_FAMILIES.iter().filter(|(policies, _)| state.is_read(&policies.key)) {
        for binding in store.all(&bindings.key).iter().filter(|it| *it.origin() != Origin::Cluster) {
            let policy = binding["spec"]["policyName"].text();
            if store.get(&policies.key, "", policy).is_none() {
                let (at, binding) = (binding.origin(), binding.name());
                tracing::warn!(%at, binding, policy, "state: a binding has no policy");
            }
        }
    }
}

struct Loader<'a> {
    state: &'a State,
    store: Store,
    /// What is in use during a reload. Sharing with it keeps a reload from doubling the memory.
    previous: Arc<Store>,
    /// The source of each file, by address, since two sources may name one path.
    sources: HashMap<*const Path, usize>,
    /// The last object of each kind, for the next one to share with.
    latest: HashMap<GroupKind, Value>,
}

impl Loader<'_> {
    fn add(&mut self, catalog: &Catalog, path: &Arc<Path>, manifest: Manifest) -> Result<(), FileError> {
        let line = manifest.line;
        let label = format!("{} {:?}", manifest.object["kind"].text(), manifest.object.name());
        let refuse = |cause| FileError::at(path, line, format_args!("{}: {cause}", label.trim_start()));
        let (object, origin) = settle(catalog, path, manifest).map_err(refuse)?;
        let kind = GroupKind::from(&GroupVersionKind::of(&object));
        let first = self.store.get(&kind, object.namespace(), object.name());
        if let Some(first) = first.filter(|first| self.is_from_source_of(path, first) && ***first != object) {
            return Err(refuse(format!("differs from the object of the same name at {}", first.origin())));
        }
        let previous = self.previous.get(&kind, object.namespace(), object.name());
        let latest = self.latest.entry(kind).or_default();
        *latest = object.compacted(previous.as_deref().map_or(&*latest, Deref::deref));
        let stored = Stored::new(latest.clone(), origin);
        let faults = self.state.precompile(&stored);
        if !faults.is_empty() {
            return Err(refuse(faults.join("; ")));
        }
        if matches!(stored.origin(), Origin::File { hand_written: true, .. }) {
            complete::add_companions(&self.store, &stored);
        }
        self.store.insert(stored);
        Ok(())
    }

    fn is_from_source_of(&self, file: &Arc<Path>, object: &Stored) -> bool {
        let source = |path| self.sources.get(&Arc::as_ptr(path));
        matches!(object.origin(), Origin::File { path, .. } if source(path) == source(file))
    }
}

/// Checks one manifest. A dump, known by its uid, stays as it is; a hand-written object is completed.
fn settle(catalog: &Catalog, path: &Arc<Path>, manifest: Manifest) -> Result<(Value, Origin), String> {
    let Manifest { object: mut written, line, .. } = manifest;
    // They are often most of a dump, and a cluster's objects come without them too.
    written.member_mut("metadata").and_then(|metadata| metadata.remove("managedFields"));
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
        return Ok((written, origin));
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
    Ok((object, origin))
}

fn require_text(field: &str, value: &Value) -> Result<(), String> {
    match value {
        Value::String(text) if !text.is_empty() => Ok(()),
        Value::String(_) | Value::Null => Err(format!("{field} is missing")),
        other => Err(format!("{field}: expected a string, found {}", other.type_name())),
    }
}
