//! A fault in a file, with its place.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// What is wrong with a file, and where.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub(crate) struct FileError {
    pub(crate) path: PathBuf,
    pub(crate) line: Option<usize>,
    pub(crate) cause: String,
}

impl FileError {
    pub(crate) fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.into(), line: None, cause: cause.to_string() }
    }

    pub(crate) fn at(path: &Path, line: usize, cause: impl Display) -> Self {
        Self { line: Some(line), ..Self::new(path, cause) }
    }
}
