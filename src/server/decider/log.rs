//! `--decision-log`: a JSON line for each decision, written by a thread of its own.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Meter};
use opentelemetry::trace::{TraceContextExt, TraceId};
use serde::Serialize;

use super::backlog::{Backlog, Entry};
use crate::admission::Decision;
use crate::object::patch::{self, Operation};
use crate::object::{GroupVersionResource, UserInfo};

const BACKLOG_BYTES: u32 = 32 << 20;
/// How long waiting lines may hold up the exit.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct DecisionLog {
    backlog: Backlog<Occasion>,
    lines: Lines,
}

struct Occasion {
    time: Timestamp,
    call: &'static str,
    trace: TraceId,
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
        let file = match path.to_str() {
            Some("-") => File::from(io::stdout().as_fd().try_clone_to_owned()?),
            _ => File::options().append(true).create(true).mode(0o600).open(path)?,
        };
        let lines = meter.u64_counter("admitd_decision_log_lines_total");
        let lines = Lines(lines.with_description("Lines of the decision log, written or dropped.").build());
        // An alert on the increase needs the zero.
        ["written", "dropped"].into_iter().for_each(|result| lines.count(result, 0));

        let (backlog, mut waiting) = Backlog::new(BACKLOG_BYTES);
        let (mut sink, counted) = (Sink { out: file, torn: false, failing: false }, lines.clone());
        std::thread::Builder::new().name("decision-log".into()).stack_size(8 << 20).spawn(move || {
            while let Some(mut entry) = waiting.blocking_recv() {
                counted.count(if sink.write(&line(&mut entry)) { "written" } else { "dropped" }, 1);
            }
        })?;
        Ok(Arc::new(Self { backlog, lines }))
    }

    pub(super) fn offer(&self, call: &'static str, decision: &Decision) {
        let trace = opentelemetry::Context::map_current(|current| current.span().span_context().trace_id());
        if !self.backlog.offer(decision, Occasion { time: Timestamp::now(), call, trace }) {
            self.lines.count("dropped", 1);
        }
    }

    pub(super) async fn flush(&self) {
        if tokio::time::timeout(FLUSH_TIMEOUT, self.backlog.drained()).await.is_err() {
            tracing::warn!("the last lines of the decision log were not written");
        }
    }
}

struct Sink<W> {
    out: W,
    /// A full disk may take the start of a line. The next one must not continue it.
    torn: bool,
    failing: bool,
}

impl<W: Write> Sink<W> {
    fn write(&mut self, line: &str) -> bool {
        let text = format!("{}{line}\n", if self.torn { "\n" } else { "" });
        let written = self.write_all(text.as_bytes());
        if let Err(error) = &written
            && !self.failing
        {
            tracing::error!(%error, "cannot write the decision log; lines are dropped until it works again");
        }
        self.failing = written.is_err();
        !self.failing
    }

    fn write_all(&mut self, mut rest: &[u8]) -> io::Result<()> {
        while !rest.is_empty() {
            let (taken, left) = match self.out.write(rest) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(count) => rest.split_at(count.min(rest.len())),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            (self.torn, rest) = (!taken.ends_with(b"\n"), left);
        }
        Ok(())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    time: String,
    call: &'a str,
    uid: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace_id: Option<String>,
    user: &'a UserInfo,
    operation: &'a str,
    resource: &'a GroupVersionResource,
    #[serde(skip_serializing_if = "str::is_empty")]
    subresource: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    namespace: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    dry_run: bool,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    denial: Option<Denial<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    patch: Vec<Operation>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: &'a BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Denial<'a> {
    plugin: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    source: &'a str,
    phase: &'a str,
    code: i32,
    reason: &'a str,
    message: &'a str,
}

fn line(Entry { decision, about, .. }: &mut Entry<Occasion>) -> String {
    // The patch is to show what plugins did, not the API's defaults.
    decision.sent = decision.entered.clone();
    decision.mask_secrets();
    let request = &decision.request;
    let line = Line {
        time: about.time.to_string(),
        call: about.call,
        uid: &request.uid,
        trace_id: (about.trace != TraceId::INVALID).then(|| about.trace.to_string()),
        user: &request.user,
        operation: request.operation.as_str(),
        resource: &request.resource,
        subresource: &request.subresource,
        namespace: &request.namespace,
        name: if request.name.is_empty() {
            request.object["metadata"]["generateName"].text()
        } else {
            &request.name
        },
        dry_run: request.dry_run,
        allowed: decision.allowed(),
        denial: decision.denials.first().map(|denial| Denial {
            plugin: &denial.plugin,
            source: &denial.source,
            phase: denial.phase.as_str(),
            code: denial.status.code,
            reason: &denial.status.reason,
            message: &denial.status.message,
        }),
        patch: if decision.allowed() { patch::diff(&decision.sent, &request.object) } else { Vec::new() },
        warnings: &decision.warnings,
        audit_annotations: &decision.audit_annotations,
    };
    serde_json::to_string(&line).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Disk {
        content: Vec<u8>,
        size: usize,
    }

    impl Write for Disk {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.content.write(&bytes[..bytes.len().min(self.size - self.content.len())])
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_line_that_a_full_disk_tore_does_not_spoil_the_next() {
        let mut sink = Sink { out: Disk { content: Vec::new(), size: 6 }, torn: false, failing: false };
        assert_eq!(["one", "two", "three"].map(|line| sink.write(line)), [true, false, false]);
        sink.out.size = 100;
        assert!(sink.write("four"));
        assert_eq!(sink.out.content, b"one\ntw\nfour\n");
    }
}
