//! kube-apiserver's `pod_security_*` counters. Every label has a fixed set of values.

use dashmap::DashMap;
use foldhash::fast::RandomState;
use opentelemetry::KeyValue;
use opentelemetry::metrics::{BoundCounter, Counter, Meter};

use super::policy::{Mode, Standard, Version};
use crate::admission::{Attributes, Operation};

/// The labels that all three counters have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SeriesKey {
    operation: &'static str,
    resource: &'static str,
    subresource: Option<&'static str>,
}

impl SeriesKey {
    fn of(request: &Attributes) -> Self {
        let mut subresources = ["ephemeralcontainers", "resize"].into_iter();
        Self {
            operation: if request.operation == Operation::Create { "create" } else { "update" },
            resource: if request.resource.is("", "pods") { "pod" } else { "controller" },
            subresource: (!request.subresource.is_empty())
                .then(|| subresources.find(|known| request.subresource == *known).unwrap_or("other")),
        }
    }

    fn labels(self) -> [KeyValue; 3] {
        [
            KeyValue::new("request_operation", self.operation),
            KeyValue::new("resource", self.resource),
            KeyValue::new("subresource", self.subresource.unwrap_or_default()),
        ]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Evaluation {
    subject: SeriesKey,
    mode: Mode,
    standard: Standard,
    allowed: bool,
}

impl Evaluation {
    fn labels(self, newest: i64) -> Vec<KeyValue> {
        let version = match self.standard.version {
            Version::Minor(minor) if minor > newest => "future".into(),
            known => known.to_string(),
        };
        let [mode, _] = self.mode.keys();
        let own = [
            KeyValue::new("decision", if self.allowed { "allow" } else { "deny" }),
            KeyValue::new("policy_level", self.standard.level.as_str()),
            KeyValue::new("policy_version", version),
            KeyValue::new("mode", mode),
        ];
        own.into_iter().chain(self.subject.labels()).collect()
    }
}

pub(super) struct Metrics {
    /// The minor version of the release. Later ones are counted as `future`.
    newest: i64,
    evaluations: Counter<u64>,
    /// Every Pod is counted, so each series is looked up by its labels only once.
    series: DashMap<Evaluation, BoundCounter<u64>, RandomState>,
    exemptions: Counter<u64>,
    errors: Counter<u64>,
}

impl Metrics {
    pub(super) fn new(meter: &Meter, newest: i64) -> Self {
        let counter =
            |name: &'static str, help: &'static str| meter.u64_counter(name).with_description(help).build();
        Self {
            newest,
            evaluations: counter(
                "pod_security_evaluations_total",
                "Pods held to an enforced standard, and violations of an audited or warned one.",
            ),
            series: DashMap::default(),
            exemptions: counter("pod_security_exemptions_total", "Requests that an exemption let through."),
            errors: counter(
                "pod_security_errors_total",
                "Namespaces that could not be read (fatal) or have a bad Pod Security label.",
            ),
        }
    }

    pub(super) fn evaluation(&self, request: &Attributes, mode: Mode, standard: Standard, allowed: bool) {
        let mut standard = standard.in_effect();
        if let Version::Minor(minor) = &mut standard.version {
            *minor = (*minor).min(self.newest + 1);
        }
        let key = Evaluation { subject: SeriesKey::of(request), mode, standard, allowed };
        if self.series.view(&key, |_, series| series.add(1)).is_none() {
            self.series.entry(key).or_insert_with(|| self.evaluations.bind(&key.labels(self.newest))).add(1);
        }
    }

    pub(super) fn exemption(&self, request: &Attributes) {
        self.exemptions.add(1, &SeriesKey::of(request).labels());
    }

    pub(super) fn error(&self, request: &Attributes, fatal: bool) {
        let [operation, resource, subresource] = SeriesKey::of(request).labels();
        let fatal = KeyValue::new("fatal", if fatal { "true" } else { "false" });
        self.errors.add(1, &[fatal, operation, resource, subresource]);
    }
}
