//! Writes the ledger in rounds. A round takes the waiting requests, reads their records, and commits them together.
//! Each namespace is guarded by its account's revision, so replicas cannot both spend the same room.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, oneshot};

use super::account::{Account, Entry, Usage};
use super::receipt::Receipt;
use super::{Amounts, Charged, Ledger, LedgerError};
use crate::api::quota::Quota;
use crate::object::quote;
use crate::state::Stored;
use crate::state::database::backend::{Guard, Record, StoreError, Transaction, Write};
use crate::state::database::keys;

/// Their records, and their writes, must fit in the 128 operations that etcd allows.
const ROUND: usize = 60;

pub(super) enum Operation {
    Book { usage: Usage, quotas: Vec<Arc<Stored>>, is_binding: bool },
    Undo,
    Adopt(Amounts),
}

type Reply = oneshot::Sender<Result<Charged, LedgerError>>;

pub(super) struct Ticket {
    receipt: Receipt,
    operation: Operation,
    reply: Option<Reply>,
    account_key: String,
    entry_key: String,
}

#[derive(Default)]
pub(super) struct Booked {
    pub(super) change: Amounts,
    pub(super) receipt: Option<Receipt>,
}

impl Ticket {
    pub(super) fn new(receipt: Receipt, operation: Operation, reply: Option<Reply>) -> Self {
        let account_key = keys::account(&receipt.namespace);
        let entry_key = keys::entry(&receipt.namespace, &receipt.resource, &receipt.name);
        Self { receipt, operation, reply, account_key, entry_key }
    }

    /// An undo is worth doing even when nobody waits for it.
    fn is_abandoned(&self) -> bool {
        matches!(self.operation, Operation::Book { .. }) && self.reply.as_ref().is_some_and(Reply::is_closed)
    }

    /// After an error, the account and the entry must be thrown away.
    pub(super) fn apply(&self, account: &mut Account, entry: &mut Entry) -> Result<Booked, LedgerError> {
        match &self.operation {
            // The namespace has been deleted since.
            Operation::Undo | Operation::Adopt(_) if account.used.is_empty() => {}
            Operation::Undo => account.undo(entry, &self.receipt),
            Operation::Adopt(amounts) => account.adopt(entry, amounts),
            Operation::Book { usage, quotas, is_binding } => {
                quotas.iter().for_each(|quota| account.open_limits(quota.name(), &quota.compiled()));
                let used = account.used.clone();
                let effect = account.book(entry, &self.receipt, usage);
                let change = account.used.minus(&used);
                if *is_binding {
                    quotas.iter().try_for_each(|quota| check_room(quota, usage, &change, &used))?;
                }
                return Ok(Booked {
                    change,
                    receipt: effect.map(|effect| Receipt { effect, ..self.receipt.clone() }),
                });
            }
        }
        Ok(Booked::default())
    }
}

fn check_room(quota: &Stored, usage: &Usage, change: &Amounts, used: &Amounts) -> Result<(), LedgerError> {
    let name = quota.name();
    let mut requested = change.of(name);
    requested.retain(|_, amount| amount.sign() > 0);
    // An update may be the first that the ledger hears of an object. Only what it grows in can be refused.
    if let Usage::Update { before, after } = usage {
        let growth = after.minus(before).of(name);
        requested.retain(|limit, _| growth.get(limit).is_some_and(|amount| amount.sign() > 0));
    }
    let excess = quota.compiled::<Quota>().excess(name, &requested, &used.of(name));
    excess.map_or(Ok(()), |excess| Err(LedgerError::Exceeded(excess)))
}

/// One namespace's tickets, with the answers that hold if its transaction succeeds.
type Answers = Vec<(Ticket, Result<Booked, LedgerError>)>;

pub(super) struct Writer {
    ledger: Arc<Ledger>,
    is_failing: bool,
}

impl Writer {
    pub(super) fn new(ledger: Arc<Ledger>) -> Self {
        Self { ledger, is_failing: false }
    }

