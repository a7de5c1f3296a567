//! The store in one file, with redb.

mod inspect;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use redb::{Database, ReadableDatabase, ReadableTable, TableDefinition};
use tokio_util::sync::CancellationToken;

use super::backend::{Backend, Commit, Record, StoreError, Transaction, Write, blocking};
use super::keys;
use super::mirror::{Changes, Mirror};

/// Each value after the revision that wrote it.
type Versioned = (u64, &'static [u8]);
const RECORDS: TableDefinition<&str, Versioned> = TableDefinition::new("admitd");
/// Every commit writes this key, so its revision is the store's.
const REVISION: &str = "revision";
/// Objects are read once, so the cache is only for the ledger.
const CACHE_BYTES: usize = 32 << 20;

pub(super) struct File(Arc<Mutex<Handle>>);

struct Handle {
    path: PathBuf,
    mirror: Arc<Mirror>,
    /// None after a fault, since redb does nothing more until it is opened again.
    database: Option<Database>,
    /// Of the last commit that the mirror has seen.
    revision: u64,
    is_closed: bool,
}

impl File {
    pub(super) fn new(path: PathBuf, mirror: Arc<Mirror>) -> Self {
        Self(Arc::new(Mutex::new(Handle { path, mirror, database: None, revision: 0, is_closed: false })))
    }

    async fn with_handle<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Handle) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let handle = self.0.clone();
        blocking(move || work(&mut handle.lock().unwrap_or_else(PoisonError::into_inner))).await
    }
}

#[async_trait]
impl Backend for File {
    async fn open(self: Arc<Self>, _stop: CancellationToken) -> Result<(), StoreError> {
        self.with_handle(|handle| {
            inspect::create_or_check(&handle.path)?;
            handle.attempt(|_| Ok(()))
        })
        .await
    }

    async fn read(&self, keys: Vec<String>) -> Result<Vec<Option<Record>>, StoreError> {
        self.with_handle(move |handle| {
            handle.attempt(|database| {
                let table = database.begin_read()?.open_table(RECORDS)?;
                keys.iter().map(|key| get(&table, key)).collect()
            })
        })
        .await
    }

    async fn commit(&self, transactions: Vec<Transaction>) -> Result<Commit, StoreError> {
        self.with_handle(move |handle| {
            let (commit, changes) = handle.attempt(|database| commit(database, transactions))?;
            handle.revision = commit.revision;
            handle.mirror.update(changes)?;
            Ok(commit)
        })
        .await
    }

    /// The next start then needs no recovery.
    async fn close(&self) {
        let close = |handle: &mut Handle| {
            handle.is_closed = true;
            handle.database.take().map_or(Ok(()), Database::close).map_err(StoreError::unavailable)
        };
        if let Err(error) = self.with_handle(close).await {
            tracing::warn!(%error, "the store was not closed cleanly");
        }
    }

    /// No other process writes, so the mirror is never behind.
    async fn last_apply(&self) -> Result<u64, StoreError> {
        self.with_handle(|handle| Ok(handle.mirror.revision())).await
    }
}

impl Handle {
    fn attempt<T>(
        &mut self,
        work: impl FnOnce(&Database) -> Result<T, redb::Error>,
    ) -> Result<T, StoreError> {
        let database = self.database.take().map_or_else(|| self.open(), Ok)?;
        match work(&database) {
            Ok(done) => {
                self.database = Some(database);
                Ok(done)
            }
            Err(error) => {
                tracing::error!(%error, path = %self.path.display(), "the store's file failed");
                drop(database);
                // At once, to keep the file's lock.
                self.database = self.open().ok();
                Err(explain(error))
            }
        }
    }

    /// A commit that reported a fault may have reached the disk all the same. Then the mirror is loaded again.
    fn open(&mut self) -> Result<Database, StoreError> {
        if self.is_closed {
            return Err(StoreError::unavailable("the store is closed"));
        }
        let database = Database::builder().set_cache_size(CACHE_BYTES).open(&self.path).map_err(explain)?;
        let table = database.begin_read().map_err(explain)?.open_table(RECORDS).map_err(explain)?;
        let revision = revision_of(&table, REVISION).map_err(explain)?;
        if revision != self.revision {
            self.mirror.replace(mirrored(&table).map_err(explain)?)?;
            self.revision = revision;
        }
        Ok(database)
    }
}

fn explain(error: impl Into<redb::Error>) -> StoreError {
    match error.into() {
        redb::Error::DatabaseAlreadyOpen | redb::Error::LockProtocolMismatch => {
            StoreError::unavailable("it is locked by another process; replicas need etcd")
        }
        redb::Error::Corrupted(cause) => StoreError::Unusable(format!("it is corrupt: {cause}")),
        error => StoreError::unavailable(error),
    }
}

fn record((revision, value): (u64, &[u8])) -> Record {
    Record { value: value.into(), revision }
}

fn get(
    table: &impl ReadableTable<&'static str, Versioned>,
    key: &str,
) -> Result<Option<Record>, redb::Error> {
    Ok(table.get(key)?.map(|found| record(found.value())))
}

fn revision_of(table: &impl ReadableTable<&'static str, Versioned>, key: &str) -> Result<u64, redb::Error> {
    Ok(table.get(key)?.map_or(0, |found| found.value().0))
}

fn mirrored(table: &impl ReadableTable<&'static str, Versioned>) -> Result<Changes, redb::Error> {
    let mut records = Changes::new();
    for found in table.range(keys::MIRRORED..keys::end_of(keys::MIRRORED).as_str())? {
        let (key, value) = found?;
        records.insert(key.value().into(), Some(record(value.value())));
    }
    Ok(records)
}

/// Also returns what the mirror must be told.
fn commit(database: &Database, transactions: Vec<Transaction>) -> Result<(Commit, Changes), redb::Error> {
    let mut writing = database.begin_write()?;
    // Otherwise recovery would take damage to the last commit for a crash during it, and silently drop it.
    writing.set_two_phase_commit(true);
    let mut table = writing.open_table(RECORDS)?;
    let revision = revision_of(&table, REVISION)? + 1;
    table.insert(REVISION, (revision, &[][..]))?;
    let mut changes = Changes::new();
    let mut note = |key: &str, record| {
        if key.starts_with(keys::MIRRORED) {
            changes.insert(key.into(), record);
        }
    };
    let mut succeeded = Vec::new();
    for Transaction { guard, writes } in transactions {
        let holds = match guard {
            Some(guard) => revision_of(&table, &guard.key)? == guard.revision,
            None => true,
        };
        succeeded.push(holds);
        for write in writes.into_iter().filter(|_| holds) {
            match write {
                Write::Put { key, value } => {
                    table.insert(key.as_str(), (revision, value.as_slice()))?;
                    note(&key, Some(Record { value, revision }));
                }
                Write::Delete { key } => {
                    table.remove(key.as_str())?;
                    note(&key, None);
                }
                Write::DeleteFolder { folder } => {
                    table.retain_in(folder.as_str()..keys::end_of(&folder).as_str(), |key, _| {
                        note(key, None);
                        false
                    })?;
                }
            }
        }
    }
    drop(table);
    writing.commit()?;
    Ok((Commit { revision, succeeded }, changes))
}
