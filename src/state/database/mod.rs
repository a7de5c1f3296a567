//! `--store`: state that is pushed to admitd and kept in a file or in etcd, and the quota ledger beside it.

mod backend;
mod batch;
mod etcd;
mod file;
mod keys;
mod ledger;
mod metrics;
mod mirror;
mod options;

use std::sync::Arc;
use std::time::Duration;

use opentelemetry::metrics::Meter;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

pub(crate) use self::backend::StoreError;
use self::backend::{Backend, Transaction, blocking};
pub(crate) use self::batch::Batch;
pub(crate) use self::ledger::{Amounts, Charged, Ledger, LedgerError, PendingCharge, Request, Usage};
use self::metrics::Metrics;
use self::mirror::Mirror;
use self::options::Location;
pub(crate) use self::options::StoreOptions;
use super::State;

/// How long an Apply waits for this replica to see the Applies before it, and then itself.
const CATCH_UP: Duration = Duration::from_secs(5);
/// So many batches are checked at once, each on a thread.
const CHECKERS: usize = 4;

pub(crate) struct Database {
    state: Arc<State>,
    backend: Arc<dyn Backend>,
    mirror: Arc<Mirror>,
    metrics: Metrics,
    checkers: Arc<Semaphore>,
    pub(crate) ledger: Arc<Ledger>,
}

pub(crate) struct Applied {
    pub(crate) revision: u64,
    pub(crate) warnings: Vec<String>,
}

impl Database {
    /// Adds its layer to the state, and touches neither file nor network. None without `--store`.
    pub(crate) fn new(
        options: &StoreOptions,
        state: &Arc<State>,
        meter: &Meter,
    ) -> Result<Option<Arc<Self>>, String> {
        let Some(location) = options.location()? else { return Ok(None) };
        let metrics = Metrics::new(meter);
        let mirror = Arc::new(Mirror::new(state, metrics.clone()));
        Metrics::observe(meter, &mirror);
        let backend: Arc<dyn Backend> = match location {
            Location::File(path) => Arc::new(file::File::new(path, mirror.clone())),
            Location::Etcd(cluster) => Arc::new(etcd::Etcd::new(cluster, mirror.clone())),
        };
        let ledger = Ledger::start(backend.clone(), mirror.clone(), metrics.clone());
        let checkers = Arc::new(Semaphore::new(CHECKERS));
        Ok(Some(Arc::new(Self { state: state.clone(), backend, mirror, metrics, checkers, ledger })))
    }

    /// Loads the objects, and follows them until `stop`. Call it once the plugins have said what they compile.
    pub(crate) async fn open(&self, stop: CancellationToken) -> Result<(), StoreError> {
        self.backend.clone().open(stop).await
    }

    pub(crate) async fn close(&self) {
        self.backend.close().await;
    }

    /// Runs `read` between two Applies.
    pub(crate) fn between_applies<T>(&self, read: impl FnOnce() -> T) -> T {
        self.mirror.between_changes(read)
    }

    /// Checks a batch, and stores all of it or none.
    pub(crate) async fn apply(&self, batch: Batch, dry_run: bool) -> Result<Applied, StoreError> {
        let outcome = self.check_and_store(batch, dry_run).await;
        if !dry_run {
            self.metrics.count_apply(outcome.as_ref().err());
        }
        outcome
    }

    async fn check_and_store(&self, batch: Batch, dry_run: bool) -> Result<Applied, StoreError> {
        let mut revision = self.catch_up().await?;
        let turn = self.checkers.clone().acquire_owned().await.map_err(StoreError::unavailable)?;
        let state = self.state.clone();
        let mirror = self.mirror.clone();
        let checked = blocking(move || {
            let _turn = turn;
            batch.check(&state, mirror.layer())
        });
        let (mut writes, warnings) = checked.await?;
        if !dry_run && !writes.is_empty() {
            writes.push(keys::write_format());
            let commit = self.backend.commit(vec![Transaction { guard: None, writes }]);
            revision = self.metrics.time_commit(commit).await?.revision;
            // The batch is durable whether or not it shows here in time.
            _ = timeout(CATCH_UP, self.state.reached(revision)).await;
        }
        Ok(Applied { revision, warnings })
    }

    /// Waits for what other replicas have applied, such as the CRD of an object that is about to be checked.
    pub(crate) async fn catch_up(&self) -> Result<u64, StoreError> {
        let revision = self.backend.last_apply().await?;
        let seen = timeout(CATCH_UP, self.state.reached(revision)).await;
        seen.map(|()| revision).map_err(|_| StoreError::unavailable("this replica is behind the store"))
    }
}
