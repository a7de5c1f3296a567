//! The bookkeeping: what each operation does to a namespace's account and to an object's entry. No I/O is here.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Amounts;
use super::receipt::{Effect, Receipt};
use crate::api::quota::Quota;
use crate::crypto::sha256;

/// So many of an object's writes can be undone. Older ones count as having happened.
const MAX_CLAIMS: usize = 8;
const MAX_RECENT: usize = 128;

/// One namespace. `used` is always `unnamed` plus all of its entries.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::state::database) struct Account {
    pub(in crate::state::database) used: Amounts,
    /// What a quota's status began with, and what objects without a name were charged.
    unnamed: Amounts,
    /// Deletes and receipts that must not take from `unnamed` a second time.
    recent: VecDeque<u64>,
}

/// One object.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    settled: Amounts,
    /// Its last writes. Each can be undone alone, since the API may refuse any of several that race.
    claims: Vec<Claim>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Claim {
    id: u64,
    amounts: Amounts,
    /// A create can only raise the charge: the object may exist already, and be larger.
    replaces: bool,
}

impl Claim {
    fn apply_to(&self, total: &mut Amounts) {
        if self.replaces {
            total.clone_from(&self.amounts);
        } else {
            total.raise_to(&self.amounts);
        }
    }
}

impl Entry {
    pub(super) fn is_empty(&self) -> bool {
        self.settled.is_empty() && self.claims.is_empty()
    }

    fn total(&self) -> Amounts {
        let mut total = self.settled.clone();
        self.claims.iter().for_each(|claim| claim.apply_to(&mut total));
        total
    }

    fn claim(&mut self, id: u64, amounts: &Amounts, replaces: bool) {
        if self.claims.len() >= MAX_CLAIMS {
            self.claims.remove(0).apply_to(&mut self.settled);
        }
        self.claims.push(Claim { id, amounts: amounts.clone(), replaces });
    }
}

/// What a request's object uses.
#[derive(Clone)]
pub(crate) enum Usage {
    Create(Amounts),
    Update {
        before: Amounts,
        after: Amounts,
    },
    /// Empty unless the old object shows that it exists.
    Delete(Amounts),
}

impl Account {
    /// All of it unnamed, until the objects are adopted.
    pub(super) fn recounted(used: Amounts) -> Self {
        Self { unnamed: used.minus(&Amounts::default()), used, recent: VecDeque::new() }
    }

    /// A limit that the ledger has not seen yet starts from the quota's status.
    pub(super) fn open_limits(&mut self, name: &str, quota: &Quota) {
        let known = self.used.of(name);
        let mut opening = quota.used.clone();
        opening.retain(|limit, _| quota.hard.contains_key(limit) && !known.contains_key(limit));
        self.used.add_for(name, &opening);
        opening.retain(|_, amount| amount.sign() > 0);
        self.unnamed.add_for(name, &opening);
    }

    /// Makes a change to `unnamed` or to an entry, and keeps `used` in step.
    fn balanced<T>(&mut self, entry: &mut Entry, change: impl FnOnce(&mut Self, &mut Entry) -> T) -> T {
        let (unnamed, total) = (self.unnamed.clone(), entry.total());
        let outcome = change(self, entry);
        self.used.add(&self.unnamed.minus(&unnamed));
        self.used.add(&entry.total().minus(&total));
        outcome
    }

    /// Returns false if it is remembered already.
    fn remember(&mut self, id: u64) -> bool {
        let is_new = !self.recent.contains(&id);
        if is_new {
            self.recent.truncate(MAX_RECENT - 1);
            self.recent.push_front(id);
        }
        is_new
    }

    /// Books a request, and returns what there is to undo. `receipt` names its object.
    pub(super) fn book(&mut self, entry: &mut Entry, receipt: &Receipt, usage: &Usage) -> Option<Effect> {
        self.balanced(entry, |account, entry| match usage {
            Usage::Create(amounts) if receipt.name.is_empty() => {
                account.unnamed.add(amounts);
                Some(Effect::Unnamed(amounts.clone()))
            }
            Usage::Create(amounts) => {
                entry.claim(receipt.id, amounts, false);
                Some(Effect::Claim)
            }
            Usage::Update { before, after } => {
                if entry.is_empty() {
                    entry.settled = account.unnamed.take(before);
                }
                entry.claim(receipt.id, after, true);
                Some(Effect::Claim)
            }
            Usage::Delete(before) => {
                let exists = !entry.is_empty() || !before.is_empty();
                let may_be_unnamed = exists
                    && !account.unnamed.is_empty()
                    && account.remember(deletion_of(&receipt.resource, &receipt.name));
                let freed = match std::mem::take(entry) {
                    entry if entry.is_empty() && may_be_unnamed => account.unnamed.take(before),
                    entry => entry.total(),
                };
                (!freed.is_empty()).then_some(Effect::Freed(freed))
            }
        })
    }

    pub(super) fn undo(&mut self, entry: &mut Entry, receipt: &Receipt) {
        self.balanced(entry, |account, entry| match &receipt.effect {
            Effect::Claim => entry.claims.retain(|claim| claim.id != receipt.id),
            Effect::Unnamed(amounts) => {
                if account.remember(receipt.id) {
                    account.unnamed.take(amounts);
                }
            }
            Effect::Freed(amounts) => {
                if account.remember(receipt.id) {
                    entry.claim(receipt.id, amounts, false);
                }
            }
        });
    }

    /// Moves an unnamed charge to the entry of its object.
    pub(super) fn adopt(&mut self, entry: &mut Entry, amounts: &Amounts) {
        self.balanced(entry, |account, entry| entry.settled.raise_to(&account.unnamed.take(amounts)));
    }
}

/// The same in every replica and version.
fn deletion_of(resource: &str, name: &str) -> u64 {
    let digest = sha256(format!("{resource}/{name}").as_bytes()).unwrap_or_default();
    u64::from_be_bytes(digest.first_chunk().copied().unwrap_or_default())
}
