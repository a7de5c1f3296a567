//! Keeps the quotas' usage in step with what is admitted, as the API server and the quota controller would.

use std::sync::Arc;

use super::judgement::{Judgement, is_quota};
use crate::admission::Attributes;
use crate::api::quota::{Evaluator, Quota};
use crate::api::resources::{ResourceList, add_to};
use crate::object::{GroupVersionKind, GroupVersionResource, Quantity, Value};
use crate::state::cluster::LISTS_USERS;
use crate::state::kind::GroupKind;
use crate::state::{Compiled, Origin, Store, Stored};

/// Some copies of one object. A negative count gives their usage back.
#[derive(Clone)]
pub(super) struct Charge {
    pub(super) resource: GroupVersionResource,
    pub(super) object: Value,
    pub(super) count: i64,
}

impl Charge {
    pub(super) fn new(request: &Attributes, count: i64) -> Self {
        Self { resource: request.resource.clone(), object: request.object.clone(), count }
    }

    pub(super) fn times(&self, count: i64) -> Self {
        Self { count, ..self.clone() }
    }

    /// What one copy uses of a quota's limits.
    fn usage(&self, quota: &Quota, store: &Store) -> ResourceList {
        let evaluator = Evaluator::new(&self.resource, store);
        let evaluator = evaluator.filter(|evaluator| quota.applies_to(evaluator, &self.object));
        let mut usage = evaluator.map(|evaluator| evaluator.usage(&self.object)).unwrap_or_default();
        usage.retain(|name, amount| quota.hard.contains_key(name) && amount.sign() > 0);
        usage
    }

    /// How many of the copies fit in the namespace's quotas.
    pub(super) fn fitting(&self, store: &Store) -> i64 {
        let mut most = self.count;
        for quota in quotas(store, self.object.namespace()).iter().map(|stored| stored.compiled::<Quota>()) {
            for (name, amount) in self.usage(&quota, store) {
                let hard = quota.hard.get(&name).copied().unwrap_or_default();
                let used = quota.used.get(&name).copied().unwrap_or_default();
                let mut least = 0;
                while least < most {
                    let middle = most - (most - least) / 2;
                    if used + amount * middle <= hard { least = middle } else { most = middle - 1 }
                }
            }
        }
        most
    }

    /// Adds the copies to each quota of their namespace.
    pub(super) fn apply(&self, store: &Store) {
        for stored in quotas(store, self.object.namespace()).iter().filter(|_| self.count != 0) {
            if !self.usage(&stored.compiled(), store).is_empty() {
                let mut object = Value::clone(stored);
                self.add_to(&mut object, store);
                store.insert(Stored::new(object, stored.origin().clone()));
            }
        }
    }

    pub(super) fn undo(&self, store: &Store) {
        self.times(-self.count).apply(store);
    }

    /// Adds the copies to one quota's status.
    pub(super) fn add_to(&self, object: &mut Value, store: &Store) {
        let mut quota = Quota::of(object);
        let usage = self.usage(&quota, store);
        usage.iter().for_each(|(name, amount)| add_to(&mut quota.used, name, *amount * self.count));
        let used = quota.used.into_iter().map(|(name, amount)| (name, amount.max(Quantity::default())));
        object["status"]["used"] = Value::Map(used.collect());
    }
}

pub(super) fn quotas(store: &Store, namespace: &str) -> Vec<Arc<Stored>> {
    store.list(&Quota::KIND.key, namespace)
}

/// A hint, if a new object or its Pods are refused by a quota of a snapshot or dump that does not say what it
/// counts. `loaded` is the state before the run.
pub(super) fn doubt(loaded: &Store, object: &Value, judgement: &Judgement) -> Option<String> {
    let namespace = object.namespace();
    let is_opaque = |quota: &Arc<Stored>| {
        matches!(quota.origin(), Origin::File { hand_written: false, .. })
            && quota.annotation(LISTS_USERS).is_none()
            && quota.compiled::<Quota>().used.values().any(|amount| amount.sign() > 0)
    };
    let refusing = judgement.denials().filter(|denial| is_quota(denial));
    let quota =
        refusing.filter_map(|it| loaded.get(&Quota::KIND.key, namespace, &it.source)).find(is_opaque)?;
    let kind = GroupKind::from(&GroupVersionKind::of(object));
    if !loaded.list(&kind, namespace).is_empty() {
        return None;
    }
    Some(format!(
        "the state cannot tell what quota {} counts already, so if this {} runs, it is counted twice; \
         a new snapshot can tell",
        quota.name(),
        kind.kind
    ))
}

/// Sets every quota's usage to nothing.
pub(super) fn empty_all(store: &Store) {
    for stored in store.all(&Quota::KIND.key) {
        let mut object = Value::clone(&stored);
        let zeros = stored["status"]["hard"].members().map(|(name, _)| (name.clone(), "0"));
        object["status"]["used"] = Value::Map(zeros.collect());
        store.insert(Stored::new(object, stored.origin().clone()));
    }
}
