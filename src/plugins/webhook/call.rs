//! One call of a webhook, from its review to a checked reply.

use super::breaker::Change;
use super::failure::Failure;
use super::hook::{Hook, SideEffects};
use super::line::Line;
use super::metrics::Metrics;
use super::reply::Reply;
use super::review;
use super::settings::WebhookSettings;
use crate::admission::{Attributes, Context, Status, Undecided};
use crate::client::webhook::{CallOrigin, Users};
use crate::object::{Value, new_uid, quote};
use crate::rules::conversion::ConversionFailure;
use crate::rules::matcher::Matched;

/// A webhook that a request is to be sent to.
pub(super) struct Call<'a> {
    pub(super) hook: &'a Hook,
    pub(super) matched: Matched,
    /// The object and the old object, at the version that the rule matched.
    pub(super) objects: Result<(Value, Value), ConversionFailure>,
    pub(super) dry_run: bool,
}

pub(super) fn origin_of(context: &Context) -> CallOrigin {
    CallOrigin { deadline: context.deadline(), trace: context.trace() }
}

pub(super) fn check_deadline(origin: &CallOrigin) -> Result<(), Undecided> {
    if origin.has_given_up() { Err(Undecided::DeadlineExceeded) } else { Ok(()) }
}

/// Makes the calls of one plugin.
pub(super) struct Caller {
    pub(super) mutating: bool,
    pub(super) users: Users,
    pub(super) settings: WebhookSettings,
    pub(super) metrics: Metrics,
}

impl Caller {
    pub(super) async fn send(
        &self,
        call: &Call<'_>,
        request: &Attributes,
        origin: &CallOrigin,
    ) -> Result<Reply, Failure> {
        let hook = call.hook;
        if call.dry_run && hook.side_effects == SideEffects::Always {
            let message = format!("admission webhook {} does not support dry run", quote(&hook.name));
            return Err(Failure::Refused(Status::bad_request(message).into()));
        }
        let unknown =
            || Failure::call(400, "webhook does not accept known AdmissionReview versions (v1, v1beta1)");
        let version = hook.version.ok_or_else(unknown)?;
        // A webhook may keep its answers by uid, so a reinvocation must not look like a repeat.
        let uid = new_uid().to_string();
        let objects = call.objects.as_ref().map_err(|cause| Failure::call(500, cause))?;
        let review = review::write(version, &uid, request, &call.matched, objects, call.dry_run);
        let line = hook.line.get_or_init(|| Line::open(hook.endpoint.as_ref()?, &self.users, &self.settings));
        let Line { client, breaker } = line.as_ref().map_err(|cause| Failure::call(500, cause))?;
        if breaker.as_ref().is_some_and(|breaker| !breaker.lets_through()) {
            self.metrics.count_short_circuit(hook);
            return Err(Failure::call(
                503,
                "its circuit breaker is open, because earlier calls got no answer",
            ));
        }
        let body = client.post(review, hook.timeout, origin).await;
        if let Some(breaker) = breaker.as_ref().filter(|_| !origin.has_given_up()) {
            match breaker.note(!body.as_ref().is_err_and(|error| error.means_down())) {
                Some(Change::Opened) => tracing::error!(webhook = &*hook.name, "circuit breaker opened"),
                Some(Change::Closed) => tracing::info!(webhook = &*hook.name, "circuit breaker closed"),
                None => {}
            }
        }
        let body = body.map_err(|error| {
            Failure::call(
                error.code(),
                format_args!("failed to call webhook: Post {}: {error}", quote(client.url())),
            )
        })?;
        Reply::read(&body, version, &uid, self.mutating).map_err(|cause| {
            Failure::bad_reply(503, format_args!("received invalid webhook response: {cause}"))
        })
    }
}
