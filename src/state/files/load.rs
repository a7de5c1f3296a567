//! Turns manifest files into a layer of the store.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use super::complete;
use crate::api::Catalog;
use crate::manifest::{self, FileError, Manifest};
use crate::object::{GroupVersionKind, Value};
use crate::state::kind::GroupKind;
use crate::state::{Change, Origin, State, Store, Stored, Writer, quota};

/// A later source replaces an earlier one's objects. Within one source, two different objects of the same
/// identity are a mistake.
pub(super) struct Loader {
    writer: Writer,
    /// What is in use during a reload. Sharing with it keeps a reload from doubling the memory.
    previous: Arc<Store>,
    /// The source of each file, by address, since two sources may name one path.
    sources: HashMap<*const Path, (usize, Arc<Path>)>,
    /// The last object of each kind, for the next one to share with.
    latest: HashMap<GroupKind, Value>,
    /// Custom resources wait for the definitions, which say how to read them and may come later.
    waiting: Vec<(Arc<Path>, Manifest)>,
    pub(super) warnings: Vec<Warning>,
}

pub(super) struct Warning {
    pub(super) at: String,
    pub(super) message: String,
}

impl Loader {
    pub(super) fn new(state: &Arc<State>, previous: Arc<Store>) -> Self {
        Self {
            writer: Writer::of_draft(state),
            previous,
            sources: HashMap::new(),
            latest: HashMap::new(),
            waiting: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn read(&mut self, source: usize, path: &Path, content: &[u8]) -> Result<(), FileError> {
        let path = self.open(source, path);
        let mut outcome = Ok(());
        let read = manifest::read_each(content, |manifest| {
            if outcome.is_ok() {
                outcome = self.take(&path, manifest);
            }
        });
        read.map_err(|error| FileError::at(&path, error.line, error.cause)).and(outcome)
    }

    pub(super) fn open(&mut self, source: usize, path: &Path) -> Arc<Path> {
        let path = Arc::<Path>::from(path);
        self.sources.insert(Arc::as_ptr(&path), (source, path.clone()));
        path
    }

    /// Takes one object of a file that has been opened.
    pub(super) fn take(&mut self, path: &Arc<Path>, manifest: Manifest) -> Result<(), FileError> {
        let mut warn =
            |line, message| self.warnings.push(Warning { at: format!("{}:{line}", path.display()), message });
        if let Some(cause) = manifest.why_foreign(path) {
            // A suite among the policies that it tests is no surprise.
            if manifest.object["apiVersion"].text() != manifest::TEST_SUITE_VERSION {
                warn(manifest.line, format!("skipped: {cause}"));
            }
            return Ok(());
        }
        for slip in &manifest.warnings {
            warn(slip.line, slip.cause.clone());
        }
        let built_in = self.writer.store().release().catalog();
        if built_in.by_kind(&GroupVersionKind::of(&manifest.object)).is_some() {
            return self.add(built_in, path, manifest);
        }
        self.waiting.push((path.clone(), manifest));
        Ok(())
    }

    /// A file that is still `growing` loses no object, since the rest of it may bring that back.
    pub(super) fn finish(mut self, growing: &[&Path]) -> Result<(Arc<Store>, Vec<Warning>), FileError> {
        let store = self.writer.store().clone();
        let awaited = if growing.is_empty() { Vec::new() } else { self.previous.own_objects() };
        for object in awaited {
            let kind = GroupKind::from(&GroupVersionKind::of(&object));
            let now = store.get(&kind, object.namespace(), object.name());
            if matches!(object.origin(), Origin::File { path, .. } if growing.contains(&&**path))
                && now.is_none_or(|now| !matches!(now.origin(), Origin::File { .. }))
            {
                self.put(object);
            }
        }
        let catalog = store.catalog();
        for (path, manifest) in std::mem::take(&mut self.waiting) {
            self.add(&catalog, &path, manifest)?;
        }
        quota::fill_statuses(&store);
        Ok((store, self.warnings))
    }

    fn add(&mut self, catalog: &Catalog, path: &Arc<Path>, manifest: Manifest) -> Result<(), FileError> {
        let line = manifest.line;
        let label = format!("{} {:?}", manifest.object["kind"].text(), manifest.object.name());
        let refuse = |cause| FileError::at(path, line, format_args!("{}: {cause}", label.trim_start()));
        let (object, origin) = self.settle(catalog, path, manifest).map_err(refuse)?;
        let kind = GroupKind::from(&GroupVersionKind::of(&object));
        let first = self.writer.store().get(&kind, object.namespace(), object.name());
        if let Some(first) = first.filter(|first| self.is_from_source_of(path, first) && ***first != object) {
            return Err(refuse(format!("differs from the object of the same name at {}", first.origin())));
        }
        let previous = self.previous.get(&kind, object.namespace(), object.name());
        let latest = self.latest.entry(kind).or_default();
        let (stored, faults) =
            self.writer.compile(&object, origin, previous.as_deref().map_or(&*latest, Deref::deref));
        if !faults.is_empty() {
            return Err(refuse(faults.join("; ")));
        }
        *latest = Value::clone(&stored);
        self.put(stored);
        Ok(())
    }

    fn put(&self, object: Arc<Stored>) {
        if matches!(object.origin(), Origin::File { hand_written: true, .. }) {
            complete::add_companions(self.writer.store(), &object);
        }
        self.writer.apply(Change::Put(object));
    }

    fn is_from_source_of(&self, file: &Arc<Path>, object: &Stored) -> bool {
        let source = |path| self.sources.get(&Arc::as_ptr(path)).map(|(source, _)| source);
        matches!(object.origin(), Origin::File { path, .. } if source(path) == source(file))
    }

    /// Checks one manifest. A dump, known by its uid, stays as it is; a hand-written object is completed.
    fn settle(
        &mut self,
        catalog: &Catalog,
        path: &Arc<Path>,
        manifest: Manifest,
    ) -> Result<(Value, Origin), String> {
        let Manifest { object: mut written, line, .. } = manifest;
        // They are often most of a dump, and a cluster's objects come without them too.
        written.member_mut("metadata").and_then(|metadata| metadata.remove("managedFields"));
        complete::require_identity(&written)?;
        let hand_written = written["metadata"]["uid"].text().is_empty();
        let origin = Origin::File { path: path.clone(), line, hand_written };
        let warn = |message| self.warnings.push(Warning { at: origin.to_string(), message });
        if hand_written {
            return Ok((complete::hand_written(catalog, &written, warn)?, origin));
        }
        complete::normalized(catalog, &written, warn)?;
        Ok((written, origin))
    }
}
