//! Judges what controllers will create for a workload, and charges it to the quotas.

use std::collections::VecDeque;

use super::finding::Creation;
use super::judge::{Author, Judge, request};
use super::judgement::{Judgement, Verdict};
use super::quota::{self, Charge};
use super::rollout::{self, Rolling};
use super::user;
use super::workload::{self, Batch};
use super::world::World;
use crate::admission::Attributes;
use crate::manifest::FieldLines;
use crate::object::{GroupVersionKind, GroupVersionResource, Value};

const STALL_HINT: &str = "the old Pods hold the quota until new ones are available; \
                          leave room for one more, raise maxUnavailable, or use the Recreate strategy";

pub(super) struct Expansion<'a> {
    judge: &'a Judge,
    world: &'a mut World,
    /// Of the workload's manifest.
    fields: &'a FieldLines,
    creations: Vec<Creation>,
    /// All that has been applied to the quotas, in order.
    charges: Vec<Charge>,
}

impl<'a> Expansion<'a> {
    pub(super) fn new(judge: &'a Judge, world: &'a mut World, fields: &'a FieldLines) -> Self {
        Self { judge, world, fields, creations: Vec::new(), charges: Vec::new() }
    }

    /// `old` is the workload as it runs, or null. Its status tells of the Pods that the quotas count already.
    pub(super) async fn run(
        mut self,
        workload: &Value,
        old: &Value,
        own: &Judgement,
    ) -> (Vec<Creation>, Vec<Charge>) {
        let mut running = self.running_pods(old).await;
        let replaces = rollout::replaces_pods(workload, old);
        let mut owner_is_invalid = own.is_invalid;
        let mut owner_holds_secret = own.holds_secret;
        let mut batches = VecDeque::from(self.batches(workload).await);
        while let Some(mut batch) = batches.pop_front() {
            let author = Author::Controller { owner_is_invalid, owner_holds_secret };
            let mut owners = batch.count;
            let mut replaced = None;
            let kind = batch.object["kind"].to_text();
            if kind == "ReplicaSet" && running.is_some() && !replaces {
                batch.count = 0;
            }
            if let Some(running) = running.take_if(|_| kind == "Pod") {
                let kept = if replaces { 0 } else { running.count.min(batch.count) };
                self.charge(running.times(kept - running.count));
                if replaces {
                    replaced = Some(running);
                } else if kept > 0 {
                    batch.count -= kept;
                    batch.when = "once a Pod is replaced";
                    owners = batch.count;
                }
            }
            let (mut creation, made) = self.create(&batch, author).await;
            if let Some((new, old_pods)) = made.as_ref().map(|(_, charge)| charge).zip(replaced.as_ref())
                && creation.judgement.verdict == Verdict::Admitted
                && let Some(rolling) = Rolling::of(workload, old, new, old_pods)
            {
                self.roll(&rolling, &batch, author, &mut creation).await;
            }
            creation.judgement.locate(|field| self.fields.line_of(&format!("{}{field}", batch.path)));
            owner_is_invalid |= creation.judgement.is_invalid;
            owner_holds_secret |= creation.judgement.holds_secret;
            self.creations.push(creation);
            let Some((request, _)) = made else { continue };
            let api_type =
                self.world.store.release().catalog().by_kind(&GroupVersionKind::of(&request.object));
            for each in self.batches(&self.judge.stored(api_type, &request)).await {
                batches.push_back(Batch {
                    count: each.count.saturating_mul(owners),
                    path: format!("{}{}", batch.path, each.path),
                    when: if owners == 0 { batch.when } else { each.when },
                    ..each
                });
            }
        }
        (self.creations, self.charges)
    }

    async fn batches(&mut self, owner: &Value) -> Vec<Batch> {
        workload::batches(owner, self.world).await.unwrap_or_else(|cause| {
            let judgement = Judgement::undecided(owner, cause);
            let controller = "kube-controller-manager";
            self.creations.push(Creation { judgement, controller, wanted: 1, admitted: 0, stalls: false });
            Vec::new()
        })
    }

    fn charge(&mut self, charge: Charge) {
        charge.apply(&self.world.store);
        self.charges.push(charge);
    }

    async fn running_pods(&mut self, old: &Value) -> Option<Charge> {
        let running = workload::running_pods(old)?;
        self.world.reveal(&running.object);
        let has_quota = !quota::quotas(&self.world.store, old.namespace()).is_empty();
        // Defaults and sidecars count too, but are not worth a webhook call where there is no quota.
        let request = if has_quota { self.judge.mutate(request_for(&running)).await } else { None };
        let object = request.map_or(running.object, |request| request.object);
        Some(Charge { resource: GroupVersionResource::new("", "v1", "pods"), object, count: running.count })
    }

    /// The copies differ only in the quota that is left for them, so two requests judge any number.
    async fn create(&mut self, batch: &Batch, author: Author) -> (Creation, Option<(Attributes, Charge)>) {
        self.world.reveal(&batch.object);
        let store = self.world.store.clone();
        let (mut judgement, mutated) = self.judge.decide(request_for(batch), author).await;
        let mut admitted = if judgement.verdict == Verdict::Admitted { batch.count } else { 0 };
        let mut made = None;
        if let Some(request) = mutated {
            let wanted = Charge::new(&request, batch.count);
            let fitting = wanted.fitting(&store);
            if 0 < fitting && fitting < batch.count {
                wanted.times(fitting).apply(&store);
                let (next, _) = self.judge.decide(request_for(batch), author).await;
                wanted.times(fitting).undo(&store);
                if next.verdict != Verdict::Admitted {
                    judgement = next;
                    admitted = admitted.min(fitting);
                }
            }
            self.charge(wanted.times(admitted));
            made = Some((request, wanted));
        }
        if batch.count == 0 {
            judgement.postpone(batch.when);
        }
        (
            Creation {
                judgement,
                controller: batch.controller,
                wanted: batch.count,
                admitted,
                stalls: false,
            },
            made,
        )
    }

    /// The new Pods fit once the old ones are gone. This finds out whether the update gets that far.
    async fn roll(&mut self, rolling: &Rolling<'_>, batch: &Batch, author: Author, creation: &mut Creation) {
        let Some(done) = rolling.stall(&self.world.store) else { return };
        rolling.back_to(done).into_iter().for_each(|charge| self.charge(charge));
        let (mut judgement, _) = self.judge.decide(request_for(batch), author).await;
        // ResourceQuota may be switched off.
        if judgement.verdict != Verdict::Admitted {
            judgement.hint = Some(STALL_HINT.into());
            *creation = Creation { judgement, admitted: done, stalls: true, ..*creation };
        }
    }
}

fn request_for(batch: &Batch) -> Attributes {
    request(batch.object.clone(), Value::Null, user::controller(batch.controller))
}
