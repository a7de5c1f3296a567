//! `--validate`: what becomes of the findings of the API's own validation.

use tokio::time::Instant;

use crate::admission::{
    API_VALIDATION, Attributes, Context, Operation, Outcome, Phase, Status, Undecided, Verdict,
};
use crate::api::{Findings, Strategy};
use crate::cel::Pace;
use crate::object::{Text, Value};
use crate::rules::expressions::on_a_thread;

/// What to do about an object that kube-apiserver's own validation would refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Validation {
    /// Refuse it, as kube-apiserver does with fieldValidation=Strict
    Strict,
    /// Give the same findings as warnings
    Warn,
    /// Do not validate
    Ignore,
}

impl Validation {
    pub(super) fn applies_to(self, operation: Operation) -> bool {
        self != Self::Ignore && matches!(operation, Operation::Create | Operation::Update)
    }

    /// kube-apiserver finds unknown fields as it decodes, before any plugin runs.
    pub(super) fn decode(self, request: &Attributes, sent: &Value, context: &mut Context) -> Verdict {
        let unknown = context.api_type().map(|api_type| api_type.unknown_fields(sent)).unwrap_or_default();
        if unknown.is_empty() {
            return Ok(());
        }
        context.findings.unknown_fields.clone_from(&unknown);
        if self == Self::Strict {
            return refuse(context, Status::unknown_fields(&request.kind, &unknown));
        }
        context.enter(&Text::new_static(API_VALIDATION), Phase::Validate);
        unknown.iter().for_each(|field| context.warn(field.to_string()));
        Ok(())
    }

    /// Acts on the findings about the prepared object.
    pub(super) fn conclude(self, request: &Attributes, findings: Findings, context: &mut Context) -> Verdict {
        context.enter(&Text::new_static(API_VALIDATION), Phase::Validate);
        let mut verdict = Ok(());
        if self == Self::Strict && !findings.errors.is_empty() {
            let mut status = Status::invalid(&request.kind, request.object.name(), &findings.errors);
            if findings.is_cut_short {
                status.message.push_str(", and more");
            }
            verdict = refuse(context, status);
        } else {
            // A warning is one line.
            findings
                .errors
                .iter()
                .for_each(|error| context.warn(error.to_string().replace(char::is_control, " ")));
            findings.warnings.iter().for_each(|warning| context.warn(&warning.text));
            context.step("", Outcome::Passed, "");
        }
        let unknown_fields = std::mem::take(&mut context.findings.unknown_fields);
        context.findings = findings;
        context.findings.unknown_fields = unknown_fields;
        verdict
    }
}

pub(super) fn refuse(context: &mut Context, status: Status) -> Verdict {
    context.enter(&Text::new_static(API_VALIDATION), Phase::Validate);
    context.step("", Outcome::Denied, &status.message);
    context.deny("", status)
}

/// Validates an object here, or on a thread of its own if that has to compile or run costly expressions.
pub(super) async fn findings_of(
    strategy: Strategy<'_>,
    object: &Value,
    deadline: Option<Instant>,
) -> Result<Findings, Undecided> {
    fn attempt(strategy: Strategy, object: &Value, pace: &Pace) -> Option<Findings> {
        let findings = strategy.validate_at(object, pace);
        (!pace.is_spent() && !pace.is_overdue()).then_some(findings)
    }
    let here = attempt(strategy, object, &Pace::trial(deadline.map(Instant::into_std)));
    if let Some(findings) = here {
        return Ok(findings);
    }
    let api_type = strategy.api_type.cloned();
    let object = object.clone();
    let old_object = strategy.old_object.clone();
    let admitted = strategy.admitted.clone();
    let subresource = Text::from(strategy.subresource);
    let work = move |pace: &Pace| {
        let strategy = Strategy {
            api_type: api_type.as_ref(),
            old_object: &old_object,
            subresource: &subresource,
            admitted: &admitted,
            user: None,
        };
        attempt(strategy, &object, pace)
    };
    // Boxed, so that the usual way does not pay for the size of this future.
    Box::pin(on_a_thread(deadline, work)).await?.ok_or(Undecided::DeadlineExceeded)
}
