//! Takes the inputs through their plan, each against the state that those before it leave.

use std::collections::{HashMap, HashSet};

use super::apply::{Applied, Applier, Mode};
use super::finding::Finding;
use super::input::Input;
use super::judge::Judge;
use super::judgement::{Judgement, Remark, Verdict};
use super::plan::{self, Action};
use super::progress::ProgressLine;
use super::quota::Charge;
use super::world::World;
use super::{CheckOptions, helm};
use crate::object::{UserInfo, Value};
use crate::state::{Origin, lint};

pub(super) struct Bundle<'a> {
    applier: Applier<'a>,
    /// By the index of the input.
    findings: Vec<Option<Finding>>,
    /// The workloads whose controllers were refused, with the state's revision at the time.
    stuck: Vec<(usize, Value, usize)>,
    /// The hooks that are deleted when their event ends.
    spent_hooks: Vec<Charge>,
}

impl<'a> Bundle<'a> {
    pub(super) fn new(
        options: &'a CheckOptions,
        judge: Judge,
        world: World,
        user: UserInfo,
        default_namespace: String,
    ) -> Self {
        let applier = Applier { options, judge, world, user, default_namespace, manifests: HashMap::new() };
        Self { applier, findings: Vec::new(), stuck: Vec::new(), spent_hooks: Vec::new() }
    }

    /// A finding for each input, in the inputs' order.
    pub(super) async fn check(mut self, inputs: &[Input], progress: &mut ProgressLine) -> Vec<Finding> {
        self.findings.resize_with(inputs.len(), || None);
        let actions = plan::actions(inputs, &self.charts(inputs).await);
        let namespaces = plan::namespaces(inputs, &actions);
        let mut applied_early = HashSet::new();
        for (done, action) in actions.into_iter().enumerate() {
            progress.show(format_args!("checking: {done} of {} objects", inputs.len()));
            let (index, mode) = match action {
                Action::Apply(index) if !applied_early.contains(&index) => (index, Mode::Apply),
                Action::RunHook(index) if !applied_early.contains(&index) => (index, Mode::Hook),
                other => {
                    self.perform(other, inputs).await;
                    continue;
                }
            };
            // A Namespace that the input defines is never made up: it is applied as soon as it is needed.
            if let Some(name) = inputs.get(index).and_then(|input| self.applier.namespace_to_create(input)) {
                match namespaces.get(name.as_str()) {
                    None => self.applier.world.ensure_namespace(&name),
                    Some(own) if self.findings.get(*own).is_some_and(Option::is_none) => {
                        applied_early.insert(*own);
                        self.apply(inputs, *own, Mode::Apply).await;
                    }
                    Some(_) => {}
                }
            }
            self.apply(inputs, index, mode).await;
        }
        self.lint_policies();
        // Freeing a large state takes a good part of the run, and the process is about to end.
        std::mem::forget(self.applier);
        self.findings.into_iter().flatten().collect()
    }

    /// This comes last, since a policy's binding and the CRDs that it reads may follow it.
    fn lint_policies(&mut self) {
        let own = self.findings.iter_mut().flatten().map(|finding| &mut finding.own);
        let policies =
            own.filter(|it| it.subject.kind.ends_with("AdmissionPolicy") && it.verdict == Verdict::Admitted);
        let mut policies: HashMap<_, _> =
            policies.map(|it| ((it.subject.kind.clone(), it.subject.name.clone()), it)).collect();
        // With `--existing`, they were reported as the state loaded.
        if policies.is_empty() || self.applier.options.existing {
            return;
        }
        let store = self.applier.world.whole_store();
        for (policy, warning) in lint::policy_warnings(store, |_, policy| *policy.origin() == Origin::Implied)
        {
            if let Some(judgement) = policies.get_mut(&(policy["kind"].to_text(), policy.name().into())) {
                judgement.warnings.push(Remark::new(warning));
            }
        }
    }

    /// For each path that has hooks, whether Helm would upgrade it: whether one of its other objects exists.
    async fn charts(&self, inputs: &[Input]) -> HashMap<usize, bool> {
        let hooks =
            inputs.iter().filter(|input| helm::is_hook(&input.object) && !self.applier.options.existing);
        let mut charts: HashMap<_, _> = hooks.map(|hook| (hook.argument, false)).collect();
        for input in inputs.iter().filter(|input| !helm::is_hook(&input.object)) {
            let outlives_releases =
                matches!(input.object["kind"].text(), "Namespace" | "CustomResourceDefinition");
            if let Some(is_upgrade) = charts.get_mut(&input.argument).filter(|it| !**it && !outlives_releases)
            {
                *is_upgrade = self.applier.exists(input).await;
            }
        }
        charts
    }

    async fn perform(&mut self, action: Action, inputs: &[Input]) {
        match action {
            Action::Apply(_) | Action::RunHook(_) => {}
            Action::EndHooks => self.spent_hooks.drain(..).for_each(|hook| self.applier.world.delete(&hook)),
            Action::Retry => self.retry(inputs).await,
            Action::Skip(index, cause) => {
                if let Some(Input { source, object, .. }) = inputs.get(index) {
                    self.note(index, Finding::alone(source, Judgement::skipped(object, cause)));
                }
            }
        }
    }

    async fn apply(&mut self, inputs: &[Input], index: usize, mode: Mode) {
        let Some(input) = inputs.get(index) else { return };
        let Applied { finding, kept } = self.applier.apply(input, mode).await;
        match kept {
            // Helm waits for a hook, so nothing later can help it.
            Some(mut hook) if mode == Mode::Hook => {
                self.applier.world.finish(&mut hook);
                if helm::is_deleted(&input.object) {
                    self.spent_hooks.push(hook);
                }
            }
            Some(workload) if finding.verdict() == Verdict::Denied => {
                self.stuck.push((index, workload.object, self.applier.world.revision));
            }
            _ => {}
        }
        self.note(index, finding);
    }

    /// Of a hook that runs twice, the worse run counts.
    fn note(&mut self, index: usize, finding: Finding) {
        if let Some(slot) = self.findings.get_mut(index)
            && slot.as_ref().is_none_or(|earlier| earlier.verdict() < finding.verdict())
        {
            *slot = Some(finding);
        }
    }

    /// A controller keeps trying, so a ServiceAccount or LimitRange later in the bundle can still help it.
    async fn retry(&mut self, inputs: &[Input]) {
        let revision = self.applier.world.revision;
        for (index, workload, tried_at) in std::mem::take(&mut self.stuck) {
            let Some((input, Some(finding))) = inputs.get(index).zip(self.findings.get_mut(index)) else {
                continue;
            };
            if tried_at < revision {
                let again = self.applier.expand(input, &workload, &Value::Null, &finding.own).await;
                if again.iter().all(|creation| creation.judgement.verdict == Verdict::Admitted) {
                    finding.creations = again;
                    continue;
                }
            }
            self.stuck.push((index, workload, revision));
        }
    }
}
