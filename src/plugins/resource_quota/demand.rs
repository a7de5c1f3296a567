//! What one request adds to one quota, and whether that fits.

use std::sync::Arc;

use crate::api::quota::Quota;
use crate::api::resources::{ResourceList, add_to};
use crate::object::Value;
use crate::state::Stored;

pub(super) struct Demand {
    /// The quota as the request found it.
    pub(super) quota: Arc<Stored>,
    /// Of everything, since the quota may gain a limit before it is charged.
    pub(super) amounts: ResourceList,
    /// False for a status update, which reports what has happened and so cannot be refused.
    pub(super) binding: bool,
}

impl Demand {
    /// The cause of a denial, if the demand does not fit in this state of its quota.
    pub(super) fn excess_over(&self, quota: &Quota) -> Option<String> {
        self.excess_beside(quota, &quota.used)
    }

    pub(super) fn excess_beside(&self, quota: &Quota, used: &ResourceList) -> Option<String> {
        quota.excess(self.quota.name(), &self.amounts, used).filter(|_| self.binding)
    }

    pub(super) fn add_to(&self, quota: &mut Quota) {
        for (name, amount) in self.amounts.iter().filter(|(name, _)| quota.hard.contains_key(*name)) {
            add_to(&mut quota.used, name, *amount);
        }
    }
}

/// A stored quota with the usage of `charged`, unless that is no change.
pub(super) fn with_usage(stored: &Stored, charged: &Quota) -> Option<Value> {
    (stored.compiled::<Quota>().used != charged.used).then(|| {
        let mut object = Value::clone(stored);
        object["status"]["used"] = Value::Map(charged.used.clone().into_iter().collect());
        object
    })
}
