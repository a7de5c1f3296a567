//! Which webhooks a request is sent to.

use super::call::Call;
use super::hook::{Hook, SideEffects};
use crate::admission::{Attributes, Context, Outcome, Rejection, Status};
use crate::object::{GroupVersionResource, Value};
use crate::plugins::LEFT_OUT;
use crate::rules::conversion::{ConversionFailure, Conversions};
use crate::rules::expressions::{Met, Runner, VersionedAttributes};
use crate::rules::matcher::{Match, Surroundings};

/// Finds the webhooks that one request is due to, and gives the others their steps.
pub(super) struct Selector<'a> {
    pub(super) surroundings: Surroundings,
    pub(super) runner: Runner<'a>,
    pub(super) conversions: Conversions<'a>,
    pub(super) mutating: bool,
    pub(super) leave_out: bool,
    pub(super) dry_runs: bool,
}

impl Selector<'_> {
    /// A webhook that is not `due` is still matched, since that can refuse the request.
    pub(super) async fn select<'a>(
        &mut self,
        hook: &'a Hook,
        due: bool,
        request: &Attributes,
        context: &mut Context,
    ) -> Result<Option<Call<'a>>, Rejection> {
        let matched = match hook.matcher.check(request, &self.surroundings) {
            Match::Yes(matched) => matched,
            Match::No(miss) => return pass_over(hook, Outcome::Skipped, miss, context),
            Match::Failed(status) => return refuse(hook, *status, context),
        };
        // Objects that cannot be converted fail the call below.
        if let Some(conditions) = &hook.conditions
            && let Ok(objects) = self.conversions.objects(&matched, request).await
        {
            let versioned = VersionedAttributes::new(matched.clone(), objects, Value::Null);
            match self.runner.check(conditions, request, &versioned).await? {
                Met::Yes => {}
                Met::No(unmet) => {
                    self.runner.count_exclusion(conditions, request);
                    return pass_over(hook, Outcome::Skipped, unmet, context);
                }
                Met::Failed(fault) if hook.fails_open => {
                    self.runner.count_exclusion(conditions, request);
                    return pass_over(hook, Outcome::FailedOpen, fault.message, context);
                }
                Met::Failed(fault) => {
                    let GroupVersionResource { group, resource, .. } = &request.resource;
                    let status = Status::forbidden_for(group, resource, &request.name, fault.message);
                    return refuse(hook, status, context);
                }
            }
        }
        // Only the search for all violations gets here with a denial, and it must have no side effect.
        let harmful =
            (self.dry_runs || !context.denials().is_empty()) && hook.side_effects != SideEffects::None;
        let reason = if !due && hook.reinvocable {
            "no change of the object came after a call of it"
        } else if !due {
            "reinvocationPolicy is Never"
        } else if self.leave_out {
            LEFT_OUT
        } else if harmful && hook.side_effects == SideEffects::Always {
            "has side effects, and the request will not be stored"
        } else {
            let dry_run = request.dry_run || harmful || self.dry_runs;
            return match self.conversions.objects(&matched, request).await {
                // No failure policy covers this. For a mutating webhook, Kubernetes wraps the error twice.
                Err(ConversionFailure::Webhook(cause)) => {
                    self.conversions.check_deadline()?;
                    let cause = if self.mutating { Status::internal(cause).message } else { cause };
                    refuse(hook, Status::internal(cause), context)
                }
                objects => Ok(Some(Call { hook, matched, objects, dry_run })),
            };
        };
        pass_over(hook, Outcome::Skipped, reason, context)
    }
}

fn pass_over<T>(
    hook: &Hook,
    outcome: Outcome,
    why: impl ToString,
    context: &mut Context,
) -> Result<Option<T>, Rejection> {
    context.step(&hook.name, outcome, why);
    Ok(None)
}

fn refuse<T>(hook: &Hook, status: Status, context: &mut Context) -> Result<Option<T>, Rejection> {
    context.step(&hook.name, Outcome::Denied, &status.message);
    context.deny(&hook.name, status).map(|()| None)
}
