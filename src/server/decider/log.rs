//! `--decision-log`: a JSON line for each decision, written by a thread of its own.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Meter};

use super::record::Record;
use crate::admission::Decision;
use crate::telemetry::{Backlog, LineWriter};

const BACKLOG_BYTES: u32 = 32 << 20;
/// How long waiting lines may hold up the exit.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct DecisionLog {
    /// An entry without a record only wakes the thread.
    backlog: Backlog<Option<Record>>,
    reopen_wanted: Arc<AtomicBool>,
    lines: Lines,
}

#[derive(Clone)]
struct Lines(Counter<u64>);

impl Lines {
    fn count(&self, result: &'static str, lines: u64) {
        self.0.add(lines, &[KeyValue::new("result", result)]);
    }
}

impl DecisionLog {
    pub(super) fn open(path: &Path, meter: &Meter) -> io::Result<Arc<Self>> {
        let lines = meter.u64_counter("admitd_decision_log_lines_total");
        let lines = Lines(lines.with_description("Lines of the decision log, written or dropped.").build());
        // An alert on the increase needs the zero.
        lines.count("written", 0);
        lines.count("dropped", 0);

        let mut file =
            LogFile { path: path.into(), writer: open(path)?, failing: false, lines: lines.clone() };
        let (backlog, mut waiting) = Backlog::new(BACKLOG_BYTES);
        let reopen_wanted = Arc::<AtomicBool>::default();
        let log = Self { backlog, reopen_wanted: reopen_wanted.clone(), lines };
        std::thread::Builder::new().name("decision-log".into()).stack_size(8 << 20).spawn(move || {
            while let Some(mut entry) = waiting.blocking_recv() {
                if reopen_wanted.swap(false, Ordering::Relaxed) {
                    file.reopen();
                }
                if let Some(record) = &mut entry.item {
                    file.write(&record.line());
                }
            }
        })?;
        Ok(Arc::new(log))
    }

    pub(super) fn offer(&self, call: &'static str, decision: &Decision) {
        let decision = decision.for_observer();
        let bytes = decision.heap();
        if !self.backlog.offer(Some(Record::new(call, decision)), bytes) {
            self.lines.count("dropped", 1);
        }
    }

    /// The next line goes to the file that has the log's name by then.
    pub(super) fn reopen(&self) {
        self.reopen_wanted.store(true, Ordering::Relaxed);
        // If there is no room for this, the thread is awake already.
        self.backlog.offer(None, 0);
    }

    pub(super) async fn flush(&self) {
        if tokio::time::timeout(FLUSH_TIMEOUT, self.backlog.drained()).await.is_err() {
            tracing::warn!("the last lines of the decision log were not written");
        }
    }
}

struct LogFile {
    path: PathBuf,
    writer: LineWriter<File>,
    failing: bool,
    lines: Lines,
}

impl LogFile {
    fn reopen(&mut self) {
        match open(&self.path) {
            Ok(writer) => {
                self.writer = writer;
                tracing::info!("decision log reopened");
            }
            Err(error) => {
                tracing::error!(%error, "cannot reopen the decision log; the old file stays in use")
            }
        }
    }

    fn write(&mut self, line: &str) {
        let written = self.writer.write(line);
        if let Err(error) = &written
            && !self.failing
        {
            tracing::error!(%error, "cannot write the decision log; lines are dropped until it works again");
        }
        self.failing = written.is_err();
        self.lines.count(if self.failing { "dropped" } else { "written" }, 1);
    }
}

fn open(path: &Path) -> io::Result<LineWriter<File>> {
    Ok(LineWriter::new(match path.to_str() {
        Some("-") => File::from(io::stdout().as_fd().try_clone_to_owned()?),
        _ => File::options().append(true).create(true).mode(0o600).open(path)?,
    }))
}
