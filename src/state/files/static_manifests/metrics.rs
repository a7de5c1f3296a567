//! kube-apiserver's metrics of static manifests.

use std::sync::Arc;

use arc_swap::ArcSwapOption;
use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Gauge, Meter};

use crate::crypto;

const PREFIX: &str = "apiserver_manifest_admission_config_controller";

pub(super) struct Metrics {
    plugin: KeyValue,
    replica: KeyValue,
    reloads: Counter<u64>,
    last_reload: Gauge<f64>,
    hash: Arc<ArcSwapOption<String>>,
}

impl Metrics {
    pub(super) fn new(meter: &Meter, plugin: &'static str) -> Self {
        let plugin = KeyValue::new("plugin", plugin);
        // kube-apiserver's identity comes from its host's name too.
        let host = std::env::var_os("HOSTNAME").unwrap_or_default();
        let replica = KeyValue::new("apiserver_id_hash", sha256(host.as_encoded_bytes()));
        let hash = Arc::new(ArcSwapOption::<String>::empty());
        let labels = [plugin.clone(), replica.clone()];
        let current = hash.clone();
        (meter.u64_observable_gauge(format!("{PREFIX}_last_config_info")))
            .with_description("The hash of the static manifests in use.")
            .with_callback(move |gauge| {
                if let Some(hash) = current.load().as_deref() {
                    gauge.observe(1, &[&labels[..], &[KeyValue::new("hash", hash.clone())]].concat());
                }
            })
            .build();
        let reloads = (meter.u64_counter(format!("{PREFIX}_automatic_reloads_total")))
            .with_description("Loads of static manifests, by status.")
            .build();
        let last_reload = (meter.f64_gauge(format!("{PREFIX}_automatic_reload_last_timestamp_seconds")))
            .with_description("The time of the last load of static manifests, by status.")
            .build();
        Self { plugin, replica, reloads, last_reload, hash }
    }

    pub(super) fn loaded(&self, hash: &str) {
        self.hash.store(Some(Arc::new(hash.into())));
        self.record("success");
    }

    pub(super) fn refused(&self) {
        self.record("failure");
    }

    fn record(&self, status: &'static str) {
        let labels = [self.plugin.clone(), self.replica.clone(), KeyValue::new("status", status)];
        self.reloads.add(1, &labels);
        self.last_reload.record(jiff::Timestamp::now().as_duration().as_secs_f64(), &labels);
    }
}

/// As a label's value, which is empty for no content.
pub(super) fn sha256(content: &[u8]) -> String {
    if content.is_empty() {
        return String::new();
    }
    let digits: Vec<_> = crypto::sha256(content).iter().flatten().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{}", digits.concat())
}
