//! What the store exports.

use std::sync::Arc;
use std::time::Instant;

use opentelemetry::KeyValue;
use opentelemetry::metrics::{AsyncInstrument, Counter, Histogram, Meter};

use super::backend::StoreError;
use super::mirror::Mirror;

const BUCKETS: [f64; 9] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0];

#[derive(Clone)]
pub(super) struct Metrics {
    applies: Counter<u64>,
    charges: Counter<u64>,
    commit_seconds: Histogram<f64>,
    pub(super) conflicts: Counter<u64>,
    pub(super) loads: Counter<u64>,
    pub(super) faulty_objects: Counter<u64>,
}

impl Metrics {
    pub(super) fn new(meter: &Meter) -> Self {
        // An alert on the increase needs the zero.
        let counter = |name, help, results: &[&'static str]| {
            let counter = meter.u64_counter(name).with_description(help).build();
            results.iter().for_each(|result| counter.add(0, &[KeyValue::new("result", *result)]));
            if results.is_empty() {
                counter.add(0, &[]);
            }
            counter
        };
        Self {
            applies: counter(
                "admitd_store_applies_total",
                "Applies, by result.",
                &["stored", "refused", "failed"],
            ),
            charges: counter(
                "admitd_store_charges_total",
                "Requests that went to the quota ledger, by result.",
                &["stored", "exceeded", "failed", "undone"],
            ),
            commit_seconds: (meter.f64_histogram("admitd_store_commit_duration_seconds"))
                .with_description("Time to make an Apply, or a group of charges, durable.")
                .with_unit("s")
                .with_boundaries(BUCKETS.into())
                .build(),
            conflicts: counter(
                "admitd_store_conflicts_total",
                "Writes to the ledger that were repeated, because another came first.",
                &[],
            ),
            loads: counter("admitd_store_loads_total", "Complete readings of the store.", &[]),
            faulty_objects: counter(
                "admitd_store_faulty_objects_total",
                "Records of the store that could not be read or compiled.",
                &[],
            ),
        }
    }

    pub(super) fn observe(meter: &Meter, mirror: &Arc<Mirror>) {
        let gauge = |name, help, read: fn(&Mirror) -> f64| {
            let mirror = mirror.clone();
            let observe = move |gauge: &dyn AsyncInstrument<f64>| gauge.observe(read(&mirror), &[]);
            meter.f64_observable_gauge(name).with_description(help).with_callback(observe).build();
        };
        gauge(
            "admitd_store_staleness_seconds",
            "Time since this replica was last known to agree with the store; 0 while it follows.",
            |mirror| mirror.staleness().as_secs_f64(),
        );
        gauge(
            "admitd_store_revision",
            "The revision of the last Apply that this replica has seen.",
            |mirror| mirror.revision() as f64,
        );
        gauge("admitd_store_objects", "Objects in the store.", |mirror| mirror.object_count() as f64);
    }

    pub(super) fn count_apply(&self, error: Option<&StoreError>) {
        let result = match error {
            None => "stored",
            Some(StoreError::Invalid(_) | StoreError::TooLarge(_)) => "refused",
            Some(StoreError::Unusable(_) | StoreError::Unavailable(_)) => "failed",
        };
        self.applies.add(1, &[KeyValue::new("result", result)]);
    }

    pub(super) fn count_charge(&self, result: &'static str) {
        self.charges.add(1, &[KeyValue::new("result", result)]);
    }

    pub(super) async fn time_commit<T>(&self, commit: impl Future<Output = T>) -> T {
        let started = Instant::now();
        let outcome = commit.await;
        self.commit_seconds.record(started.elapsed().as_secs_f64(), &[]);
        outcome
    }
}
