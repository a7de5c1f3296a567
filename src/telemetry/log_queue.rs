//! The server's way to standard error. A thread of its own writes the lines, so a reader that stalls holds up nothing.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use opentelemetry::metrics::Meter;

use super::{Backlog, LineWriter};
use crate::object::visible_json;

const BACKLOG_BYTES: u32 = 4 << 20;
/// How long waiting lines may hold up the exit.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct LogQueue {
    backlog: Backlog<String>,
    dropped: Arc<AtomicU64>,
}

impl LogQueue {
    pub(super) fn start() -> io::Result<Arc<Self>> {
        let (backlog, mut waiting) = Backlog::<String>::new(BACKLOG_BYTES);
        let dropped = Arc::<AtomicU64>::default();
        let queue = Self { backlog, dropped: dropped.clone() };
        std::thread::Builder::new().name("log".into()).spawn(move || {
            let mut writer = LineWriter::new(io::stderr());
            let mut reported = 0;
            while let Some(line) = waiting.blocking_recv() {
                if writer.write(&line.item).is_err() {
                    dropped.fetch_add(1, Ordering::Relaxed);
                    continue;
                }
                let lines = dropped.load(Ordering::Relaxed) - reported;
                if lines > 0 && waiting.is_empty() {
                    tracing::warn!(lines, "log lines were dropped, since standard error did not take them");
                    reported += lines;
                }
            }
        })?;
        Ok(Arc::new(queue))
    }

    pub(super) fn count_drops(&self, meter: &Meter) {
        let dropped = self.dropped.clone();
        (meter.u64_observable_counter("admitd_log_lines_dropped_total"))
            .with_description("Log lines that standard error did not take.")
            .with_callback(move |counter| counter.observe(dropped.load(Ordering::Relaxed), &[]))
            .build();
    }

    /// Gives up in silence, as there is nowhere to complain.
    pub(super) async fn flush(&self) {
        _ = tokio::time::timeout(FLUSH_TIMEOUT, self.backlog.drained()).await;
    }
}

/// The subscriber writes each event in one call.
impl Write for &LogQueue {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        // A line of text has its escapes already, and one of JSON lacks some.
        let line = visible_json(String::from_utf8_lossy(event.trim_ascii_end()).into_owned());
        let bytes = line.capacity();
        if !self.backlog.offer(line, bytes) {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
