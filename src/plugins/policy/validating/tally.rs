//! Turns what policies find into denials, warnings, audit annotations, steps and metrics.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use super::checks::{Checks, Failure, Findings, INVALID, Reason};
use crate::admission::{Attributes, Context, Outcome, Status, Verdict};
use crate::api::Behaviour;
use crate::plugins::policy::binding::{Action, Binding};
use crate::plugins::policy::dispatcher::Pair;
use crate::plugins::policy::metrics::{Check, Metrics};
use crate::rules::expressions::FaultKind;

const AUDIT_KEY: &str = "validation.policy.admission.k8s.io/validation_failure";
const MAX_AUDITED: usize = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Audited<'a> {
    message: &'a str,
    policy: &'a str,
    binding: &'a str,
    expression_index: usize,
    validation_actions: &'a [Action],
}

pub(super) struct Tally<'a> {
    request: &'a Attributes,
    metrics: &'a Metrics,
    /// Each with its source.
    denials: Vec<(Arc<str>, Status)>,
    /// The failures under the Audit action, as JSON.
    audited: Vec<String>,
    /// Whether any of them has a message that could quote the request.
    audits_an_expressions_words: bool,
    /// The different values that a policy's bindings and params give to one key.
    annotations: BTreeMap<String, Vec<String>>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(request: &'a Attributes, metrics: &'a Metrics) -> Self {
        Self {
            request,
            metrics,
            denials: Vec::new(),
            audited: Vec::new(),
            audits_an_expressions_words: false,
            annotations: BTreeMap::new(),
        }
    }

    /// A fault in the configuration denies whatever the binding's actions are.
    pub(super) fn misconfigured(&mut self, pair: &Pair<Checks>, message: &str, context: &mut Context) {
        if pair.policy().fails_open {
            pair.step(context, Outcome::FailedOpen, message);
        } else {
            pair.step(context, Outcome::Denied, message);
            let denial = self.deny(pair, message, INVALID);
            context.vouch_for(&denial, self.request);
        }
    }

    pub(super) fn enforce(
        &mut self,
        pair: &Pair<Checks>,
        binding: &Binding<Checks>,
        findings: Findings,
        started: Instant,
        context: &mut Context,
    ) {
        if findings.failures.is_empty() && findings.annotations.is_empty() && !context.explains() {
            return;
        }
        let (policy, metrics, took) = (pair.policy(), self.metrics, started.elapsed());
        let observe = |fault: Option<FaultKind>, action| {
            // Kubernetes counts a validation that is false as invalid too.
            let error_type = fault.unwrap_or(FaultKind::Invalid).label();
            let (policy, binding) = (&policy.name, &binding.name);
            metrics.observe(Check { policy, binding, error_type, action: Some(action), took });
        };
        let (denials_before, mut ignored, mut details) = (self.denials.len(), false, Vec::new());
        for failure in findings.failures {
            if failure.fault.is_some() && policy.fails_open {
                observe(failure.fault, "allow");
                ignored = true;
            } else {
                for action in &binding.actions {
                    observe(failure.fault, self.act(*action, pair, binding, &failure, context));
                }
            }
            details.push(failure.into_detail());
        }
        for (key, value) in findings.annotations {
            match value {
                Ok(value) => {
                    let values = self.annotations.entry(format!("{}/{key}", policy.name)).or_default();
                    if !values.contains(&value) {
                        values.push(value);
                    }
                }
                Err(fault) => {
                    ignored |= policy.fails_open;
                    if !policy.fails_open {
                        observe(Some(fault.kind), "deny");
                        self.deny(pair, &fault.message, INVALID);
                    }
                    details.push(fault.message);
                }
            }
        }
        let outcome = match (self.denials.len() > denials_before, ignored) {
            (true, _) => Outcome::Denied,
            (false, true) => Outcome::FailedOpen,
            (false, false) => Outcome::Passed,
        };
        if let Some(step) = pair.step(context, outcome, details.join("; ")) {
            step.duration = took;
        }
    }

    /// Returns the action's name in metrics.
    fn act(
        &mut self,
        action: Action,
        pair: &Pair<Checks>,
        binding: &Binding<Checks>,
        failure: &Failure,
        context: &mut Context,
    ) -> &'static str {
        let (policy, message) = (&*pair.policy().name, failure.message.as_str());
        let (text, label) = match action {
            Action::Deny => (self.deny(pair, message, failure.reason), "deny"),
            Action::Warn => {
                let binding = &binding.name;
                let warning = format!(
                    "Validation failed for ValidatingAdmissionPolicy '{policy}' with binding '{binding}': {message}"
                );
                context.warn(&warning);
                (warning, "warn")
            }
            Action::Audit => {
                let (expression_index, validation_actions) = (failure.index, &binding.actions);
                let entry =
                    Audited { message, policy, binding: &binding.name, expression_index, validation_actions };
                let entry = serde_json::to_string(&entry).unwrap_or_default();
                let lists_all = context.store().release().has(Behaviour::AuditsEveryFailure);
                if self.audited.is_empty() || lists_all && self.audited.len() < MAX_AUDITED {
                    self.audited.push(entry.clone());
                    self.audits_an_expressions_words |= !failure.is_literal;
                }
                (entry, "audit")
            }
        };
        if failure.is_literal {
            context.vouch_for(&text, self.request);
        }
        label
    }

    /// Returns the denial's whole message.
    fn deny(&mut self, pair: &Pair<Checks>, cause: &str, (reason, code): Reason) -> String {
        let with_binding = pair.binding.map(|it| format!(" with binding '{}'", it.name)).unwrap_or_default();
        let policy = &pair.policy().name;
        let message = format!("ValidatingAdmissionPolicy '{policy}'{with_binding} denied request: {cause}");
        let status = Status::forbidden(self.request, &message).with_cause("", &message, "");
        let message = status.message.clone();
        self.denials.push((pair.policy().name.clone(), Status { code, reason: reason.into(), ..status }));
        message
    }

    pub(super) fn conclude(self, context: &mut Context) -> Verdict {
        if !self.audited.is_empty() {
            let annotation = format!("[{}]", self.audited.join(","));
            context.annotate(AUDIT_KEY, &annotation);
            if !self.audits_an_expressions_words {
                context.vouch_for(&annotation, self.request);
            }
        }
        for (key, values) in self.annotations {
            context.annotate(key, values.join(", "));
        }
        self.denials.into_iter().try_for_each(|(source, status)| context.deny(&source, status))
    }
}
