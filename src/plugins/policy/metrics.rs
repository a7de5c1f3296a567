//! kube-apiserver's metrics of policy checks.

use std::sync::Arc;
use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Histogram, Meter};

/// kube-apiserver's buckets, and two in the gap between its first ones.
const BUCKETS: [f64; 7] = [5e-7, 1e-5, 1e-4, 0.001, 0.01, 0.1, 1.0];

pub(super) struct Metrics {
    checks: Counter<u64>,
    seconds: Histogram<f64>,
}

/// One observed validation or mutation.
pub(super) struct Check<'a> {
    pub(super) policy: &'a Arc<str>,
    pub(super) binding: &'a Arc<str>,
    pub(super) error_type: &'static str,
    /// Only validations have one.
    pub(super) action: Option<&'static str>,
    pub(super) took: Duration,
}

impl Metrics {
    /// `family` is `validating` or `mutating`.
    pub(super) fn new(meter: &Meter, family: &str) -> Self {
        let name = |ending| format!("apiserver_{family}_admission_policy_check_{ending}");
        let checks =
            meter.u64_counter(name("total")).with_description("Policy checks, by policy and binding.");
        let seconds = (meter.f64_histogram(name("duration_seconds")))
            .with_description("Time in one policy check.")
            .with_unit("s")
            .with_boundaries(BUCKETS.into());
        Self { checks: checks.build(), seconds: seconds.build() }
    }

    pub(super) fn observe(&self, check: Check) {
        let all = [
            KeyValue::new("enforcement_action", check.action.unwrap_or_default()),
            KeyValue::new("error_type", check.error_type),
            KeyValue::new("policy", check.policy.clone()),
            KeyValue::new("policy_binding", check.binding.clone()),
        ];
        let [_, without_action @ ..] = &all;
        let labels: &[_] = if check.action.is_some() { &all } else { without_action };
        self.checks.add(1, labels);
        self.seconds.record(check.took.as_secs_f64(), labels);
    }
}
