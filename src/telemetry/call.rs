//! A front's call: its span, which continues the caller's trace, its duration and its log line.

use std::pin::Pin;
use std::sync::OnceLock;
use std::time::Instant;

use futures::future::Either;
use http::HeaderMap;
use opentelemetry::KeyValue;
use opentelemetry::context::FutureExt;
use opentelemetry::metrics::{BoundHistogram, Histogram, Meter};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry_http::HeaderExtractor;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::field::Empty;
use tracing::{Instrument, Span};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::metrics::seconds;
use super::spans::TARGET;
use crate::admission::{Decision, Undecided};

/// Observes the calls of one RPC or route.
pub(crate) struct Call {
    name: &'static str,
    durations: Histogram<f64>,
    allowed: OnceLock<BoundHistogram<f64>>,
}

impl Call {
    pub(crate) fn new(meter: &Meter, name: &'static str) -> Self {
        let description = "Time from a received request to its decision, by call and result.";
        Self {
            name,
            durations: seconds(meter, "admitd_call_duration_seconds", description),
            allowed: OnceLock::new(),
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    /// While `decide` runs, `opentelemetry::Context::current()` is the trace to pass on, exported here or not.
    pub(crate) async fn observe(
        &self,
        headers: &HeaderMap,
        decide: Pin<&mut impl Future<Output = Result<Decision, Undecided>>>,
    ) -> Result<Decision, Undecided> {
        let mut timer = Timer { call: self, started: Instant::now(), result: "cancelled" };
        let span = tracing::trace_span!(
            target: TARGET, "call", otel.name = self.name, otel.kind = "server", otel.status_code = Empty,
            result = Empty, uid = Empty, operation = Empty, resource = Empty, subresource = Empty,
            namespace = Empty, denied_by = Empty,
        );
        let parent = headers
            .contains_key("traceparent")
            .then(|| TraceContextPropagator::new().extract(&HeaderExtractor(headers)));
        let outcome = match parent {
            Some(parent) if span.set_parent(parent.clone()).is_err() => {
                Either::Left(decide.with_context(parent))
            }
            _ => Either::Right(decide.instrument(span.clone())),
        }
        .await;
        timer.result = result_of(&outcome);
        self.describe(&span, timer.result, outcome.as_ref().ok());
        outcome
    }

    fn describe(&self, span: &Span, result: &str, decision: Option<&Decision>) {
        span.record("result", result);
        let Some(Decision { request, denials, .. }) = decision else {
            span.record("otel.status_code", "error");
            return tracing::debug!(call = self.name, result, "undecided");
        };
        let (uid, operation, resource) =
            (request.uid.as_str(), request.operation.as_str(), request.resource.resource.as_str());
        let (subresource, namespace) = (request.subresource.as_str(), request.namespace.as_str());
        let plugin = denials.first().map(|denial| denial.plugin.as_str());
        if !span.is_disabled() {
            span.record("uid", uid).record("operation", operation).record("resource", resource);
            span.record("subresource", subresource)
                .record("namespace", namespace)
                .record("denied_by", plugin);
        }
        tracing::debug!(
            call = self.name,
            result,
            uid,
            operation,
            resource,
            subresource,
            namespace,
            plugin,
            "decided"
        );
    }
}

fn result_of(outcome: &Result<Decision, Undecided>) -> &'static str {
    match outcome {
        Ok(decision) if decision.allowed() => "allowed",
        Ok(_) => "denied",
        Err(Undecided::Invalid { .. }) => "invalid",
        Err(Undecided::TooLarge { .. }) => "too_large",
        Err(Undecided::DeadlineExceeded) => "deadline_exceeded",
        Err(Undecided::Unavailable(_)) => "unavailable",
        Err(Undecided::Internal(_)) => "internal",
    }
}

/// Records when dropped, so that a caller who hangs up counts too.
struct Timer<'a> {
    call: &'a Call,
    started: Instant,
    result: &'static str,
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        let Call { name, durations, allowed } = self.call;
        let labels = || [KeyValue::new("call", *name), KeyValue::new("result", self.result)];
        let elapsed = self.started.elapsed().as_secs_f64();
        match self.result {
            "allowed" => allowed.get_or_init(|| durations.bind(&labels())).record(elapsed),
            _ => durations.record(elapsed, &labels()),
        }
    }
}
