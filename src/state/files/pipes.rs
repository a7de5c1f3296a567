//! Pipes among the state's files, such as `--state <(helm template)`, which can be read only once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;

use crate::manifest::FileError;
use crate::manifest::scan::read_bytes;

/// What each pipe held. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Pipes(Arc<Mutex<HashMap<PathBuf, Bytes>>>);

impl Pipes {
    /// Reads a file. A pipe may never end, so only the first load `may_wait` for one.
    pub(super) fn read(&self, path: &Path, may_wait: bool) -> Result<Bytes, FileError> {
        if path.metadata().map_err(|error| FileError::new(path, error))?.is_file() {
            return read_bytes(path).map(Bytes::from);
        }
        let mut pipes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match pipes.get(path) {
            Some(content) => Ok(content.clone()),
            None if may_wait => Ok(pipes.entry(path.into()).or_insert(read_bytes(path)?.into()).clone()),
            None => Err(FileError::new(path, "is no longer a regular file")),
        }
    }
}
