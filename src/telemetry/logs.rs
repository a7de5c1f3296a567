//! Structured logs on standard error, one event a line.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::PanicHookInfo;
use std::sync::Arc;

use opentelemetry_sdk::trace::SdkTracer;
use tracing::level_filters::LevelFilter;
use tracing::{Level, Metadata};
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::{FilterExt, filter_fn};
use tracing_subscriber::fmt::writer::BoxMakeWriter;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{EnvFilter, Layer};

use super::log_queue::LogQueue;
use super::spans::TARGET;
use crate::object::visible;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// How to log.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Logs")]
pub(crate) struct LogOptions {
    /// The form of log lines
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: Format,

    /// A level, or levels by module: `info,admitd=debug` adds a line for each decision
    #[arg(long, value_name = "FILTER", env = "RUST_LOG", default_value = "info")]
    log_level: String,
}

impl LogOptions {
    /// Only warnings and errors, for a command that a person runs.
    pub(crate) fn quiet() -> Self {
        Self {
            log_format: Format::Text,
            log_level: std::env::var("RUST_LOG").unwrap_or_else(|_| "warn".into()),
        }
    }

    /// For a command that ends by itself: it waits for standard error, and so loses no line.
    pub(crate) fn install(&self, tracer: Option<SdkTracer>) -> Result<(), String> {
        self.subscribe(BoxMakeWriter::new(std::io::stderr), tracer)
    }

    /// For a server: nothing waits for standard error, not even a thread that panics.
    pub(super) fn install_queued(
        &self,
        queue: Arc<LogQueue>,
        tracer: Option<SdkTracer>,
    ) -> Result<(), String> {
        self.subscribe(BoxMakeWriter::new(queue), tracer)?;
        std::panic::set_hook(Box::new(log_panic));
        Ok(())
    }

    fn subscribe(&self, writer: BoxMakeWriter, tracer: Option<SdkTracer>) -> Result<(), String> {
        let levels =
            EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).parse(&self.log_level);
        let levels = levels.map_err(|error| format!("--log-level: {error}"))?;
        // The layer would report a failed write on standard error, and panic when that fails too.
        let lines = tracing_subscriber::fmt::layer().log_internal_errors(false);
        let lines = lines.with_writer(writer).with_ansi(false);
        let lines = match self.log_format {
            Format::Json => {
                lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed()
            }
            Format::Text => {
                let fields =
                    tracing_subscriber::fmt::format::debug_fn(|writer, field, value| match field.name() {
                        "message" => write!(writer, "{}", visible(format_args!("{value:?}"))),
                        name => write!(writer, "{name}={}", visible(format_args!("{value:?}"))),
                    });
                lines.with_target(false).fmt_fields(fields.delimited(" ")).boxed()
            }
        };
        // Unless one filter stands before all layers, each of h2's many spans is made, only to be dropped.
        let traces = tracer.is_some();
        let logged = levels.max_level_hint().unwrap_or(LevelFilter::TRACE);
        let wanted = filter_fn(move |site| {
            site.is_event() && *site.level() <= logged || traces && site.target() == TARGET
        })
        .with_max_level_hint(if traces { LevelFilter::TRACE } else { logged });
        let spans = tracer.map(|tracer| {
            let layer =
                tracing_opentelemetry::layer().with_tracer(tracer).with_location(false).with_threads(false);
            let layer = layer.with_target(false).with_tracked_inactivity(false);
            layer.with_filter(filter_fn(|span| span.target() == TARGET))
        });
        // A program that embeds admitd may have a subscriber of its own, which then stays.
        let lines = lines.with_filter(levels.and(filter_fn(is_fit_to_log)));
        let _ = tracing_subscriber::registry().with(lines).with(spans).with(wanted).try_init();
        Ok(())
    }
}

fn is_fit_to_log(event: &Metadata) -> bool {
    // kube logs the bodies that it cannot parse, which may be Secrets.
    let unsafe_to_show = event.target().starts_with("kube_client::client");
    // OpenTelemetry reports its own life cycle at this level.
    let chatter = event.target().starts_with("opentelemetry") && *event.level() == Level::INFO;
    event.is_event() && !unsafe_to_show && !chatter
}

fn log_panic(panic: &PanicHookInfo) {
    let backtrace = Backtrace::capture();
    let backtrace = (backtrace.status() == BacktraceStatus::Captured).then(|| backtrace.to_string());
    let location = panic.location().map(ToString::to_string);
    tracing::error!(cause = panic.payload_as_str(), location, backtrace, "a thread panicked");
}
