//! Judges what controllers will create for a workload, and charges it to the quotas.

use std::collections::VecDeque;

use super::finding::{Creation, Judgement, Verdict};
use super::judge::{Judge, request};
use super::quota::{self, Charge};
use super::user;
use super::workload::{self, Batch};
use super::world::World;
use crate::admission::Attributes;
use crate::api::Strategy;
use crate::object::{GroupVersionKind, GroupVersionResource, Value};

/// What this creates takes the place of what an earlier version of the workload did.
pub(super) async fn expand(judge: &Judge, world: &mut World, workload: &Value) -> Vec<Creation> {
    let store = world.store.clone();
    let earlier = world.holdings(workload).extract_if(.., |charge| charge.count > 0);
    earlier.for_each(|charge| charge.undo(&store));
    let mut batches = match workload::batches(workload, world).await {
        Ok(batches) => VecDeque::from(batches),
        Err(cause) => return vec![undecided(workload, cause)],
    };
    let mut creations = Vec::new();
    while let Some(batch) = batches.pop_front() {
        let (creation, charge) = create(judge, &batch).await;
        creations.push(creation);
        let Some(charge) = charge else { continue };
        let mut stored = charge.object.clone();
        Strategy::create(store.release().catalog().by_kind(&GroupVersionKind::of(&stored)))
            .prepare(&mut stored);
        match workload::batches(&stored, world).await {
            Ok(more) => {
                batches.extend(more.into_iter().map(|each| Batch { count: each.count * batch.count, ..each }))
            }
            Err(cause) => creations.push(undecided(&stored, cause)),
        }
        world.holdings(workload).push(charge);
    }
    creations
}

fn undecided(owner: &Value, cause: impl ToString) -> Creation {
    let judgement = Judgement::undecided(owner, cause);
    Creation { judgement, controller: "kube-controller-manager", wanted: 1, admitted: 0 }
}

fn request_for(batch: &Batch) -> Attributes {
    request(batch.object.clone(), Value::Null, user::controller(batch.controller))
}

/// The copies differ only in the quota that is left for them, so two requests judge any number.
async fn create(judge: &Judge, batch: &Batch) -> (Creation, Option<Charge>) {
    let (mut judgement, mutated) = judge.decide(request_for(batch), true).await;
    let mut admitted = if judgement.verdict == Verdict::Admitted { batch.count } else { 0 };
    let wanted = mutated.map(|request| Charge::new(&request, batch.count));
    if let Some(wanted) = &wanted {
        let fitting = wanted.fitting(&judge.store);
        wanted.times(fitting).apply(&judge.store);
        if 0 < fitting && fitting < batch.count {
            let (next, _) = judge.decide(request_for(batch), true).await;
            if next.verdict != Verdict::Admitted {
                (judgement, admitted) = (next, admitted.min(fitting));
            }
        }
        wanted.times(admitted - fitting).apply(&judge.store);
    }
    if batch.count == 0 && judgement.verdict == Verdict::Denied {
        let denials = judgement.denials.drain(..).filter(|denial| denial.plugin != "ResourceQuota");
        judgement.warnings.extend(denials.map(|denial| format!("once scaled up: {}", denial.status.message)));
        judgement.verdict = Verdict::Admitted;
    }
    let creation = Creation { judgement, controller: batch.controller, wanted: batch.count, admitted };
    (creation, wanted.map(|wanted| wanted.times(admitted)))
}

/// An update's Pods replace those that run, which the quotas already count.
pub(super) async fn release_running_pods(judge: &Judge, world: &mut World, old_workload: &Value) {
    let Some(running) = workload::running_pods(old_workload) else { return };
    let has_quota = !quota::quotas(&world.store, old_workload.namespace()).is_empty();
    // Defaults and sidecars count too, but are not worth a webhook call where there is no quota.
    let request = if has_quota { judge.mutate(request_for(&running)).await } else { None };
    let resource = GroupVersionResource::new("", "v1", "pods");
    let object = request.map_or(running.object, |request| request.object);
    let charge = Charge { resource, object, count: -running.count };
    charge.apply(&world.store);
    world.holdings(old_workload).push(charge);
}
