//! kube-apiserver's step and controller histograms, as a decorator.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use async_trait::async_trait;
use opentelemetry::KeyValue;
use opentelemetry::metrics::{BoundHistogram, Histogram, Meter};

use crate::admission::{
    Attributes, Context, Decorator, Mutating, Operation, Phase, Scope, Validating, Verdict, forward_plugin,
};

/// kube-apiserver's buckets start at 5 ms, which nearly every call here is far below.
const BUCKETS: [f64; 17] = [
    1e-6, 2.5e-6, 5e-6, 1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 0.005, 0.025, 0.1, 0.5, 1.0,
    2.5,
];

pub(super) fn seconds(meter: &Meter, name: &'static str, description: &'static str) -> Histogram<f64> {
    meter
        .f64_histogram(name)
        .with_description(description)
        .with_unit("s")
        .with_boundaries(BUCKETS.into())
        .build()
}

pub(super) struct Durations {
    step: Histogram<f64>,
    controller: Histogram<f64>,
}

impl Durations {
    pub(super) fn new(meter: &Meter) -> Self {
        Self {
            step: seconds(
                meter,
                "apiserver_admission_step_admission_duration_seconds",
                "Time in one phase of admission.",
            ),
            controller: seconds(
                meter,
                "apiserver_admission_controller_admission_duration_seconds",
                "Time in one plugin.",
            ),
        }
    }

    fn wrap<P: ?Sized>(&self, scope: Scope, phase: Phase, inner: Arc<P>) -> Arc<Timed<P>> {
        let mut labels = vec![KeyValue::new("type", phase.as_str())];
        let histogram = match scope {
            Scope::Phase => self.step.clone(),
            Scope::Plugin(name) => {
                labels.push(KeyValue::new("name", name.to_owned()));
                self.controller.clone()
            }
        };
        Arc::new(Timed {
            inner,
            series: Series { histogram, labels, is_phase: scope == Scope::Phase, bound: Default::default() },
        })
    }
}

impl Decorator for Durations {
    fn mutating(&self, scope: Scope, inner: Arc<dyn Mutating>) -> Arc<dyn Mutating> {
        self.wrap(scope, Phase::Admit, inner)
    }

    fn validating(&self, scope: Scope, inner: Arc<dyn Validating>) -> Arc<dyn Validating> {
        self.wrap(scope, Phase::Validate, inner)
    }
}

struct Series {
    histogram: Histogram<f64>,
    labels: Vec<KeyValue>,
    is_phase: bool,
    /// By operation and rejection. Bound on first use, so that unused series are not exported.
    bound: [[OnceLock<BoundHistogram<f64>>; 2]; Operation::ALL.len()],
}

impl Series {
    /// A plugin starts when the one before it ended, or with its phase. That halves the reads of the clock.
    fn start(&self, request: &Attributes, context: &mut Context) -> Timer<'_> {
        let started = context.last_timed.filter(|_| !self.is_phase).unwrap_or_else(Instant::now);
        context.last_timed = Some(started);
        let denials = context.denials().len();
        Timer { series: self, operation: request.operation, denials, started, ended: None, rejected: true }
    }
}

/// Records when dropped, so that a call that is cancelled counts too, as rejected.
struct Timer<'a> {
    series: &'a Series,
    operation: Operation,
    denials: usize,
    started: Instant,
    ended: Option<Instant>,
    rejected: bool,
}

impl Timer<'_> {
    fn stop(mut self, verdict: Verdict, context: &mut Context) -> Verdict {
        self.ended = Some(Instant::now());
        context.last_timed = self.ended;
        self.rejected = verdict.is_err() || context.denials().len() > self.denials;
        verdict
    }
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        let Self { series, operation, rejected, .. } = *self;
        let elapsed = (self.ended.unwrap_or_else(Instant::now) - self.started).as_secs_f64();
        let bind = || {
            let rejected = KeyValue::new("rejected", if rejected { "true" } else { "false" });
            series.histogram.bind(
                &[&series.labels[..], &[KeyValue::new("operation", operation.as_str()), rejected]].concat(),
            )
        };
        if let Some([passing, rejecting]) = series.bound.get(operation as usize) {
            if rejected { rejecting } else { passing }.get_or_init(bind).record(elapsed);
        }
    }
}

struct Timed<P: ?Sized> {
    inner: Arc<P>,
    series: Series,
}

forward_plugin!(Timed);

#[async_trait]
impl Mutating for Timed<dyn Mutating> {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let timer = self.series.start(request, context);
        timer.stop(self.inner.admit(request, context).await, context)
    }
}

#[async_trait]
impl Validating for Timed<dyn Validating> {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        let timer = self.series.start(request, context);
        timer.stop(self.inner.validate(request, context).await, context)
    }
}
