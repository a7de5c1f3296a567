//! Finds the manifest files under a path, and reads them.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::FileError;

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
const MAX_FILE_BYTES: u64 = 1 << 30;

/// A file, with enough of its metadata to tell that it has changed or been swapped for another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Found {
    pub(crate) path: PathBuf,
    pub(crate) size: u64,
    version: [i128; 5],
}

impl Found {
    fn new(path: PathBuf, file: &Metadata) -> Self {
        let version = [
            file.ino().into(),
            file.mtime().into(),
            file.mtime_nsec().into(),
            file.ctime().into(),
            file.ctime_nsec().into(),
        ];
        // A pipe's times move as it is read, and it cannot be read twice.
        Self { path, size: file.len(), version: if file.is_file() { version } else { [0; 5] } }
    }
}

/// The file itself, or a folder's YAML and JSON files at any depth, in name order. Links are followed.
/// Hidden entries are left out, and with them the copies inside a mounted ConfigMap. So is a pipe or device in
/// a folder, since reading it may never end.
pub(crate) fn scan(root: &Path) -> Result<Vec<Found>, FileError> {
    let mut found = Vec::new();
    // Several links may lead to one folder.
    let mut folders = HashSet::new();
    let is_shown = |it: &DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
    let mut walk =
        WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown);
    while let Some(entry) = walk.next() {
        let (entry, metadata) = match entry.and_then(|entry| Ok((entry.metadata()?, entry))) {
            Ok((metadata, entry)) => (entry, metadata),
            Err(error) => match loss(&error) {
                Some(error) => return Err(error),
                None => continue,
            },
        };
        if metadata.is_dir() {
            if !folders.insert((metadata.dev(), metadata.ino())) {
                walk.skip_current_dir();
            }
        } else if entry.depth() == 0 || metadata.is_file() && has_manifest_extension(entry.path()) {
            found.push(Found::new(entry.into_path(), &metadata));
        }
    }
    Ok(found)
}

/// The error, if it may hide a manifest. A link to a folder above does not, nor a broken one to another file.
fn loss(error: &walkdir::Error) -> Option<FileError> {
    let cause = error.io_error()?;
    let path = error.path().unwrap_or(Path::new("a linked folder"));
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_broken_link = error.path().is_some() && !path.is_dir() && !has_manifest_extension(path);
    if error.depth() > 0 && (is_hidden || is_broken_link) { None } else { Some(FileError::new(path, cause)) }
}

pub(crate) fn has_manifest_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    read_bounded(path, fs::File::open(path).map_err(|error| FileError::new(path, error))?)
}

/// `path` names the source in errors.
pub(crate) fn read_bounded(path: &Path, source: impl Read) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| FileError::new(path, error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(FileError::new(path, "larger than 1 GiB"));
    }
    Ok(bytes)
}
