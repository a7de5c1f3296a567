//! The files of `--state` or `--shadow-state`, as a source of whole stores.

use std::cell::Cell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::changes::log_changes;
use super::load::{Loader, Warning};
use super::pipes::Pipes;
use super::poller::{FileSource, Listing};
use crate::manifest::FileError;
use crate::manifest::scan::scan;
use crate::state::handle::State;
use crate::state::kind::POLICY_FAMILIES;
use crate::state::store::Store;
use crate::state::stored::Origin;
use crate::state::{Kind, Stored, lint};

/// What became of files.
pub(crate) enum Update {
    /// They were loaded as part of the start.
    First(Arc<Store>),
    Reloaded(Arc<Store>),
    Refused,
}

pub(crate) struct StateFiles {
    name: &'static str,
    state: Arc<State>,
    paths: Vec<PathBuf>,
    pipes: Pipes,
    notify: Box<dyn Fn(Update) + Send>,
    has_been_read: Cell<bool>,
    in_use: Option<Loaded>,
}

pub(crate) struct Loaded {
    store: Arc<Store>,
    /// The files that hold more than white space, and the folders that hold files.
    filled: HashSet<PathBuf>,
    /// They wait here, so that a retry of refused files does not repeat them.
    warnings: Vec<Warning>,
}

impl StateFiles {
    pub(crate) fn new(
        name: &'static str,
        state: Arc<State>,
        paths: Vec<PathBuf>,
        pipes: Pipes,
        notify: impl Fn(Update) + Send + 'static,
    ) -> Self {
        Self {
            name,
            state,
            paths,
            pipes,
            notify: Box::new(notify),
            has_been_read: false.into(),
            in_use: None,
        }
    }

    /// `command > file` and `rm folder/*` leave nothing, long before new content comes. Loading that would
    /// drop every policy.
    fn note_empty(&self, path: &Path, warnings: &mut Vec<Warning>) -> Result<(), FileError> {
        if self.in_use.as_ref().is_some_and(|loaded| loaded.filled.contains(path)) {
            let remedy =
                if path.is_dir() { "leave a file with a comment in it" } else { "leave a comment in it" };
            return Err(FileError::new(path, format_args!("now empty; to drop its objects, {remedy}")));
        }
        warnings.push(Warning {
            at: path.display().to_string(),
            message: "this is empty, and adds nothing".into(),
        });
        Ok(())
    }

    /// Kubernetes takes a binding whose policy is missing, or a policy that reads a field which does not exist.
    fn report_slips(&self, store: &Store) {
        let state = &self.state;
        let is_ours = |kind: &Kind, policy: &Stored| {
            state.is_read(&kind.key) && matches!(policy.origin(), Origin::File { .. })
        };
        for (policy, warning) in lint::policy_warnings(store, is_ours) {
            tracing::warn!(at = %policy.origin(), policy = policy.name(), "state: {warning}");
        }
        for (policies, bindings) in POLICY_FAMILIES.iter().filter(|(it, _)| self.state.is_read(&it.key)) {
            for binding in store.all(&bindings.key).iter().filter(|it| *it.origin() != Origin::Cluster) {
                let policy = binding["spec"]["policyName"].text();
                if store.get(&policies.key, "", policy).is_none() {
                    let at = binding.origin();
                    tracing::warn!(%at, binding = binding.name(), policy, "state: a binding has no policy");
                }
            }
        }
    }
}

impl FileSource for StateFiles {
    type Loaded = Loaded;

    fn name(&self) -> &'static str {
        self.name
    }

    fn list(&self) -> Result<Listing, FileError> {
        self.paths.iter().map(|path| scan(path)).collect()
    }

    fn load(&self, listing: &Listing, growing: &[&Path]) -> Result<Loaded, FileError> {
        let previous = self.in_use.as_ref().map_or_else(|| self.state.store(), |loaded| loaded.store.clone());
        let mut loader = Loader::new(&self.state, previous);
        let mut filled = HashSet::new();
        let is_first = !self.has_been_read.replace(true);
        for (source, (root, files)) in self.paths.iter().zip(listing).enumerate() {
            if files.is_empty() {
                self.note_empty(root, &mut loader.warnings)?;
            } else if root.is_dir() {
                filled.insert(root.clone());
            }
            for file in files {
                let content = self.pipes.read(&file.path, is_first)?;
                // Neither a byte-order mark nor `---` is content.
                if content.iter().any(|byte| byte.is_ascii_graphic() && *byte != b'-') {
                    filled.insert(file.path.clone());
                } else {
                    self.note_empty(&file.path, &mut loader.warnings)?;
                }
                loader.read(source, &file.path, &content)?;
            }
        }
        let (store, warnings) = loader.finish(growing)?;
        Ok(Loaded { store, filled, warnings })
    }

    fn put_in_use(&mut self, mut loaded: Loaded) {
        for Warning { at, message } in std::mem::take(&mut loaded.warnings) {
            tracing::warn!(%at, "state: {message}");
        }
        self.report_slips(&loaded.store);
        let store = loaded.store.clone();
        // With a cluster, the start reads the files twice.
        match self.in_use.replace(loaded).filter(|_| self.state.is_ready()) {
            None => (self.notify)(Update::First(store)),
            Some(old) => {
                (self.notify)(Update::Reloaded(store.clone()));
                log_changes(self.name, &old.store.own_objects(), &store.own_objects());
            }
        }
    }

    fn count_refusal(&self) {
        (self.notify)(Update::Refused);
    }
}
