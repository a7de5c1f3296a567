//! What the cluster source exports.

use opentelemetry::KeyValue;
use opentelemetry::metrics::{AsyncInstrument, Counter, Meter};

use super::failure::Failure;
use super::health::Health;
use crate::state::Kind;

pub(super) struct Metrics {
    meter: Meter,
    lists: Counter<u64>,
    watch_errors: Counter<u64>,
    faulty_objects: Counter<u64>,
    requests: Counter<u64>,
}

impl Metrics {
    pub(super) fn new(meter: &Meter) -> Self {
        let counter = |name, help| meter.u64_counter(name).with_description(help).build();
        Self {
            meter: meter.clone(),
            lists: counter("admitd_state_lists_total", "Complete lists of a watched resource."),
            watch_errors: counter(
                "admitd_state_watch_errors_total",
                "Lists and watches that failed, by reason.",
            ),
            faulty_objects: counter(
                "admitd_state_faulty_objects_total",
                "Objects from the cluster that could not be fully read or compiled.",
            ),
            requests: counter(
                "admitd_cluster_requests_total",
                "Live reads, writes and access reviews sent to the API server, by result.",
            ),
        }
    }

    pub(super) fn observe(&self, watches: impl Fn() -> Vec<(Kind, Health)> + Clone + Send + Sync + 'static) {
        let gauge = |name, help, read: fn(&Health) -> f64| {
            let watches = watches.clone();
            let observe = move |gauge: &dyn AsyncInstrument<f64>| {
                for (kind, health) in watches() {
                    gauge.observe(read(&health), &[label(&kind.qualified())]);
                }
            };
            self.meter.f64_observable_gauge(name).with_description(help).with_callback(observe).build();
        };
        gauge(
            "admitd_state_staleness_seconds",
            "Time since the cache of a resource was last known to be right; 0 while its watch works.",
            |health| health.staleness().as_secs_f64(),
        );
        gauge("admitd_state_objects", "Cached objects of a watched resource.", |health| {
            health.objects as f64
        });
    }

    /// An alert on the increase needs the zero.
    pub(super) fn watch_started(&self, resource: &str) {
        self.faulty_objects.add(0, &[label(resource)]);
    }

    pub(super) fn listed(&self, resource: &str) {
        self.lists.add(1, &[label(resource)]);
    }

    pub(super) fn watch_failed(&self, resource: &str, failure: &Failure) {
        self.watch_errors.add(1, &[label(resource), KeyValue::new("reason", failure.label())]);
    }

    pub(super) fn faulty_object(&self, resource: &str) {
        self.faulty_objects.add(1, &[label(resource)]);
    }

    pub(super) fn called(&self, verb: &'static str, resource: &str, failure: Option<&Failure>) {
        let result = KeyValue::new("result", failure.map_or("ok", Failure::label));
        self.requests.add(1, &[KeyValue::new("verb", verb), label(resource), result]);
    }
}

fn label(resource: &str) -> KeyValue {
    KeyValue::new("resource", resource.to_owned())
}
