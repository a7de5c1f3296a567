//! The bookkeeping, in orders of events that a test of the service cannot bring about at will.

use std::collections::BTreeMap;

use super::account::{Account, Entry, Usage};
use super::*;
use crate::object::{Quantity, document};

fn cpu(amount: i64) -> Amounts {
    let mut amounts = Amounts::default();
    amounts.add_for("plan", &ResourceList::from([("cpu".into(), amount.into())]));
    amounts
}

/// One namespace with a quota of 10 CPUs.
struct Books {
    quota: Arc<Stored>,
    account: Account,
    entries: BTreeMap<Text, Entry>,
    next_id: u64,
}

impl Books {
    fn starting_at(used: i64) -> Self {
        let quota =
            document!({"metadata": {"name": "plan"}, "status": {"hard": {"cpu": 10}, "used": {"cpu": used}}});
        Self {
            quota: Stored::new(quota, Origin::Store),
            account: Account::default(),
            entries: BTreeMap::new(),
            next_id: 0,
        }
    }

    fn apply(&mut self, receipt: Receipt, operation: Operation) -> Result<Option<Receipt>, LedgerError> {
        let name = receipt.name.clone();
        let mut account = self.account.clone();
        let mut entry = self.entries.get(&name).cloned().unwrap_or_default();
        let booked = Ticket::new(receipt, operation, None).apply(&mut account, &mut entry)?;
        self.account = account;
        self.entries.insert(name, entry);
        Ok(booked.receipt)
    }

    fn try_book(&mut self, name: &str, usage: Usage) -> Result<Option<Receipt>, LedgerError> {
        self.next_id += 1;
        let (namespace, resource) = ("shop".into(), "pods".into());
        let receipt =
            Receipt { namespace, resource, name: name.into(), id: self.next_id, effect: Effect::Claim };
        self.apply(receipt, Operation::Book { usage, quotas: vec![self.quota.clone()], is_binding: true })
    }

    fn book(&mut self, name: &str, usage: Usage) -> Option<Receipt> {
        self.try_book(name, usage).unwrap()
    }

    fn undo(&mut self, receipt: &Option<Receipt>) {
        self.apply(receipt.clone().unwrap(), Operation::Undo).unwrap();
    }

    fn used(&self) -> i64 {
        self.account.used.of("plan").get("cpu").map(Quantity::value).unwrap()
    }
}

#[test]
fn of_two_racing_creates_either_may_be_the_one_that_is_refused() {
    for (refused, left) in [(0, 2), (1, 5)] {
        let mut books = Books::starting_at(0);
        let receipts = [5, 2].map(|amount| books.book("a", Usage::Create(cpu(amount))));
        assert_eq!(books.used(), 5);
        books.undo(&receipts[refused]);
        assert_eq!(books.used(), left);
        books.undo(&receipts[1 - refused]);
        assert_eq!(books.used(), 0);
        assert!(books.entries["a"].is_empty());
    }
}

#[test]
fn any_number_of_duplicates_free_nothing() {
    let mut books = Books::starting_at(0);
    books.book("a", Usage::Create(cpu(10)));
    let duplicates: Vec<_> = (0..20).map(|_| books.book("a", Usage::Create(cpu(1)))).collect();
    duplicates.iter().for_each(|receipt| books.undo(receipt));
    assert_eq!(books.used(), 10);
}

#[test]
fn an_update_charges_its_difference_once_and_can_be_undone() {
    let mut books = Books::starting_at(0);
    books.book("a", Usage::Create(cpu(3)));
    let receipts = [(); 2].map(|()| books.book("a", Usage::Update { before: cpu(3), after: cpu(8) }));
    assert_eq!(books.used(), 8);
    let excess = books.try_book("a", Usage::Update { before: cpu(8), after: cpu(11) }).err().unwrap();
    assert_eq!(excess.to_string(), "exceeded quota: plan, requested: cpu=3, used: cpu=8, limited: cpu=10");
    receipts.iter().for_each(|receipt| books.undo(receipt));
    assert_eq!(books.used(), 3);
}

#[test]
fn a_delete_frees_once_and_its_undo_charges_again_even_past_the_limit() {
    let mut books = Books::starting_at(4);
    books.book("a", Usage::Create(cpu(6)));
    let deleted = books.book("a", Usage::Delete(cpu(6)));
    assert!(books.book("a", Usage::Delete(cpu(6))).is_none());
    assert_eq!(books.used(), 4);
    books.book("b", Usage::Create(cpu(6)));
    books.undo(&deleted);
    books.undo(&deleted);
    assert_eq!(books.used(), 16);
}

#[test]
fn unnamed_usage_is_freed_once_and_only_for_an_object_that_exists() {
    let mut books = Books::starting_at(4);
    let receipts = [(); 2].map(|()| books.book("", Usage::Create(cpu(3))));
    assert_eq!(books.used(), 10);
    books.undo(&receipts[0]);
    books.undo(&receipts[0]);
    books.book("unknown", Usage::Delete(Amounts::default()));
    assert_eq!(books.used(), 7);
    books.book("old", Usage::Delete(cpu(2)));
    books.book("old", Usage::Delete(cpu(2)));
    assert_eq!(books.used(), 5);
    books.book("older", Usage::Update { before: cpu(2), after: cpu(1) });
    assert_eq!(books.used(), 4);

    let named = Receipt { name: "chosen".into(), ..receipts[1].clone().unwrap() };
    books.apply(named, Operation::Adopt(cpu(3))).unwrap();
    assert_eq!(books.used(), 4);
    books.book("chosen", Usage::Delete(Amounts::default()));
    assert_eq!(books.used(), 1);
}
