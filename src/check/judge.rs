//! Puts one request to the engine, and makes its decision fit for a report.

use std::sync::Arc;
use std::time::Duration;

use super::judgement::{Audit, Judgement, Verdict, is_missing_namespace};
use super::random::settle_generated_name;
use super::remarks;
use crate::admission::{Ask, Attributes, Decision, Denial, Operation, Outcome, Phase, PolicyRun, Step};
use crate::api::{ApiType, Strategy};
use crate::engine::Engine;
use crate::object::{Text, UserInfo, Value};
use crate::plugins::LEFT_OUT;
use crate::state::Store;
use crate::state::kind::GroupKind;

/// The name under which an explanation shows what happens to an object before the first plugin.
const DEFAULTS: &str = "API defaults";

pub(super) struct Judge {
    pub(super) engine: Engine,
    pub(super) store: Arc<Store>,
    pub(super) explain: bool,
    pub(super) leaves_out_webhooks: bool,
    /// Whether judgements hold their resulting objects, to be compared.
    pub(super) keeps_results: bool,
    /// Whether the API's own validation runs.
    pub(super) validates: bool,
}

/// A dry run: an update if there is an old object, and else a create.
pub(super) fn request(object: Value, old_object: Value, user: UserInfo) -> Attributes {
    let operation = if old_object.is_null() { Operation::Create } else { Operation::Update };
    Attributes { old_object, user, dry_run: true, ..Attributes::new(operation, object) }
}

/// Who wrote a request's object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    User,
    /// An API server has stored it, so a field that admitd does not know is no slip.
    Cluster,
    /// Nobody sees a controller's warnings, and what is invalid in its owner has been reported.
    Controller {
        owner_is_invalid: bool,
        owner_holds_secret: bool,
    },
}

impl Judge {
    /// The judgement, and unless that is undecided the request as the mutators left it, unmasked.
    pub(super) async fn decide(
        &self,
        request: Attributes,
        author: Author,
    ) -> (Judgement, Option<Attributes>) {
        let ask = Ask {
            explain: self.explain || self.leaves_out_webhooks && self.may_reach_a_webhook(&request.object),
            all_violations: true,
            decoded: author != Author::User,
            inherits_secret: matches!(author, Author::Controller { owner_holds_secret: true, .. }),
            policy_runs: true,
            ..Ask::default()
        };
        let sent = request.object.clone();
        let operation = request.operation;
        match self.engine.decide_on(self.store.clone(), request, ask).await {
            Ok(decision) => {
                let mutated = decision.request.clone();
                (self.judgement(decision, author), Some(mutated))
            }
            Err(cause) => {
                // The engine names a field as the RPCs have it.
                let cause = cause.to_string().trim_start_matches("object.").to_owned();
                (Judgement { operation, ..Judgement::undecided(&sent, cause) }, None)
            }
        }
    }

    /// Only steps name the webhooks that are left out, and steps cost time for each policy there is.
    fn may_reach_a_webhook(&self, object: &Value) -> bool {
        let is_configured = |kind| {
            self.store.has_any(&GroupKind {
                group: "admissionregistration.k8s.io".into(),
                kind: Text::new_static(kind),
            })
        };
        // ImagePolicyWebhook has no configuration in the state.
        object["kind"].text() == "Pod"
            || is_configured("MutatingWebhookConfiguration")
            || is_configured("ValidatingWebhookConfiguration")
    }

    /// A request after the mutators alone, whatever they say of it.
    pub(super) async fn mutate(&self, request: Attributes) -> Option<Attributes> {
        let ask = Ask { only: Some(Phase::Admit), all_violations: true, ..Ask::default() };
        self.engine.decide_on(self.store.clone(), request, ask).await.ok().map(|decision| decision.request)
    }

    /// The object of an admitted request as it would be stored.
    pub(super) fn stored(&self, api_type: Option<&ApiType>, request: &Attributes) -> Value {
        let mut object = request.object.clone();
        let strategy = Strategy {
            old_object: &request.old_object,
            user: Some(&request.user),
            ..Strategy::create(api_type)
        };
        strategy.prepare(&mut object);
        object
    }

    fn judgement(&self, mut decision: Decision, author: Author) -> Judgement {
        let mut judgement =
            Judgement::new(&decision.request.object, decision.request.operation, Verdict::Admitted);
        let left_out = decision.steps.iter().filter(|step| step.detail == LEFT_OUT);
        let names = left_out.map(|step| if step.source.is_empty() { &step.plugin } else { &step.source });
        judgement.webhooks_left_out = names.cloned().collect();
        if self.explain {
            decision.steps.insert(0, defaults_step(&decision));
        }
        judgement.holds_secret = decision.holds_secret();
        decision.mask_secrets();
        settle_generated_name(&mut decision);
        let warnings = decision.warnings_by_plugin();
        let Decision { request, mut denials, audit_annotations, steps, findings, policy_runs, .. } = decision;
        if let Some(first) = denials.iter().position(is_missing_namespace) {
            // All that later plugins find may follow from this.
            denials.truncate(first + 1);
        }
        judgement.hint = denials.iter().find_map(hint).map(String::from);
        judgement.audit_annotations = audit_annotations;
        judgement.audits = policy_runs.iter().flat_map(audits).collect();
        let failed = policy_runs.iter().filter(|run| !run.failures.is_empty());
        judgement.failed_policies = failed.map(|run| run.policy.clone()).collect();
        judgement.is_invalid = !findings.errors.is_empty();
        (judgement.violations, judgement.warnings) = remarks::sort(denials, warnings, &findings, author);
        if !judgement.violations.is_empty() {
            judgement.verdict = Verdict::Denied;
        }
        if self.explain {
            judgement.steps = steps;
        }
        if self.keeps_results {
            // The registry drops the fields of features that a release has off.
            judgement.result = self.stored(self.store.catalog().by_kind(&request.kind), &request);
        } else if self.explain {
            judgement.result = request.object;
        }
        judgement
    }
}

/// What the user can do, where the denial may be due to how `check` was run.
fn hint(denial: &Denial) -> Option<&'static str> {
    if is_missing_namespace(denial) {
        Some("put the Namespace first or in --state, or give --create-namespace")
    } else if denial.plugin.ends_with("AdmissionWebhook") && denial.status.reason == "InternalError" {
        Some("--no-webhooks leaves webhooks out")
    } else {
        None
    }
}

fn audits(run: &PolicyRun) -> impl Iterator<Item = Audit> {
    let audited = run.failures.iter().filter(|failure| failure.is_audited);
    audited.map(|it| Audit {
        policy: run.policy.clone(),
        binding: run.binding.clone(),
        message: it.message.clone(),
    })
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
