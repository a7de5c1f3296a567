//! ValidatingAdmissionPolicy runs every policy that is due, so that all of them can warn and annotate, and then
//! gives the first denial.

mod checks;
mod runs;
mod tally;

use std::time::Instant;

use async_trait::async_trait;

use self::checks::{Checks, Findings};
use self::tally::Tally;
use super::bound::Policies;
use super::dispatcher::{Agenda, Dispatcher, MatchResult, NO_PARAMS};
use super::metrics::Metrics;
use crate::admission::{Attributes, Context, Outcome, PolicyRun, Validating, Verdict};
use crate::object::Value;
use crate::plugins::Registration;
use crate::rules::expressions::{Met, VersionedAttributes};
use crate::rules::matcher::Matched;

const NAME: &str = "ValidatingAdmissionPolicy";

pub(in crate::plugins) fn registration() -> Registration {
    Registration::validating(NAME, |setup| {
        Dispatcher::<Checks>::new(setup, NAME, true, Metrics::new(&setup.shared.meter, "validating"))
    })
}

#[async_trait]
impl Validating for Dispatcher<Checks> {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let Some(policies) = self.policies(request, context) else { return Ok(()) };
        // Boxed, so that a request without policies does not pay for the size of this future.
        Box::pin(self.run(&policies, request, context)).await
    }
}

impl Dispatcher<Checks> {
    async fn run(&self, policies: &Policies<Checks>, request: &Attributes, context: &mut Context) -> Verdict {
        let Agenda { items, mut runner, mut conversions } = self.agenda(policies, request, context).await?;
        let mut tally = Tally::new(request, &self.metrics);
        let objects = (request.object.clone(), request.old_object.clone());
        let mut unconverted = VersionedAttributes::new(Matched::default(), objects, Value::Null);
        for (pair, result) in items {
            let (binding, matched, params) = match result {
                MatchResult::Due { binding, matched, params } => (binding, matched, params),
                MatchResult::Skipped(miss) => {
                    pair.step(context, Outcome::Skipped, miss);
                    continue;
                }
                MatchResult::Misconfigured(message) => {
                    context.note_run(|| runs::misconfigured(&pair, &message));
                    tally.misconfigured(&pair, &message, context);
                    continue;
                }
            };
            let mut converted;
            let versioned = if matched.is_own_version() {
                &mut unconverted
            } else {
                match conversions.objects(&matched, request).await {
                    Ok(objects) => converted = VersionedAttributes::new(matched, objects, Value::Null),
                    Err(cause) => {
                        conversions.check_deadline()?;
                        let message =
                            format!("failed to configure binding: failed to convert object version: {cause}");
                        context.note_run(|| runs::misconfigured(&pair, &message));
                        tally.misconfigured(&pair, &message, context);
                        continue;
                    }
                }
                &mut converted
            };
            if params.is_empty() {
                pair.step(context, Outcome::Skipped, NO_PARAMS);
            }
            for param in params.iter() {
                context.note_param(&pair.policy().name, param);
                versioned.params.clone_from(param);
                let (policy, started) = (pair.policy(), Instant::now());
                let met = match &policy.conditions {
                    Some(conditions) => runner.check(conditions, request, versioned).await?,
                    None => Met::Yes,
                };
                let findings = match met {
                    Met::Yes => runner.run(policy, request, versioned).await?,
                    Met::Failed(fault) => Findings::void(fault),
                    Met::No(unmet) => {
                        context
                            .note_run(|| PolicyRun { unmet_condition: Some(unmet.0.clone()), ..pair.run() });
                        pair.step(context, Outcome::Skipped, unmet);
                        continue;
                    }
                };
                context.note_run(|| runs::judged(&pair, binding, &findings));
                tally.enforce(&pair, binding, findings, started, context);
            }
        }
        tally.conclude(context)
    }
}
