//! One directory, as a source of its plugin's kinds.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use opentelemetry::metrics::Meter;

use super::metrics::{Metrics, sha256};
use super::rules;
use crate::manifest::scan::{has_manifest_extension, read_bytes, scan};
use crate::manifest::{self, FileError};
use crate::object::{Text, Value};
use crate::state::files::changes::log_changes;
use crate::state::files::poller::{FileSource, Listing};
use crate::state::{Change, Origin, StaticDirectory, Stored, Writer};

pub(crate) struct StaticManifests {
    directory: StaticDirectory,
    writer: Writer,
    metrics: Metrics,
    in_use: Option<Loaded>,
}

pub(crate) struct Loaded {
    objects: Vec<Arc<Stored>>,
    /// Of the files' contents, as kube-apiserver works it out.
    hash: String,
}

impl StaticManifests {
    pub(crate) fn new(directory: StaticDirectory, writer: Writer, meter: &Meter) -> Self {
        Self { metrics: Metrics::new(meter, directory.plugin), directory, writer, in_use: None }
    }

    fn compile(&self, path: &Arc<Path>, manifest: manifest::Manifest) -> Result<Arc<Stored>, FileError> {
        let label = format!("{} {:?}", manifest.object["kind"].text(), manifest.object.name());
        let refuse =
            |cause| FileError::at(path, manifest.line, format_args!("{}: {cause}", label.trim_start()));
        if let Some(warning) = manifest.warnings.first() {
            return Err(FileError::at(path, warning.line, &warning.cause));
        }
        let release = self.writer.store().release();
        let object = rules::accept(&manifest.object, &self.directory.kinds, release).map_err(refuse)?;
        let origin = Origin::StaticManifest { path: path.clone(), line: manifest.line };
        match self.writer.compile(&object, origin, &Value::Null) {
            (stored, faults) if faults.is_empty() => Ok(stored),
            (_, faults) => Err(refuse(faults.join("; "))),
        }
    }
}

impl FileSource for StaticManifests {
    type Loaded = Loaded;

    fn name(&self) -> &'static str {
        self.directory.plugin
    }

    /// The directory's own files, hidden ones too, and not those of its subfolders.
    fn list(&self) -> Result<Listing, FileError> {
        let root = &self.directory.path;
        let paths: std::io::Result<Vec<_>> =
            root.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths = paths.map_err(|error| FileError::new(root, error))?;
        // A broken link stays, to be an error below.
        paths.retain(|path| has_manifest_extension(path) && (path.is_file() || !path.exists()));
        paths.sort();
        paths.iter().map(|path| scan(path)).collect()
    }

    fn load(&self, listing: &Listing, growing: &[&Path]) -> Result<Loaded, FileError> {
        if let Some(path) = growing.first() {
            return Err(FileError::new(path, "is still being written"));
        }
        let mut contents = Vec::new();
        let mut by_name = BTreeMap::<(Text, Text), Arc<Stored>>::new();
        for file in listing.iter().flatten().filter(|file| file.size > 0) {
            let path = Arc::<Path>::from(file.path.as_path());
            let content = read_bytes(&path)?;
            for manifest in
                manifest::read(&content).map_err(|error| FileError::at(&path, error.line, error.cause))?
            {
                let line = manifest.line;
                let object = self.compile(&path, manifest)?;
                let key = (object["kind"].to_text(), object.name().into());
                if let Some(first) = by_name.insert(key, object) {
                    let cause =
                        format!("duplicate name {:?}, first seen at {}", first.name(), first.origin());
                    return Err(FileError::at(&path, line, cause));
                }
            }
            contents.extend(content);
            contents.push(0);
        }
        rules::require_policies(&by_name)?;
        Ok(Loaded { objects: by_name.into_values().collect(), hash: sha256(&contents) })
    }

    fn put_in_use(&mut self, loaded: Loaded) {
        if self.in_use.as_ref().is_some_and(|old| old.hash == loaded.hash) {
            return;
        }
        let changes = self.directory.kinds.iter().map(|kind| {
            let objects = loaded.objects.iter().filter(|object| object["kind"].text() == kind.key.kind);
            Change::Replace { kind: kind.key.clone(), objects: objects.cloned().collect() }
        });
        self.writer.apply_together(changes.collect());
        self.metrics.loaded(&loaded.hash);
        if let Some(old) = &self.in_use {
            log_changes(self.directory.plugin, &old.objects, &loaded.objects);
        }
        self.in_use = Some(loaded);
    }

    fn count_refusal(&self) {
        self.metrics.refused();
    }
}
