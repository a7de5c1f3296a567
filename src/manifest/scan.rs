//! Finds the manifest files under a path, and reads them.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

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
/// Hidden entries are left out, and with them the copies inside a mounted ConfigMap.
pub(crate) fn scan(root: &Path) -> Result<Vec<Found>, FileError> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![root.to_owned()]);
    while let Some(path) = pending.pop() {
        let wanted = path == root || has_manifest_extension(&path);
        let metadata = match fs::metadata(&path) {
            Ok(metadata) => metadata,
            Err(error) if wanted => return Err(FileError::new(&path, error)),
            Err(_) => continue,
        };
        if !metadata.is_dir() {
            found.extend(wanted.then(|| Found::new(path, &metadata)));
        } else if seen.insert((metadata.dev(), metadata.ino())) {
            let entries = fs::read_dir(&path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            let mut entries = entries.map_err(|error| FileError::new(&path, error))?;
            entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            entries.sort_by_key(fs::DirEntry::file_name);
            pending.extend(entries.iter().rev().map(fs::DirEntry::path));
        }
    }
    Ok(found)
}

fn has_manifest_extension(path: &Path) -> bool {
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
