//! Applies manifests in order, each to the state that those before it leave.

use super::arguments::Arguments;
use super::expansion::{expand, release_running_pods};
use super::finding::{Finding, Judgement, Verdict};
use super::identify::{Unfit, identify};
use super::input::Input;
use super::judge::{Judge, request};
use super::progress::Progress;
use super::quota::Charge;
use super::report::Format;
use super::world::World;
use super::{existing, update, workload};
use crate::admission::Attributes;
use crate::api::{ApiType, Strategy};
use crate::object::{UserInfo, Value};
use crate::state::Kind;

pub(super) struct Bundle<'a> {
    pub(super) arguments: &'a Arguments,
    pub(super) judge: Judge,
    pub(super) world: World,
    pub(super) user: UserInfo,
    pub(super) default_namespace: String,
}

impl Bundle<'_> {
    pub(super) async fn check(mut self, inputs: Vec<Input>, progress: &mut Progress) -> Vec<Finding> {
        let total = inputs.len();
        let (mut findings, mut stuck) = (Vec::with_capacity(total), Vec::new());
        for (index, input) in inputs.into_iter().enumerate() {
            progress.show(format_args!("checking: {index} of {total} objects"));
            let (finding, workload) = self.apply(input).await;
            if finding.verdict() == Verdict::Denied && finding.own.verdict == Verdict::Admitted {
                stuck.extend(workload.map(|workload| (index, workload, self.world.revision)));
            }
            findings.push(finding);
        }
        // A controller keeps trying, so a ServiceAccount or LimitRange later in the bundle can still help it.
        stuck.retain(|(_, _, revision)| *revision < self.world.revision);
        for (index, workload, _) in stuck {
            progress.show(format_args!("trying again: object {index} of {total}"));
            let again = expand(&self.judge, &mut self.world, &workload).await;
            let is_admitted = again.iter().all(|creation| creation.judgement.verdict == Verdict::Admitted);
            if let Some(finding) = findings.get_mut(index).filter(|_| is_admitted) {
                finding.creations = again;
            }
        }
        // Freeing a large state takes a good part of the run, and the process is about to end.
        std::mem::forget(self.world);
        findings
    }

    /// Also returns the object as it is stored, if it is a workload.
    async fn apply(&mut self, Input { mut object, source }: Input) -> (Finding, Option<Value>) {
        let arguments = self.arguments;
        let (api_type, request) = match self.request_for(&mut object).await {
            Ok(ready) => ready,
            Err(unfit) => return (Finding::alone(source, self.unjudged(&object, &unfit)), None),
        };
        let (mut own, mutated) = self.judge.decide(request, arguments.existing).await;
        let Some(mutated) = mutated.filter(|_| !own.lacks_namespace()) else {
            return (Finding::alone(source, own), None);
        };
        let mut stored = mutated.object.clone();
        Strategy {
            old_object: &mutated.old_object,
            user: Some(&self.user),
            ..Strategy::create(Some(&api_type))
        }
        .prepare(&mut stored);
        if own.verdict == Verdict::Admitted
            && let Err(cause) = self.keep(&api_type, &mutated, &stored).await
        {
            (own.verdict, own.cause) = (Verdict::Undecided, Some(cause));
        }
        let mut finding = Finding::alone(source, own);
        finding.admitted = (arguments.output == Format::Yaml).then(|| mutated.object.clone());
        if arguments.no_expand || !workload::creates_objects(&stored) {
            return (finding, None);
        }
        let before = self.world.holdings(&stored).clone();
        if before.is_empty() {
            release_running_pods(&self.judge, &mut self.world, &mutated.old_object).await;
        }
        finding.creations = expand(&self.judge, &mut self.world, &stored).await;
        if finding.own.verdict != Verdict::Admitted {
            // Its Pods were judged only to list their violations.
            let store = self.world.store.clone();
            before.iter().for_each(|charge| charge.apply(&store));
            let tried = std::mem::replace(self.world.holdings(&stored), before);
            tried.iter().for_each(|charge| charge.undo(&store));
        }
        (finding, Some(stored))
    }

    async fn request_for(&self, object: &mut Value) -> Result<(ApiType, Attributes), Unfit> {
        let arguments = self.arguments;
        let api_type = identify(object, &self.world.store.catalog(), arguments, &self.default_namespace)?;
        if arguments.create_namespace {
            self.world.ensure_namespace(object.namespace());
        }
        let mut old_object = Value::Null;
        let is_new =
            if arguments.existing { existing::can_be_made_again(&api_type) } else { arguments.create };
        if !is_new && !object.name().is_empty() && !api_type.kind.kind.ends_with("Review") {
            let found = self.world.find(&Kind::of(&api_type), object.namespace(), object.name()).await;
            old_object = found.map_err(|error| Unfit::Invalid(error.to_string()))?;
        }
        let mut object = object.clone();
        if !old_object.is_null() {
            // The state may have it at another version.
            old_object["apiVersion"] = object["apiVersion"].clone();
            object = update::applied(&object, &old_object);
        }
        Ok((api_type, request(object, old_object, self.user.clone())))
    }

    fn unjudged(&self, object: &Value, unfit: &Unfit) -> Judgement {
        match unfit {
            Unfit::NoDefinition(_) if self.arguments.skip_unknown_kinds => {
                Judgement { verdict: Verdict::Skipped, ..Judgement::undecided(object, unfit) }
            }
            Unfit::NoDefinition(_) => {
                Judgement::undecided(object, format_args!("{unfit}; add it, or give --skip-unknown-kinds"))
            }
            Unfit::Invalid(cause) => Judgement::undecided(object, cause),
        }
    }

    async fn keep(&mut self, api_type: &ApiType, request: &Attributes, stored: &Value) -> Result<(), String> {
        let charge = Charge { object: stored.clone(), ..Charge::new(request, 1) };
        if !self.arguments.existing {
            self.world.add(api_type, stored.clone()).await?;
        }
        charge.apply(&self.world.store);
        if !request.old_object.is_null() {
            Charge { object: request.old_object.clone(), ..charge }.undo(&self.world.store);
        }
        Ok(())
    }
}
