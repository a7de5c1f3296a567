//! The quota ledger of `--charge-quota` with `--store`: what each object has been charged, and the totals.

mod account;
mod amounts;
mod receipt;
mod recount;
#[cfg(test)]
mod tests;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

pub(super) use self::account::Account;
pub(crate) use self::account::Usage;
pub(crate) use self::amounts::Amounts;
pub(crate) use self::receipt::PendingCharge;
use self::receipt::{Effect, Receipt};
use self::writer::{Booked, Operation, Ticket, Writer};
use super::backend::{Backend, StoreError};
use super::keys::{self, MAX_KEY_BYTES};
use super::metrics::Metrics;
use super::mirror::Mirror;
use crate::api::quota::Quota;
use crate::api::resources::ResourceList;
use crate::object::{Text, quote};
use crate::state::{Origin, Stored};

/// How long a request waits, through any number of conflicts. It is kube-apiserver's figure.
const PATIENCE: Duration = Duration::from_secs(10);
const QUEUE: usize = 16_384;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum LedgerError {
    /// With the cause of the denial.
    #[error("{0}")]
    Exceeded(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A request that the quotas of its namespace count.
pub(crate) struct Request {
    pub(crate) namespace: Text,
    /// Such as `orders.shop.example.com`.
    pub(crate) resource: Text,
    /// Empty if the API is yet to choose one.
    pub(crate) name: Text,
    pub(crate) usage: Usage,
    pub(crate) quotas: Vec<Arc<Stored>>,
    /// False for a status update, which reports what has happened and so cannot be refused.
    pub(crate) is_binding: bool,
}

pub(crate) struct Charged {
    pub(crate) change: Amounts,
    pub(crate) pending: Option<PendingCharge>,
}

pub(crate) struct Ledger {
    queue: mpsc::Sender<Ticket>,
    backend: Arc<dyn Backend>,
    mirror: Arc<Mirror>,
    metrics: Metrics,
}

impl Ledger {
    pub(super) fn start(backend: Arc<dyn Backend>, mirror: Arc<Mirror>, metrics: Metrics) -> Arc<Self> {
        let (queue, tickets) = mpsc::channel(QUEUE);
        let ledger = Arc::new(Self { queue, backend, mirror, metrics });
        tokio::spawn(Writer::new(ledger.clone()).run(tickets));
        ledger
    }

    /// A cluster keeps the usage of its own quotas, and a gateway that of those which it sends.
    pub(crate) fn counts(quota: &Stored) -> bool {
        !matches!(quota.origin(), Origin::Cluster | Origin::Context)
    }

    /// Whether a namespace has been charged for such a limit, as this replica last saw it.
    pub(crate) fn has_booked(&self, namespace: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.mirror.usage(namespace).is_some_and(|usage| usage.limits_in_use().any(is_wanted))
    }

    pub(crate) fn has_accounts(&self) -> bool {
        self.mirror.has_accounts()
    }

    /// A quota's usage, as this replica last saw it.
    pub(crate) fn used(&self, quota: &Stored) -> ResourceList {
        let Quota { hard, used, .. } = &*quota.compiled::<Quota>();
        let mut used = used.clone();
        let booked = self.mirror.usage(quota.namespace()).unwrap_or_default().of(quota.name());
        used.extend(booked.into_iter().filter(|(name, _)| hard.contains_key(name)));
        used
    }

    /// Returns `Ok` once the charge is durable.
    pub(crate) async fn charge(&self, request: Request) -> Result<Charged, LedgerError> {
        let Request { namespace, resource, name, usage, quotas, is_binding } = request;
        let receipt = Receipt { namespace, resource, name, id: fastrand::u64(..), effect: Effect::Claim };
        let outcome = self.submit(receipt, Operation::Book { usage, quotas, is_binding }).await;
        self.metrics.count_charge(match &outcome {
            Ok(_) => "stored",
            Err(LedgerError::Exceeded(_)) => "exceeded",
            Err(LedgerError::Store(_)) => "failed",
        });
        outcome
    }

    /// Takes out the effect of one request, and leaves that of any other for the same object.
    pub(crate) async fn undo(&self, receipt: &str) -> Result<(), LedgerError> {
        self.submit(parse(receipt)?, Operation::Undo).await.map(drop)
    }

    fn undo_later(&self, receipt: Receipt) {
        let namespace = receipt.namespace.clone();
        if self.queue.try_send(Ticket::new(receipt, Operation::Undo, None)).is_err() {
            tracing::warn!(namespace = %quote(&namespace), "a charge was not given back, and stays until a recount");
        }
    }

    async fn submit(&self, receipt: Receipt, operation: Operation) -> Result<Charged, LedgerError> {
        // One request must not make the commit too large for the others in it.
        if keys::entry(&receipt.namespace, &receipt.resource, &receipt.name).len() > MAX_KEY_BYTES {
            let cause = format!("the namespace, resource and name are longer than {MAX_KEY_BYTES} bytes");
            return Err(StoreError::Invalid(cause).into());
        }
        let (reply, answer) = oneshot::channel();
        let queued = self.queue.try_send(Ticket::new(receipt, operation, Some(reply)));
        queued.map_err(|_| StoreError::unavailable("too many requests are waiting for the ledger"))?;
        let answer = tokio::time::timeout(PATIENCE, answer).await.ok().and_then(Result::ok);
        answer.ok_or_else(|| StoreError::unavailable("the store did not answer in time"))?
    }

    fn charged(self: &Arc<Self>, Booked { change, receipt }: Booked) -> Charged {
        Charged {
            change,
            pending: receipt.map(|it| PendingCharge { ledger: self.clone(), receipt: Some(it) }),
        }
    }
}

fn parse(receipt: &str) -> Result<Receipt, StoreError> {
    Receipt::parse(receipt).ok_or_else(|| StoreError::Invalid("no decision gave this receipt".into()))
}
