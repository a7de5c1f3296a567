//! Finds out whether a file is a store that this version can use, without writing to it.

use std::io::{ErrorKind, Read};
use std::path::Path;
use std::{fs, io};

use redb::backends::InMemoryBackend;
use redb::{Builder, Database, DatabaseError, ReadableDatabase, StorageBackend, StorageError};

use super::{CACHE_BYTES, RECORDS, commit, explain, get};
use crate::state::database::backend::{StoreError, Transaction};
use crate::state::database::keys;

pub(super) fn create_or_check(path: &Path) -> Result<(), StoreError> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => create(path).map_err(explain),
        Err(error) => Err(StoreError::unavailable(error)),
        Ok(file) if !file.is_file() => Err(StoreError::Unusable("it is not a regular file".into())),
        Ok(file) if file.len() == 0 => set_up(path).map_err(explain),
        Ok(_) => check(path),
    }
}

/// Under another name first, so that a crash leaves no half-made store. Only its owner may read it.
fn create(path: &Path) -> Result<(), redb::Error> {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let file = tempfile::NamedTempFile::new_in(folder)?;
    set_up(file.path())?;
    file.persist_noclobber(path).map_err(io::Error::from)?;
    Ok(fs::File::open(folder)?.sync_all()?)
}

fn set_up(path: &Path) -> Result<(), redb::Error> {
    let database = Database::create(path)?;
    commit(&database, vec![Transaction { guard: None, writes: vec![keys::write_format()] }])?;
    Ok(database.close()?)
}

fn check(path: &Path) -> Result<(), StoreError> {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES).set_check_integrity_on_open(true);
    match builder.open_read_only(path) {
        Ok(database) => check_format(&database),
        Err(error @ (DatabaseError::DatabaseAlreadyOpen | DatabaseError::LockProtocolMismatch)) => {
            Err(explain(error))
        }
        Err(DatabaseError::Storage(StorageError::Io(error)))
            if error.kind() == ErrorKind::PermissionDenied =>
        {
            Err(StoreError::unavailable(error))
        }
        Err(DatabaseError::Storage(StorageError::Io(error))) if error.kind() == ErrorKind::InvalidData => {
            Err(unreadable(error))
        }
        // After a crash it needs recovery, which writes. So that is tried on a copy.
        Err(_) => {
            let copy = copy_to_memory(path).map_err(StoreError::unavailable)?;
            check_format(&builder.create_with_backend(copy).map_err(unreadable)?)
        }
    }
}

fn unreadable(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Unusable(format!("it is corrupt, or not a store that this admitd can read: {cause}"))
}

fn check_format(database: &impl ReadableDatabase) -> Result<(), StoreError> {
    let table = database.begin_read().map_err(explain)?.open_table(RECORDS).map_err(unreadable)?;
    keys::check_format(get(&table, keys::FORMAT).map_err(explain)?.as_ref()).map(drop)
}

fn copy_to_memory(path: &Path) -> Result<InMemoryBackend, Box<dyn std::error::Error>> {
    let mut file = fs::File::open(path)?;
    let copy = InMemoryBackend::new();
    copy.set_len(file.metadata()?.len())?;
    let mut buffer = vec![0; 1 << 20];
    let mut offset = 0;
    while let count @ 1.. = file.read(&mut buffer)? {
        copy.write(offset, buffer.split_at(count).0)?;
        offset += count as u64;
    }
    Ok(copy)
}