    pub(super) async fn run(mut self, mut queue: mpsc::Receiver<Ticket>) {
        let mut waiting = Vec::new();
        while !waiting.is_empty() || queue.recv_many(&mut waiting, ROUND).await > 0 {
            let room = ROUND - waiting.len();
            waiting.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(room));
            waiting.retain(|ticket| !ticket.is_abandoned());
            if !waiting.is_empty() {
                waiting = self.round(waiting).await;
            }
        }
    }

    /// Returns the tickets that must be tried again.
    async fn round(&mut self, tickets: Vec<Ticket>) -> Vec<Ticket> {
        let Ledger { backend, metrics, .. } = &*self.ledger;
        let keys: BTreeSet<_> =
            tickets.iter().flat_map(|it| [it.account_key.clone(), it.entry_key.clone()]).collect();
        let records: BTreeMap<_, _> = match backend.read(keys.iter().cloned().collect()).await {
            Ok(found) => {
                keys.into_iter().zip(found).filter_map(|(key, record)| Some((key, record?))).collect()
            }
            Err(error) => return self.fail(tickets, error),
        };
        let mut by_namespace = BTreeMap::<_, Vec<_>>::new();
        tickets.into_iter().for_each(|it| by_namespace.entry(it.account_key.clone()).or_default().push(it));
        let mut transactions = Vec::new();
        let mut awaited = Vec::new();
        for (key, tickets) in by_namespace {
            let (transaction, answers) = settle(key, tickets, &records);
            if transaction.writes.is_empty() {
                self.answer(answers);
            } else {
                transactions.push(transaction);
                awaited.push(answers);
            }
        }
        if transactions.is_empty() {
            return Vec::new();
        }
        let commit = match metrics.time_commit(backend.commit(transactions)).await {
            Ok(commit) => commit,
            Err(error) => return self.fail(awaited.into_iter().flatten().map(|(ticket, _)| ticket), error),
        };
        self.is_failing = false;
        let mut again = Vec::new();
        for (answers, succeeded) in awaited.into_iter().zip(commit.succeeded) {
            if succeeded {
                self.answer(answers);
            } else {
                metrics.conflicts.add(1, &[]);
                again.extend(answers.into_iter().map(|(ticket, _)| ticket));
            }
        }
        again
    }

    fn answer(&self, answers: Answers) {
        for (ticket, outcome) in answers {
            if matches!(ticket.operation, Operation::Undo) {
                self.ledger.metrics.count_charge(if outcome.is_ok() { "undone" } else { "failed" });
            }
            if let Some(reply) = ticket.reply {
                // If the caller has gone, the charge is dropped here, and so undone.
                _ = reply.send(outcome.map(|booked| self.ledger.charged(booked)));
            }
        }
    }

    fn fail(&mut self, tickets: impl IntoIterator<Item = Ticket>, error: StoreError) -> Vec<Ticket> {
        if !std::mem::replace(&mut self.is_failing, true) {
            tracing::error!(%error, "the ledger cannot be written; requests that it counts are refused");
        }
        self.answer(tickets.into_iter().map(|ticket| (ticket, Err(error.clone().into()))).collect());
        Vec::new()
    }
}

/// Applies one namespace's tickets in order.
fn settle(
    account_key: String,
    tickets: Vec<Ticket>,
    records: &BTreeMap<String, Record>,
) -> (Transaction, Answers) {
    let mut changed_account = None;
    let mut changed_entries = BTreeMap::new();
    let mut apply = |ticket: &Ticket| {
        let account: Account = changed_account.clone().map_or_else(|| decode(&account_key, records), Ok)?;
        let entry = changed_entries.get(&ticket.entry_key).cloned();
        let entry: Entry = entry.map_or_else(|| decode(&ticket.entry_key, records), Ok)?;
        let (mut new_account, mut new_entry) = (account.clone(), entry.clone());
        let booked = ticket.apply(&mut new_account, &mut new_entry)?;
        if new_entry != entry || new_account != account {
            changed_account = Some(new_account);
        }
        if new_entry != entry {
            changed_entries.insert(ticket.entry_key.clone(), new_entry);
        }
        Ok(booked)
    };
    let outcomes: Vec<_> = tickets.iter().map(&mut apply).collect();
    let mut writes: Vec<_> = (changed_entries.into_iter())
        .map(|(key, entry)| if entry.is_empty() { Write::Delete { key } } else { put(key, &entry) })
        .collect();
    writes.extend(changed_account.map(|account| put(account_key.clone(), &account)));
    let revision = records.get(&account_key).map_or(0, |record| record.revision);
    let transaction = Transaction { guard: Some(Guard { key: account_key, revision }), writes };
    (transaction, tickets.into_iter().zip(outcomes).collect())
}

pub(super) fn put(key: String, value: &impl serde::Serialize) -> Write {
    Write::Put { key, value: serde_json::to_vec(value).unwrap_or_default() }
}

fn decode<T: Default + DeserializeOwned>(
    key: &str,
    records: &BTreeMap<String, Record>,
) -> Result<T, StoreError> {
    let Some(record) = records.get(key) else { return Ok(T::default()) };
    serde_json::from_slice(&record.value).map_err(|_| {
        StoreError::Unusable(format!("the record {} is corrupt; a recount replaces it", quote(key)))
    })
}
