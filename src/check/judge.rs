//! Puts one request to the engine, and makes its decision fit for a report.

use std::sync::Arc;
use std::time::Duration;

use super::finding::{ANY_SUFFIX, Judgement, Verdict, is_missing_namespace};
use crate::admission::{Ask, Attributes, Decision, Operation, Outcome, Phase, Step};
use crate::engine::Engine;
use crate::object::{Text, UserInfo, Value};
use crate::plugins::LEFT_OUT;
use crate::state::Store;

/// The name under which an explanation shows what happens to an object before the first plugin.
const DEFAULTS: &str = "API defaults";
/// How much of `generateName` a name keeps.
const MAX_PREFIX_LENGTH: usize = 58;

pub(super) struct Judge {
    pub(super) engine: Engine,
    pub(super) store: Arc<Store>,
    pub(super) explain: bool,
    pub(super) leaves_out_webhooks: bool,
}

/// A dry run: an update if there is an old object, and else a create.
pub(super) fn request(object: Value, old_object: Value, user: UserInfo) -> Attributes {
    let operation = if old_object.is_null() { Operation::Create } else { Operation::Update };
    Attributes { old_object, user, dry_run: true, ..Attributes::new(operation, object) }
}

impl Judge {
    /// The judgement, and unless that is undecided the request as the mutators left it, unmasked.
    /// An object is `decoded` if a cluster or a controller wrote it.
    pub(super) async fn decide(&self, request: Attributes, decoded: bool) -> (Judgement, Option<Attributes>) {
        let ask = Ask {
            explain: self.explain || self.leaves_out_webhooks,
            all_violations: true,
            decoded,
            ..Ask::default()
        };
        let sent = request.object.clone();
        let operation = request.operation;
        match self.engine.decide_on(self.store.clone(), request, ask).await {
            Ok(decision) => {
                let mutated = decision.request.clone();
                (self.judgement(decision), Some(mutated))
            }
            Err(cause) => {
                // The engine names a field as the RPCs have it.
                let cause = cause.to_string().trim_start_matches("object.").to_owned();
                (Judgement { operation, ..Judgement::undecided(&sent, cause) }, None)
            }
        }
    }

    /// A request after the mutators alone, whatever they say of it.
    pub(super) async fn mutate(&self, request: Attributes) -> Option<Attributes> {
        let ask = Ask { only: Some(Phase::Admit), all_violations: true, ..Ask::default() };
        self.engine.decide_on(self.store.clone(), request, ask).await.ok().map(|decision| decision.request)
    }

    fn judgement(&self, mut decision: Decision) -> Judgement {
        let verdict = if decision.allowed() { Verdict::Admitted } else { Verdict::Denied };
        let bare = Judgement::new(&decision.request.object, decision.request.operation, verdict);
        let left_out = decision.steps.iter().filter(|step| step.detail == LEFT_OUT);
        let webhooks_left_out = left_out
            .map(|step| if step.source.is_empty() { &step.plugin } else { &step.source })
            .cloned()
            .collect();
        if self.explain {
            decision.steps.insert(0, defaults_step(&decision));
        }
        decision.mask_secrets();
        settle_generated_name(&mut decision);
        let Decision { request, mut denials, warnings, audit_annotations, steps, .. } = decision;
        if let Some(first) = denials.iter().position(is_missing_namespace) {
            // All that later plugins find may follow from this.
            denials.truncate(first + 1);
        }
        let explanation = self.explain.then_some((steps, request.object));
        Judgement { denials, warnings, audit_annotations, webhooks_left_out, explanation, ..bare }
    }
}

fn defaults_step(decision: &Decision) -> Step {
    let mut step = Step {
        plugin: DEFAULTS.into(),
        source: Text::default(),
        phase: Phase::Admit,
        round: 0,
        outcome: Outcome::Passed,
        detail: String::new(),
        duration: Duration::ZERO,
        change: None,
    };
    step.compare(&decision.sent, &decision.entered);
    step
}

/// Validators see a random name in place of `generateName`, and quote it.
fn settle_generated_name(decision: &mut Decision) {
    let object = &decision.request.object;
    if !object.name().is_empty() {
        return;
    }
    let prefix = object["metadata"]["generateName"].text().chars().take(MAX_PREFIX_LENGTH);
    let opening: String = "\"".chars().chain(prefix).collect();
    let settle = |text: &mut String| {
        let Some(start) = text.find(&opening).map(|at| at + opening.len()) else { return };
        let end = start + ANY_SUFFIX.len();
        let is_random =
            text.get(start..end).is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        if opening.len() > 1 && is_random && text.as_bytes().get(end) == Some(&b'"') {
            text.replace_range(start..end, ANY_SUFFIX);
        }
    };
    decision.denials.iter_mut().for_each(|denial| settle(&mut denial.status.message));
    decision.steps.iter_mut().for_each(|step| settle(&mut step.detail));
}
