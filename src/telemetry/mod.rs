//! Logs, metrics and traces. Plugins decide; the decorators here measure and trace.
//!
//! No label takes its value from a request's names. No span or log holds an object or a denial's message,
//! either of which could quote a Secret.

mod backlog;
mod call;
mod collector;
mod line_writer;
mod log_queue;
mod logs;
mod metrics;
mod otlp;
mod spans;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use backlog::{Backlog, Entry};
pub(crate) use call::Call;
pub(crate) use line_writer::LineWriter;
pub(crate) use logs::LogOptions;
use opentelemetry::KeyValue;
use opentelemetry::metrics::{Meter, MeterProvider};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;

use self::log_queue::LogQueue;
use crate::admission::Decorator;
use crate::object::new_uid;

/// How long the last export may hold up the exit.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);

/// The process's exporters.
pub(crate) struct Telemetry {
    meters: Option<SdkMeterProvider>,
    tracers: Option<SdkTracerProvider>,
    scraped: prometheus::Registry,
    log_queue: Arc<LogQueue>,
}

impl Telemetry {
    /// Sets up logs, and whatever `scraped` and the OTEL_* variables ask for. What is off costs nothing.
    pub(crate) fn start(logs: &LogOptions, scraped: bool) -> Result<Self, String> {
        let resource = resource();
        let tracers = otlp::span_exporter()?.map(|exporter| {
            SdkTracerProvider::builder().with_resource(resource.clone()).with_batch_exporter(exporter).build()
        });
        let log_queue =
            LogQueue::start().map_err(|error| format!("cannot start the log's thread: {error}"))?;
        logs.install_queued(log_queue.clone(), tracers.as_ref().map(|provider| provider.tracer("admitd")))?;
        opentelemetry::global::set_text_map_propagator(TraceContextPropagator::new());

        let (registry, pushed) = (prometheus::Registry::new(), otlp::metric_exporter()?);
        let wanted = scraped || pushed.is_some();
        let mut meters = SdkMeterProvider::builder().with_resource(resource);
        if let Some(exporter) = pushed {
            meters = meters.with_periodic_exporter(exporter);
        }
        if scraped {
            // Names stay exactly as written, since they are kube-apiserver's.
            let exporter = opentelemetry_prometheus::exporter().without_units().without_counter_suffixes();
            let reader = exporter.scope_info_enabled(false).with_registry(registry.clone()).build();
            meters = meters.with_reader(reader.map_err(|error| error.to_string())?);
        }
        let telemetry =
            Self { meters: wanted.then(|| meters.build()), tracers, scraped: registry, log_queue };
        telemetry.log_queue.count_drops(&telemetry.meter());
        Ok(telemetry)
    }

    pub(crate) fn meter(&self) -> Meter {
        self.meters
            .as_ref()
            .map_or_else(|| opentelemetry::global::meter("admitd"), |meters| meters.meter("admitd"))
    }

    /// Outermost first: a span's own cost stays out of the durations.
    pub(crate) fn decorators(&self) -> Vec<Arc<dyn Decorator>> {
        let spans = self.tracers.as_ref().map(|_| Arc::new(spans::Spans) as Arc<dyn Decorator>);
        let durations = self.meters.as_ref().map(|_| Arc::new(metrics::Durations::new(&self.meter())) as _);
        spans.into_iter().chain(durations).collect()
    }

    /// Gives the metrics in Prometheus' text format.
    pub(crate) fn scraper(&self) -> impl Fn() -> Result<String, String> + Clone + use<> {
        let registry = self.scraped.clone();
        move || {
            prometheus::TextEncoder::new()
                .encode_to_string(&registry.gather())
                .map_err(|error| error.to_string())
        }
    }

    /// Sends what is still buffered.
    pub(crate) async fn flush(self) {
        let spans = tokio::task::spawn_blocking(move || self.tracers.map(|provider| provider.shutdown()));
        let metrics = tokio::task::spawn_blocking(move || self.meters.map(|provider| provider.shutdown()));
        let flushed = tokio::time::timeout(FLUSH_TIMEOUT, futures::future::try_join(spans, metrics)).await;
        if !matches!(flushed, Ok(Ok((None | Some(Ok(())), None | Some(Ok(())))))) {
            tracing::warn!("the last telemetry was not delivered");
        }
        self.log_queue.flush().await;
    }
}

/// What the OTEL_* variables say goes first. Without an instance, replicas would overwrite each other's series.
fn resource() -> Resource {
    let detected = Resource::builder().build();
    let mut resource =
        Resource::builder().with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
    if detected.get(&"service.name".into()).is_none_or(|name| name.as_str().starts_with("unknown_service")) {
        resource = resource.with_service_name("admitd");
    }
    if detected.get(&"service.instance.id".into()).is_none() {
        resource = resource.with_attribute(KeyValue::new("service.instance.id", new_uid().to_string()));
    }
    resource.build()
}
