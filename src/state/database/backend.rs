//! What the store needs of a database: keys with revisions, and transactions.

use std::fmt::Display;
use std::sync::Arc;

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use super::keys;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum StoreError {
    /// The caller's fault. Nothing was written.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    TooLarge(String),
    /// The store is damaged, or not for this version. Trying again is of no use.
    #[error("{0}")]
    Unusable(String),
    /// A write has happened whole or not at all.
    #[error("{0}")]
    Unavailable(String),
}

impl StoreError {
    pub(super) fn unavailable(cause: impl Display) -> Self {
        Self::Unavailable(cause.to_string())
    }
}

pub(super) struct Record {
    pub(super) value: Vec<u8>,
    /// Of the commit that wrote it; never 0.
    pub(super) revision: u64,
}

pub(super) enum Write {
    Put {
        key: String,
        value: Vec<u8>,
    },
    Delete {
        key: String,
    },
    /// Every key under a folder, whose name ends with a slash.
    DeleteFolder {
        folder: String,
    },
}

/// The revision that a key must still have; 0 if it must be absent.
pub(super) struct Guard {
    pub(super) key: String,
    pub(super) revision: u64,
}

pub(super) struct Transaction {
    pub(super) guard: Option<Guard>,
    pub(super) writes: Vec<Write>,
}

pub(super) struct Commit {
    pub(super) revision: u64,
    /// For each transaction, whether its guard held.
    pub(super) succeeded: Vec<bool>,
}

/// A backend shows the mirror every change under [`keys::MIRRORED`], in order.
#[async_trait]
pub(super) trait Backend: Send + Sync {
    /// Checks the format, or sets up a new store, and fills the mirror.
    async fn open(self: Arc<Self>, stop: CancellationToken) -> Result<(), StoreError>;

    /// The latest records, all as of one moment.
    async fn read(&self, keys: Vec<String>) -> Result<Vec<Option<Record>>, StoreError>;

    /// Makes those transactions durable whose guards hold, at one revision. No key may be written twice.
    async fn commit(&self, transactions: Vec<Transaction>) -> Result<Commit, StoreError>;

    async fn close(&self) {}

    /// The revision of the last Apply, through whichever replica.
    async fn last_apply(&self) -> Result<u64, StoreError> {
        let format = self.read(vec![keys::FORMAT.into()]).await?.pop().flatten();
        keys::check_format(format.as_ref())
    }
}

/// Runs disk or CPU work on a thread. It ends even if its caller has gone.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, StoreError> + Send + 'static,
) -> Result<T, StoreError> {
    tokio::task::spawn_blocking(work).await.map_err(StoreError::unavailable)?
}
