//! kube-apiserver's metrics of webhook calls.

use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Histogram, Meter};

use super::failure::Failure;
use super::hook::Hook;
use crate::admission::Operation;

/// kube-apiserver's buckets, and two below them.
const BUCKETS: [f64; 10] = [0.00025, 0.001, 0.005, 0.025, 0.1, 0.5, 1.0, 2.5, 10.0, 25.0];
/// A webhook chooses the code of its denial, so higher ones share a series.
const HIGHEST_CODE: i32 = 600;

pub(super) struct Metrics {
    /// The `type` label.
    step: &'static str,
    seconds: Histogram<f64>,
    requests: Counter<u64>,
    rejections: Counter<u64>,
    failed_open: Counter<u64>,
    short_circuits: Counter<u64>,
}

impl Metrics {
    pub(super) fn new(meter: &Meter, step: &'static str) -> Self {
        let counter = |name, description| meter.u64_counter(name).with_description(description).build();
        let seconds = (meter.f64_histogram("apiserver_admission_webhook_admission_duration_seconds"))
            .with_description("Time in one webhook call.")
            .with_unit("s")
            .with_boundaries(BUCKETS.into());
        Self {
            step,
            seconds: seconds.build(),
            requests: counter("apiserver_admission_webhook_request_total", "Webhook calls, by status code."),
            rejections: counter(
                "apiserver_admission_webhook_rejection_count",
                "Requests refused by a webhook, or because its call failed.",
            ),
            failed_open: counter(
                "apiserver_admission_webhook_fail_open_count",
                "Failed webhook calls that failurePolicy Ignore let pass.",
            ),
            short_circuits: counter(
                "admitd_webhook_short_circuits_total",
                "Webhook calls that an open circuit breaker failed without making them.",
            ),
        }
    }

    pub(super) fn observe(
        &self,
        hook: &Hook,
        operation: Operation,
        took: Duration,
        failure: Option<&Failure>,
    ) {
        let (code, error_type) = match failure {
            None => (200, None),
            Some(Failure::Call { code, .. }) => {
                (*code, (!hook.fails_open).then_some("calling_webhook_error"))
            }
            Some(Failure::Denied(status)) => (status.code, Some("no_error")),
            Some(Failure::Refused(_)) => (0, Some("apiserver_internal_error")),
        };
        let code = i64::from(code.min(HIGHEST_CODE));
        let [name, step] = self.labels(hook);
        let operation = KeyValue::new("operation", operation.as_str());
        if let Some(error_type) = error_type {
            let error_type = KeyValue::new("error_type", error_type);
            let code = KeyValue::new("rejection_code", code);
            self.rejections.add(1, &[name.clone(), step.clone(), operation.clone(), error_type, code]);
        } else if failure.is_some() {
            self.failed_open.add(1, &self.labels(hook));
        }
        let rejected = KeyValue::new("rejected", error_type.is_some());
        let labels = [KeyValue::new("code", code), name, step, operation, rejected];
        let [_, without_code @ ..] = &labels;
        self.requests.add(1, &labels);
        self.seconds.record(took.as_secs_f64(), without_code);
    }

    pub(super) fn count_short_circuit(&self, hook: &Hook) {
        self.short_circuits.add(1, &self.labels(hook));
    }

    fn labels(&self, hook: &Hook) -> [KeyValue; 2] {
        [KeyValue::new("name", hook.name.clone()), KeyValue::new("type", self.step)]
    }
}
