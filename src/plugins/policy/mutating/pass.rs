//! One pass of the mutating policies over a request.

use std::sync::Arc;
use std::time::Instant;

use super::mutation::{Failure, Mutations};
use crate::admission::{Attributes, Context, Outcome, PolicyRun, Rejection, Status, Verdict};
use crate::object::{Text, Value};
use crate::plugins::policy::binding::Binding;
use crate::plugins::policy::dispatcher::{Agenda, MatchResult, NO_PARAMS, Pair};
use crate::plugins::policy::metrics::{Check, Metrics};
use crate::rules::expressions::{Met, Runner, VersionedAttributes, without_type};

/// A policy's, a binding's and a param's name.
type Run = (Arc<str>, Arc<str>, Text);

/// What the first pass leaves for the second.
#[derive(Default)]
pub(super) struct FirstPass {
    reinvocable: Vec<Run>,
    any_applied: bool,
    output: Value,
}

/// A fault that its policy does not ignore.
struct Complaint {
    source: Arc<str>,
    message: String,
    misconfigured: bool,
}

pub(super) struct Pass<'a> {
    metrics: &'a Metrics,
    /// In the second pass, the runs that are due again.
    again: Option<Vec<Run>>,
    progress: FirstPass,
    complaints: Vec<Complaint>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(metrics: &'a Metrics, earlier: Option<FirstPass>, request: &Attributes) -> Self {
        let again = earlier.map(|earlier| {
            if earlier.any_applied || earlier.output != request.object {
                earlier.reinvocable
            } else {
                Vec::new()
            }
        });
        Self { metrics, again, progress: FirstPass::default(), complaints: Vec::new() }
    }

    pub(super) async fn run(
        mut self,
        mut agenda: Agenda<'_, Mutations>,
        request: &mut Attributes,
        context: &mut Context,
    ) -> Verdict {
        for (pair, result) in std::mem::take(&mut agenda.items) {
            match result {
                MatchResult::Skipped(miss) => {
                    pair.step(context, Outcome::Skipped, miss);
                }
                MatchResult::Misconfigured(message) => self.fail(&pair, &message, true, context),
                MatchResult::Due { params, .. } if params.is_empty() => {
                    pair.step(context, Outcome::Skipped, NO_PARAMS);
                }
                MatchResult::Due { binding, matched, params } => {
                    let typed = matches!(&pair.bound.param_kind, Ok(Some(kind)) if !kind.is_custom);
                    for param in params.iter().cloned() {
                        context.note_param(&pair.policy().name, &param);
                        let param = if typed && !param.is_null() { without_type(&param) } else { param };
                        match agenda.conversions.objects(&matched, request).await {
                            Ok(objects) => {
                                let versioned = VersionedAttributes::new(matched.clone(), objects, param);
                                self.invoke(&pair, binding, versioned, &mut agenda, request, context).await?
                            }
                            Err(cause) => {
                                agenda.conversions.check_deadline()?;
                                let alone = Pair { bound: pair.bound, binding: None };
                                self.fail(
                                    &alone,
                                    &format!("failed to configure policy: {cause}"),
                                    true,
                                    context,
                                );
                            }
                        }
                    }
                }
            }
        }
        self.conclude(request, context)
    }

    async fn invoke(
        &mut self,
        pair: &Pair<'_, Mutations>,
        binding: &Binding<Mutations>,
        mut versioned: VersionedAttributes,
        Agenda { runner, conversions, .. }: &mut Agenda<'_, Mutations>,
        request: &mut Attributes,
        context: &mut Context,
    ) -> Verdict {
        let policy = pair.policy();
        let started = Instant::now();
        // Conditions run even where the policy is not due again, since their failure refuses the request.
        let met = match &policy.conditions {
            Some(conditions) => runner.check(conditions, request, &versioned).await?,
            None => Met::Yes,
        };
        let run = (policy.name.clone(), binding.name.clone(), versioned.params["metadata"]["name"].to_text());
        let due = self.again.as_ref().is_none_or(|again| again.contains(&run));
        if !matches!(met, Met::Failed(_)) {
            context.note_run(|| {
                let unmet_condition = if let Met::No(unmet) = &met { Some(unmet.0.clone()) } else { None };
                PolicyRun { mutates: true, unmet_condition, ..pair.run() }
            });
        }
        let skipped = match met {
            Met::Failed(fault) => {
                self.fail(pair, &fault.message, false, context);
                return Ok(());
            }
            Met::No(unmet) => Some(unmet.to_string()),
            Met::Yes if !due && policy.rules.reinvocable => Some("is not due to run again".into()),
            Met::Yes if !due => Some("reinvocationPolicy is Never".into()),
            Met::Yes if request.object.is_null() => Some("the request has no object".into()),
            Met::Yes => None,
        };
        if let Some(reason) = skipped {
            pair.step(context, Outcome::Skipped, reason);
            return Ok(());
        }

        let faults = match self.mutate(pair, binding, &mut versioned, runner, request, context).await {
            Ok(faults) => faults,
            Err(Rejection::Denied(status)) => {
                pair.step(context, Outcome::Denied, &status.message);
                return context.deny(&policy.name, *status);
            }
            Err(undecided) => return Err(undecided),
        };
        let after = conversions.convert_back(&versioned.matched, request, versioned.object, context).await;
        let after = after.map_err(Status::internal)?;
        let before = std::mem::replace(&mut request.object, after);
        if before != request.object {
            context.note_mutation(&policy.name, &before);
        }
        if policy.rules.reinvocable {
            self.progress.reinvocable.push(run);
        }
        faults.iter().for_each(|message| self.complain(pair, message, false));
        let outcome = if faults.is_empty() { Outcome::Passed } else { outcome_of_fault(pair) };
        if let Some(step) = pair.step(context, outcome, faults.join("; ")) {
            step.duration = started.elapsed();
            step.compare(&before, &request.object);
        }
        Ok(())
    }

    /// Applies each mutation to the versioned object. One that fails does not stop the next.
    async fn mutate(
        &mut self,
        pair: &Pair<'_, Mutations>,
        binding: &Binding<Mutations>,
        versioned: &mut VersionedAttributes,
        runner: &mut Runner<'_>,
        request: &Attributes,
        context: &Context,
    ) -> Result<Vec<String>, Rejection> {
        let policy = pair.policy();
        let mut faults = Vec::new();
        for mutation in &policy.rules.list {
            let started = Instant::now();
            let patch = runner.run(mutation, request, versioned).await?.map_err(Failure::Fault);
            let patched = patch
                .and_then(|it| mutation.apply(it, &versioned.object, versioned.matched.api_type(context)));
            let error_type = match &patched {
                Ok(_) => "no_error",
                Err(Failure::Fault(fault)) => fault.kind.label(),
                Err(Failure::Fatal(_)) => "invalid_error",
            };
            let policy = &policy.name;
            let binding = &binding.name;
            let took = started.elapsed();
            self.metrics.observe(Check { policy, binding, error_type, action: None, took });
            match patched {
                Ok(object) => {
                    versioned.object = object;
                    self.progress.any_applied = true;
                }
                Err(Failure::Fault(fault)) => faults.push(fault.message),
                Err(Failure::Fatal(status)) => return Err(Rejection::Denied(status)),
            }
        }
        Ok(faults)
    }

    fn fail(&mut self, pair: &Pair<Mutations>, cause: &str, misconfigured: bool, context: &mut Context) {
        pair.step(context, outcome_of_fault(pair), cause);
        self.complain(pair, cause, misconfigured);
    }

    fn complain(&mut self, pair: &Pair<Mutations>, cause: &str, misconfigured: bool) {
        let policy = pair.policy();
        if !policy.fails_open {
            let who = match pair.binding {
                Some(binding) => format!("'{}' with binding '{}'", policy.name, binding.name),
                None => format!("\"{}\"", policy.name),
            };
            let message = format!("policy {who} denied request: {cause}");
            self.complaints.push(Complaint { source: pair.policy().name.clone(), message, misconfigured });
        }
    }

    fn conclude(mut self, request: &Attributes, context: &mut Context) -> Verdict {
        if self.progress.any_applied {
            context.reinvocation().request();
        }
        context.reinvocation().keep(FirstPass { output: request.object.clone(), ..self.progress });

        // Kubernetes finds the faults of configuration first. Each denial lists the causes from itself on.
        self.complaints.sort_by_key(|complaint| !complaint.misconfigured);
        let mut rest = self.complaints.as_slice();
        while let [first, later @ ..] = rest {
            let reason = if first.misconfigured { "Forbidden" } else { "Invalid" };
            let status = Status {
                reason: reason.into(),
                message: first.message.clone(),
                ..Status::forbidden(request, "")
            };
            let status = rest.iter().fold(status, |status, cause| status.with_cause("", &cause.message, ""));
            context.deny(&first.source, status)?;
            rest = later;
        }
        Ok(())
    }
}

fn outcome_of_fault(pair: &Pair<Mutations>) -> Outcome {
    if pair.policy().fails_open { Outcome::FailedOpen } else { Outcome::Denied }
}
