//! The store's copy in memory, which requests read. A change costs the same however much else is stored.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use dashmap::DashMap;

use super::backend::{Record, StoreError};
use super::keys::{self, Identity};
use super::ledger::{Account, Amounts};
use super::metrics::Metrics;
use crate::object::{Text, Value, visible};
use crate::state::files::complete::add_companions;
use crate::state::kind::{GroupKind, NAMESPACE, POLICIES, SERVICE_ACCOUNT};
use crate::state::{Change, Origin, State, Store, Stored, Writer};

/// The last record of each key that has changed; none for one that is deleted.
pub(super) type Changes = BTreeMap<String, Option<Record>>;
type ObjectChange = (Identity, Option<Arc<Stored>>);

pub(super) struct Mirror {
    state: Arc<State>,
    writer: Writer,
    metrics: Metrics,
    /// The last object of each kind, for the next one to share memory with. It is locked during a change.
    latest: Mutex<HashMap<GroupKind, Value>>,
    /// By namespace.
    usage: DashMap<Text, Amounts>,
    objects: AtomicUsize,
    stale_since: ArcSwapOption<Instant>,
}

impl Mirror {
    pub(super) fn new(state: &Arc<State>, metrics: Metrics) -> Self {
        state.revision.send_replace(Some(0));
        Self {
            state: state.clone(),
            writer: Writer::of_pushed_layer(state),
            metrics,
            latest: Mutex::default(),
            usage: DashMap::new(),
            objects: AtomicUsize::new(0),
            stale_since: ArcSwapOption::empty(),
        }
    }

    pub(super) fn state(&self) -> &State {
        &self.state
    }

    pub(super) fn layer(&self) -> &Store {
        self.writer.store()
    }

    pub(super) fn revision(&self) -> u64 {
        self.state.revision().unwrap_or_default()
    }

    pub(super) fn object_count(&self) -> usize {
        self.objects.load(Ordering::Relaxed)
    }

    /// None if the ledger has nothing of that namespace.
    pub(super) fn usage(&self, namespace: &str) -> Option<Amounts> {
        self.usage.get(namespace).map(|usage| usage.clone())
    }

    pub(super) fn has_accounts(&self) -> bool {
        !self.usage.is_empty()
    }

    pub(super) fn staleness(&self) -> Duration {
        self.stale_since.load().as_deref().map(Instant::elapsed).unwrap_or_default()
    }

    /// Returns whether it was stale before.
    pub(super) fn set_stale_since(&self, since: Option<Instant>) -> bool {
        self.stale_since.swap(since.map(Arc::new)).is_some()
    }

