//! Charges quotas in the cluster. A namespace has one writer at a time, which takes all waiting requests in one
//! batch, so that only other replicas and the quota controller can make it conflict.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::{mpsc, oneshot};

use super::demand::{Demand, with_usage};
use crate::api::quota::Quota;
use crate::object::Text;
use crate::state::{Compiled, Live, Stored, WriteError};

/// How long a request waits, through any number of conflicts. It is kube-apiserver's figure.
const PATIENCE: Duration = Duration::from_secs(10);
/// The most requests that wait for one namespace.
const QUEUE: usize = 4096;
/// The pause after a conflict is random up to a bound, which doubles from 2 ms up to this.
const LONGEST_PAUSE_MS: u64 = 128;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(super) enum ChargeError {
    #[error("{0}")]
    Exceeded(String),
    #[error("too many requests are waiting to charge this namespace's quota")]
    Overloaded,
    #[error("resource quota evaluation timed out")]
    TimedOut,
    #[error("failed to charge quota {quota}: {cause}")]
    Failed { quota: Text, cause: String },
}

/// A request that waits for its charge.
struct Ticket {
    demands: Vec<Demand>,
    reply: oneshot::Sender<Result<(), ChargeError>>,
}

impl Ticket {
    fn demand_on(&self, quota: &str) -> Option<&Demand> {
        self.demands.iter().find(|demand| demand.quota.name() == quota)
    }

    fn answer(self, result: Result<(), ChargeError>) {
        // A caller that has gone needs no answer. The quota controller takes back what it was charged.
        let _ = self.reply.send(result);
    }
}

pub(super) struct Ledger {
    cluster: Arc<dyn Live>,
    /// The namespaces that have a writer.
    queues: Mutex<HashMap<Text, mpsc::Sender<Ticket>>>,
}

impl Ledger {
    pub(super) fn new(cluster: Arc<dyn Live>) -> Arc<Self> {
        Arc::new(Self { cluster, queues: Mutex::default() })
    }

    fn queues(&self) -> MutexGuard<'_, HashMap<Text, mpsc::Sender<Ticket>>> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns `Ok` once the cluster has stored every demand.
    pub(super) async fn charge(
        self: &Arc<Self>,
        namespace: &Text,
        demands: Vec<Demand>,
    ) -> Result<(), ChargeError> {
        if demands.is_empty() {
            return Ok(());
        }
        let (reply, answer) = oneshot::channel();
        self.enqueue(namespace, Ticket { demands, reply })?;
        let answer = tokio::time::timeout(PATIENCE, answer).await;
        answer.ok().and_then(Result::ok).unwrap_or(Err(ChargeError::TimedOut))
    }

    fn enqueue(self: &Arc<Self>, namespace: &Text, ticket: Ticket) -> Result<(), ChargeError> {
        let mut queues = self.queues();
        let first = match queues.get(namespace) {
            None => ticket,
            Some(queue) => match queue.try_send(ticket) {
                Ok(()) => return Ok(()),
                Err(TrySendError::Full(_)) => return Err(ChargeError::Overloaded),
                Err(TrySendError::Closed(ticket)) => ticket,
            },
        };
        let (sender, queue) = mpsc::channel(QUEUE);
        queues.insert(namespace.clone(), sender);
        let writer = Writer {
            ledger: self.clone(),
            namespace: namespace.clone(),
            latest: BTreeMap::new(),
            batch: vec![first],
        };
        // A task of its own, so that one caller's cancellation does not strand the others.
        tokio::spawn(writer.run(queue));
        Ok(())
    }
}

struct Writer {
    ledger: Arc<Ledger>,
    namespace: Text,
    /// The newest known state of each quota, by name. After a write it is ahead of the cache.
    latest: BTreeMap<Text, Arc<Stored>>,
    /// The requests that are not yet refused, in order of arrival.
    batch: Vec<Ticket>,
}

fn version(quota: &Stored) -> u64 {
    quota["metadata"]["resourceVersion"].text().parse().unwrap_or_default()
}

impl Writer {
    async fn run(mut self, mut queue: mpsc::Receiver<Ticket>) {
        while !self.batch.is_empty() {
            self.settle_batch().await;
            // Under the lock, no ticket can arrive between the last look and the end of the queue.
            let mut queues = self.ledger.queues();
            self.batch.extend(std::iter::from_fn(|| queue.try_recv().ok()));
            if self.batch.is_empty() {
                queues.remove(&self.namespace);
            }
        }
    }

    async fn settle_batch(&mut self) {
        let mut unwritten = BTreeMap::new();
        for quota in self.batch.iter().flat_map(|ticket| &ticket.demands).map(|demand| &demand.quota) {
            let name = quota["metadata"]["name"].to_text();
            let known = self.latest.entry(name.clone()).or_insert_with(|| quota.clone());
            if version(quota) > version(known) {
                *known = quota.clone();
            }
            unwritten.insert(name, known.clone());
        }
        let mut pause_ms = 2;
        while let Some((name, stored)) =
            unwritten.first_key_value().map(|(name, stored)| (name.clone(), stored.clone()))
        {
            let charged = self.tally(&unwritten);
            unwritten.remove(&name);
            let Some(object) = charged.get(&name).and_then(|quota| with_usage(&stored, quota)) else {
                continue;
            };
            let cause = match self.ledger.cluster.update_status(&Quota::KIND, &object).await {
                Ok(written) => {
                    self.latest.insert(name, written);
                    continue;
                }
                Err(WriteError::Conflict(_) | WriteError::Refused { code: 404, .. }) => {
                    tokio::time::sleep(Duration::from_millis(fastrand::u64(..pause_ms))).await;
                    pause_ms = LONGEST_PAUSE_MS.min(2 * pause_ms);
                    match self.ledger.cluster.get(&Quota::KIND, &self.namespace, &name).await {
                        Ok(fresh) => {
                            // A quota that is gone limits nothing.
                            self.latest.extend(fresh.clone().map(|fresh| (name.clone(), fresh)));
                            unwritten.extend(fresh.map(|fresh| (name, fresh)));
                            continue;
                        }
                        Err(error) => error.to_string(),
                    }
                }
                Err(error) => error.to_string(),
            };
            let failure = ChargeError::Failed { quota: name.clone(), cause };
            let affected = self.batch.extract_if(.., |ticket| ticket.demand_on(&name).is_some());
            affected.for_each(|ticket| ticket.answer(Err(failure.clone())));
        }
        self.batch.drain(..).for_each(|ticket| ticket.answer(Ok(())));
    }

    /// Adds the batch to these quotas. A request that does not fit them all is refused at once and for good.
    fn tally(&mut self, quotas: &BTreeMap<Text, Arc<Stored>>) -> BTreeMap<Text, Quota> {
        let mut quotas: BTreeMap<_, _> =
            quotas.iter().map(|(name, stored)| (name.clone(), Quota::of(stored))).collect();
        for ticket in std::mem::take(&mut self.batch).into_iter().filter(|ticket| !ticket.reply.is_closed()) {
            let excess = quotas.iter().find_map(|(name, quota)| ticket.demand_on(name)?.excess_over(quota));
            if let Some(excess) = excess {
                ticket.answer(Err(ChargeError::Exceeded(excess)));
                continue;
            }
            for (name, quota) in &mut quotas {
                ticket.demand_on(name).into_iter().for_each(|demand| demand.add_to(quota));
            }
            self.batch.push(ticket);
        }
        quotas
    }
}
