//! One call of a webhook, from its review to a checked reply.

use std::fmt::Display;
use std::time::Duration;

use tokio::time::Instant;

use super::breaker::{Breaker, Change};
use super::client::{Client, Users};
use super::hook::{Hook, SideEffects};
use super::metrics::Metrics;
use super::reply::Reply;
use super::{WebhookSettings, review};
use crate::admission::{Attributes, Context, Status, Undecided};
use crate::object::quote;
use crate::rules::matcher::Matched;

/// A webhook that a request is to be sent to.
pub(super) struct Call<'a> {
    pub(super) hook: &'a Hook,
    pub(super) matched: Matched,
    pub(super) dry_run: bool,
}

/// Why a webhook does not pass a request.
#[derive(Debug)]
pub(super) enum Failure {
    /// There is no usable reply, and the failure policy decides. The code is for metrics.
    Call { code: i32, cause: String },
    /// The webhook said no.
    Denied(Box<Status>),
    /// No failure policy covers it, as with a patch that does not apply.
    Refused(Box<Status>),
}

impl Failure {
    pub(super) fn call(code: i32, cause: impl Display) -> Self {
        Self::Call { code, cause: cause.to_string() }
    }

    pub(super) fn internal(cause: impl Display) -> Self {
        Self::Refused(Status::internal(cause).into())
    }
}

/// A webhook's connections, and what is known of its health.
pub(super) struct Line {
    client: Client,
    breaker: Option<Breaker>,
}

/// What a call needs of the request's context, which concurrent calls cannot all borrow.
pub(super) struct Origin {
    deadline: Option<Instant>,
    trace: opentelemetry::Context,
}

impl Origin {
    pub(super) fn of(context: &Context) -> Self {
        Self { deadline: context.deadline(), trace: context.trace() }
    }

    /// A call that fails once its caller has given up says nothing of the webhook.
    pub(super) fn check_deadline(&self) -> Result<(), Undecided> {
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Undecided::DeadlineExceeded),
            _ => Ok(()),
        }
    }

    pub(super) fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.duration_since(Instant::now()))
    }

    pub(super) fn trace(&self) -> &opentelemetry::Context {
        &self.trace
    }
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
        origin: &Origin,
    ) -> Result<Reply, Failure> {
        let hook = call.hook;
        if call.dry_run && hook.side_effects == SideEffects::Always {
            let message = format!("admission webhook {} does not support dry run", quote(&hook.name));
            return Err(Failure::Refused(Status::bad_request(message).into()));
        }
        let unknown =
            || Failure::call(400, "webhook does not accept known AdmissionReview versions (v1, v1beta1)");
        let version = hook.version.ok_or_else(unknown)?;
        let review = review::write(version, request, &call.matched, call.dry_run)
            .map_err(|cause| Failure::call(500, cause))?;
        let line = hook.line.get_or_init(|| self.open_line(hook));
        let Line { client, breaker } = line.as_ref().map_err(|cause| Failure::call(500, cause))?;
        if breaker.as_ref().is_some_and(|breaker| !breaker.lets_through()) {
            self.metrics.count_short_circuit(hook);
            return Err(Failure::call(
                503,
                "its circuit breaker is open, because earlier calls got no answer",
            ));
        }
        let body = client.post(review, hook.timeout, origin).await;
        if let Some(breaker) = breaker.as_ref().filter(|_| origin.check_deadline().is_ok()) {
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
        Reply::read(&body, version, &request.uid, self.mutating)
            .map_err(|cause| Failure::call(503, format_args!("received invalid webhook response: {cause}")))
    }

    fn open_line(&self, hook: &Hook) -> Result<Line, String> {
        let (endpoint, settings) = (hook.endpoint.as_ref()?, &self.settings);
        let route = endpoint.service.as_ref().and_then(|service| settings.route(service));
        let interval = Duration::from_secs(settings.admission_webhook_breaker_probe_seconds.get().into());
        Ok(Line {
            client: Client::new(endpoint, route, self.users.for_server(&endpoint.host_and_port()))?,
            breaker: settings
                .admission_webhook_breaker_threshold
                .map(|threshold| Breaker::new(threshold, interval)),
        })
    }
}
