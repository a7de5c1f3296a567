//! What a decision shows of the things that a case can expect.

use std::collections::BTreeMap;

use super::fields;
use super::format::{Expect, Verdict};
use crate::admission::{Decision, Denial, Outcome};
use crate::check::random::{settle_generated_name, settle_token_volume};
use crate::object::Value;

pub(super) struct Observed {
    pub(super) denials: Vec<Denial>,
    /// Each is a rule's name and what went wrong in it, whether that denies the request or is ignored.
    pub(super) errors: Vec<String>,
    pub(super) warnings: Vec<String>,
    pub(super) annotations: BTreeMap<String, String>,
    pub(super) object: Value,
    /// The object before the first policy or webhook that changed it.
    pub(super) before_rules: Option<Value>,
}

/// A denial's policy, webhook or quota, or else its plugin.
pub(super) fn rule(denial: &Denial) -> &str {
    if denial.source.is_empty() { &denial.plugin } else { &denial.source }
}

impl Observed {
    pub(super) fn of(mut decision: Decision) -> Self {
        settle_generated_name(&mut decision);
        let errors = errors(&decision);
        let is_by_rule =
            |plugin: &str| matches!(plugin, "MutatingAdmissionPolicy" | "MutatingAdmissionWebhook");
        let changes = decision.steps.iter().filter(|step| is_by_rule(&step.plugin));
        let mut before_rules =
            changes.filter_map(|step| step.change.as_ref()).map(|(it, _)| it.clone()).next();
        let mut object = decision.request.object;
        before_rules.iter_mut().chain([&mut object]).for_each(settle_token_volume);
        let Decision { denials, warnings, audit_annotations: annotations, .. } = decision;
        Self { denials, errors, warnings, annotations, object, before_rules }
    }

    pub(super) fn verdict(&self) -> Verdict {
        if self.denials.is_empty() { Verdict::Admitted } else { Verdict::Denied }
    }

    /// What a case would have to expect. It keeps to the rule and the fields that `earlier` was about.
    pub(super) fn as_expectation(&self, earlier: Option<&Expect>) -> Expect {
        let earlier_rule = earlier.and_then(|it| it.by.as_deref());
        let denial = self.denials.iter().find(|it| Some(rule(it)) == earlier_rule).or(self.denials.first());
        let mutated = match (earlier.and_then(|it| it.mutated.as_ref()), &self.before_rules) {
            _ if denial.is_some() => None,
            (Some(fields @ Value::Map(_)), _) => Some(fields::project(&self.object, fields)),
            (_, Some(before)) => Some(fields::changed(before, &self.object)),
            (Some(_), None) => Some(false.into()),
            (None, None) => None,
        };
        let mut expect = Expect {
            verdict: self.verdict(),
            by: denial.map(|denial| rule(denial).into()),
            message: denial.map(|denial| denial.status.message.clone()),
            errors: Some(self.errors.clone()).filter(|errors| !errors.is_empty()),
            warnings: None,
            annotations: None,
            mutated,
        };
        if !self.warnings.is_empty() || earlier.is_some_and(|it| it.warnings.is_some()) {
            expect.warnings = Some(self.warnings.clone());
        }
        // Pod Security annotates every Pod, which says nothing of the rule under test.
        let annotates =
            self.annotations.keys().any(|key| !key.starts_with("pod-security.kubernetes.io/enforce"));
        if annotates || earlier.is_some_and(|it| it.annotations.is_some()) {
            expect.annotations = Some(self.annotations.clone());
        }
        expect
    }
}

fn errors(decision: &Decision) -> Vec<String> {
    let mut errors = Vec::new();
    for run in &decision.policy_runs {
        let faults = run.failures.iter().filter(|failure| failure.validation.is_none());
        errors.extend(faults.map(|failure| format!("{}: {}", run.policy, failure.message)));
    }
    // A mutating policy refuses a request only by failing.
    let failed = decision.steps.iter().filter(|step| match step.outcome {
        _ if step.plugin == "ValidatingAdmissionPolicy" || step.source.is_empty() => false,
        Outcome::Denied => step.plugin == "MutatingAdmissionPolicy",
        outcome => outcome == Outcome::FailedOpen,
    });
    errors.extend(failed.map(|step| format!("{}: {}", step.source, step.detail)));
    let internal =
        decision.denials.iter().filter(|it| it.status.code >= 500 && !it.plugin.ends_with("AdmissionPolicy"));
    errors.extend(internal.map(|denial| format!("{}: {}", rule(denial), denial.status.message)));
    // The second mutating pass meets the same ones.
    let mut seen = std::collections::HashSet::new();
    errors.retain(|error| seen.insert(error.clone()));
    errors
}