    pub(super) fn between_changes<T>(&self, read: impl FnOnce() -> T) -> T {
        let _unchanging = self.lock();
        read()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<GroupKind, Value>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes everything that the store holds, and drops what it does not.
    pub(super) fn replace(&self, mut records: Changes) -> Result<(), StoreError> {
        keys::check_format(records.get(keys::FORMAT).and_then(Option::as_ref))?;
        let objects = self.layer().own_objects().into_iter().filter(|it| *it.origin() == Origin::Store);
        let accounts = self.usage.iter().map(|account| keys::account(account.key()));
        for key in objects.map(|object| Identity::of(&object).key()).chain(accounts) {
            records.entry(key).or_insert(None);
        }
        self.metrics.loads.add(1, &[]);
        self.update(records)
    }

    /// Takes the changes of whole commits.
    pub(super) fn update(&self, mut changes: Changes) -> Result<(), StoreError> {
        let format = changes.remove(keys::FORMAT);
        let revision = format.map(|record| keys::check_format(record.as_ref())).transpose()?;
        let mut latest = self.lock();
        let mut objects = Vec::new();
        for (key, record) in changes {
            if let Some(namespace) = keys::account_of(&key) {
                self.update_account(namespace, record);
            } else if let Some(identity) = Identity::from_key(&key) {
                match record.map(|record| self.compile(&identity, &record, &mut latest)).transpose() {
                    Ok(object) => objects.push((identity, object)),
                    // At the start there is no earlier version to go on with, and it may have been a policy.
                    Err(cause) if self.revision() == 0 => {
                        return Err(StoreError::Unusable(format!("it is corrupt: {key}: {cause}")));
                    }
                    Err(cause) => self.report_fault(&key, &cause),
                }
            }
        }
        self.update_objects(objects);
        if revision.is_some() {
            self.state.revision.send_replace(revision);
        }
        Ok(())
    }

    fn update_account(&self, namespace: Text, record: Option<Record>) {
        match record.map(|record| serde_json::from_slice::<Account>(&record.value)) {
            None => drop(self.usage.remove(&namespace)),
            Some(Ok(account)) => drop(self.usage.insert(namespace, account.used)),
            Some(Err(cause)) => self.report_fault(&keys::account(&namespace), &cause.to_string()),
        }
    }

    /// A policy that another version of admitd took may not compile here. It then follows its `failurePolicy`.
    fn compile(
        &self,
        identity: &Identity,
        record: &Record,
        latest: &mut HashMap<GroupKind, Value>,
    ) -> Result<Arc<Stored>, String> {
        let object = str::from_utf8(&record.value).ok().and_then(|json| Value::parse(json).ok());
        let object = object.filter(|object| Identity::of(object) == *identity);
        let object = object.ok_or("the value is not that object's JSON")?;
        let like = latest.entry(identity.kind.clone()).or_default();
        let (stored, faults) = self.writer.compile(&object, Origin::Store, like);
        *like = Value::clone(&stored);
        if !faults.is_empty() {
            self.report_fault(&identity.key(), &faults.join("; "));
        }
        Ok(stored)
    }

    fn report_fault(&self, key: &str, cause: &str) {
        self.metrics.faulty_objects.add(1, &[]);
        tracing::error!(key = %visible(key), cause = %visible(cause), "the store has a faulty record");
    }

    fn update_objects(&self, mut objects: Vec<ObjectChange>) {
        if objects.is_empty() {
            return;
        }
        objects.sort_by_key(rank);
        let layer = self.layer();
        let mut changes = Vec::new();
        let mut without_account = Vec::new();
        for (Identity { kind, namespace, name }, object) in objects {
            let before = layer.get_own(&kind, &namespace, &name).filter(|it| *it.origin() == Origin::Store);
            match (object, before) {
                (Some(object), before) => {
                    self.objects.fetch_add(usize::from(before.is_none()), Ordering::Relaxed);
                    add_companions(layer, &object);
                    changes.push(Change::Put(object));
                }
                (None, None) => {}
                (None, Some(_)) => {
                    self.objects.fetch_sub(1, Ordering::Relaxed);
                    let companion = (kind == NAMESPACE.key).then(|| self.drop_companion(&name)).flatten();
                    if kind == SERVICE_ACCOUNT.key {
                        without_account.push(namespace.clone());
                    }
                    changes.push(Change::Delete { kind, namespace, name });
                    changes.extend(companion);
                }
            }
        }
        self.writer.apply_together(changes);
        for namespace in without_account.iter().filter_map(|name| layer.get_own(&NAMESPACE.key, "", name)) {
            add_companions(layer, &namespace);
        }
    }

    fn drop_companion(&self, namespace: &Text) -> Option<Change> {
        let account = self.layer().get_own(&SERVICE_ACCOUNT.key, namespace, "default")?;
        (*account.origin() == Origin::Implied).then(|| Change::Delete {
            kind: SERVICE_ACCOUNT.key,
            namespace: namespace.clone(),
            name: "default".into(),
        })
    }
}

/// Requests do not wait for a batch. In this order none sees a Namespace without its quota, or a binding without
/// its params.
fn rank((identity, object): &ObjectChange) -> u8 {
    match (identity.kind == NAMESPACE.key, object) {
        (true, None) => 0,
        _ if identity.kind.group == POLICIES => 2,
        (false, Some(_)) => 1,
        (true, Some(_)) => 3,
        (false, None) => 4,
    }
}
