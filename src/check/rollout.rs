//! What an update does to the Pods that run: whether it replaces them, and how many must stay meanwhile.

use super::quota::Charge;
use super::workload::{replicas, scaled};
use crate::object::Value;
use crate::state::Store;

fn strategy(workload: &Value) -> &Value {
    workload["spec"].member("strategy").unwrap_or(&workload["spec"]["updateStrategy"])
}

/// A ReplicaSet or Job leaves its Pods alone, whatever becomes of its template.
pub(super) fn replaces_pods(workload: &Value, old: &Value) -> bool {
    matches!(strategy(workload)["type"].text(), "RollingUpdate" | "Recreate")
        && !workload["spec"]["paused"].is_true()
        && workload["spec"]["template"] != old["spec"]["template"]
}

/// A rolling update, which deletes an old Pod only while enough others are available.
pub(super) struct Rolling<'a> {
    /// Charged in full.
    new: &'a Charge,
    /// Given back in full.
    old: &'a Charge,
    least_available: i64,
    most_old: i64,
}

impl<'a> Rolling<'a> {
    /// None if the controller deletes before it creates.
    pub(super) fn of(
        workload: &Value,
        old_workload: &Value,
        new: &'a Charge,
        old: &'a Charge,
    ) -> Option<Self> {
        let strategy = strategy(workload);
        let kind = workload["kind"].text();
        if strategy["type"].text() != "RollingUpdate" || kind == "StatefulSet" {
            return None;
        }
        let surge = scaled(&strategy["rollingUpdate"]["maxSurge"], new.count, true);
        let unavailable =
            scaled(&strategy["rollingUpdate"]["maxUnavailable"], new.count, kind == "DaemonSet");
        let unavailable = if surge == 0 { unavailable.max(1) } else { unavailable };
        // A Deployment first scales the ReplicaSet that it has.
        let most_old = if replicas(workload) > replicas(old_workload) { new.count } else { old.count };
        Some(Self { new, old, least_available: new.count - unavailable.clamp(0, new.count), most_old })
    }

    /// What turns the end of the update into the moment at which `done` new Pods run.
    pub(super) fn back_to(&self, done: i64) -> [Charge; 2] {
        let old = (self.least_available - done).clamp(0, self.most_old);
        [self.old.times(old), self.new.times(done - self.new.count)]
    }

    fn has_room(&self, done: i64, store: &Store) -> bool {
        let charges = self.back_to(done);
        charges.iter().for_each(|charge| charge.apply(store));
        let has_room = self.new.times(1).fitting(store) == 1;
        charges.iter().rev().for_each(|charge| charge.undo(store));
        has_room
    }

    /// How many new Pods run when the quotas first have no room for the next.
    pub(super) fn stall(&self, store: &Store) -> Option<i64> {
        // Between these moments, usage only rises or only falls.
        let turns = [0, self.least_available - self.most_old, self.least_available - 1];
        let mut turns = turns.into_iter().filter(|done| (0..self.least_available).contains(done));
        let mut stalled = turns.find(|done| !self.has_room(*done, store))?;
        let mut first = 0;
        while first < stalled {
            let middle = first + (stalled - first) / 2;
            if self.has_room(middle, store) {
                first = middle + 1;
            } else {
                stalled = middle;
            }
        }
        Some(stalled)
    }
}
