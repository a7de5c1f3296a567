//! Keeps one table of the store equal to a cluster's objects: list, watch, resume, and list again.
//!
//! kube's `watcher` is not used because it hides bookmarks and reconnections, and without those nobody can say
//! how stale the store is.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{Method, StatusCode};
use http_body_util::BodyExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use super::connection::{Connection, MAX_REPLY_BYTES, collection_path, escape};
use super::failure::{Failure, within};
use super::health::{Content, Fault, Health};
use super::list::{list, served_version};
use super::metrics::Metrics;
use super::shape::{Arrival, Projection};
use crate::object::{Text, Value};
use crate::state::{Change, Origin, Stored, Writer};

/// The server ends each watch after this long, so that silence for any longer means a dead connection.
const WATCH_SECONDS: std::ops::RangeInclusive<u64> = 20..=30;
const GRACE: Duration = Duration::from_secs(5);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// List each kind once, and give up if that keeps failing.
    Once,
    /// Watch, and keep trying for ever.
    Follow,
}

pub(super) struct Watcher {
    pub(super) connection: Connection,
    pub(super) writer: Writer,
    pub(super) shape: Projection,
    pub(super) health: watch::Sender<Health>,
    pub(super) metrics: Arc<Metrics>,
}

#[derive(Deserialize)]
struct Event<'a> {
    r#type: Text,
    #[serde(borrow)]
    object: &'a RawValue,
}

impl Watcher {
    pub(super) async fn run(mut self, mode: Mode) {
        // Where to resume. Without it, only a new list can tell what has been deleted.
        let mut position = None;
        let mut pause = FIRST_PAUSE;
        loop {
            let started = Instant::now();
            let is_resuming = position.is_some();
            match self.attempt(mode, &mut position).await {
                Ok(()) if mode == Mode::Once => return,
                Ok(()) => {}
                Err(fault) => self.report(fault),
            }
            // A server that refuses an old position is back, so the new list need not wait.
            let has_expired = is_resuming && position.is_none();
            if has_expired || (position.is_some() && started.elapsed() > LONGEST_PAUSE) {
                pause = FIRST_PAUSE;
            } else {
                sleep(pause.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        }
    }

    async fn attempt(&mut self, mode: Mode, position: &mut Option<Text>) -> Result<(), Fault> {
        if position.is_none() {
            *position = self.load().await?;
        }
        match position {
            Some(_) if mode == Mode::Once => self.succeed(Content::Loaded),
            Some(version) => {
                let outcome = self.stream(version).await;
                self.health.send_modify(|health| health.streaming = false);
                if outcome.as_ref().is_err_and(needs_new_list) {
                    *position = None;
                }
                outcome.map_err(|failure| Fault { verb: "watch", failure })?;
            }
            None => self.succeed(Content::Unserved),
        }
        Ok(())
    }

    /// Lists at whichever version is served. Without any, the table is emptied and there is no position.
    async fn load(&mut self) -> Result<Option<Text>, Fault> {
        let failure = match self.relist().await {
            Ok(position) => return Ok(Some(position)),
            Err(failure) => failure,
        };
        // Authorization comes before routing, so a kind that does not exist can be forbidden too.
        let may_be_unserved = failure.has_code(StatusCode::NOT_FOUND)
            || (failure.has_code(StatusCode::FORBIDDEN) && self.health.borrow().content != Content::Loaded);
        // A server without the core group is not a cluster that lacks a feature.
        if !may_be_unserved || self.shape.kind.key.group.is_empty() {
            return Err(Fault { verb: "list", failure });
        }
        match served_version(&self.connection, &self.shape.kind).await {
            Err(other) if failure.has_code(StatusCode::NOT_FOUND) => {
                Err(Fault { verb: "discover", failure: other })
            }
            Ok(Some(version)) if version != self.shape.kind.version => {
                self.shape.kind.version = version;
                self.relist().await.map(Some).map_err(|failure| Fault { verb: "list", failure })
            }
            Ok(Some(_)) | Err(_) => Err(Fault { verb: "list", failure }),
            Ok(None) => {
                if self.health.borrow().content != Content::Unserved {
                    tracing::info!(resource = self.resource(), "the cluster does not serve this resource");
                    self.replace(Vec::new());
                }
                self.health.send_modify(|health| (health.objects, health.confirmed) = (0, Instant::now()));
                Ok(None)
            }
        }
    }

    /// Requests see the old objects until the new list is complete.
    async fn relist(&self) -> Result<Text, Failure> {
        let started = Instant::now();
        let mut objects = Vec::<Arc<Stored>>::new();
        let gather = |arrival: Arrival| {
            let unchanged = self.cached(&arrival.object).filter(|cached| ***cached == arrival.object);
            objects.push(unchanged.unwrap_or_else(|| self.compile(arrival, objects.last())));
        };
        let position = list(&self.connection, &self.shape, "", gather).await?;
        if position.is_empty() {
            return Err(Failure::Malformed("a list has no resourceVersion".into()));
        }
        let count = objects.len();
        self.replace(objects);
        self.health.send_modify(|health| (health.objects, health.confirmed) = (count, started));
        self.metrics.listed(&self.resource());
        Ok(position)
    }

    /// Applies events until the server ends the watch.
    async fn stream(&self, position: &mut Text) -> Result<(), Failure> {
        let seconds = fastrand::u64(WATCH_SECONDS);
        let path = format!(
            "{}?watch=true&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={}",
            collection_path(&self.shape.kind, ""),
            escape(position),
        );
        let opening = self.connection.open(Method::GET, &path, self.shape.accept(false), Bytes::new());
        let mut body = within(2 * GRACE, opening).await?;
        self.health.send_modify(|health| health.streaming = true);
        self.succeed(Content::Loaded);

        let silence = Duration::from_secs(seconds) + GRACE;
        let mut line = Vec::new();
        loop {
            let frame = timeout(silence, body.frame()).await.map_err(|_| Failure::TimedOut(silence))?;
            let Some(Ok(frame)) = frame else {
                self.confirm();
                return frame.and_then(Result::err).map_or(Ok(()), |error| Err(Failure::transport(&error)));
            };
            for piece in frame.into_data().unwrap_or_default().split_inclusive(|&byte| byte == b'\n') {
                line.extend_from_slice(piece);
                if line.len() > MAX_REPLY_BYTES {
                    return Err(Failure::TooLarge);
                }
                if piece.ends_with(b"\n") {
                    *position = self.apply(&std::mem::take(&mut line))?;
                    self.confirm();
                }
            }
        }
    }

    /// Returns the position after the event.
    fn apply(&self, line: &[u8]) -> Result<Text, Failure> {
        let event: Event = serde_json::from_slice(line).map_err(Failure::malformed)?;
        if event.r#type == "ERROR" {
            let status = Value::parse(event.object.get()).unwrap_or_default();
            let code =
                status["code"].as_i64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
            return Err(Failure::refused(code.unwrap_or(StatusCode::GONE), &status));
        }
        let arrival = self.shape.read(event.object.get())?;
        let position = arrival.resource_version.clone();
        if position.is_empty() {
            return Err(Failure::Malformed("an event has no resourceVersion".into()));
        }
        match (event.r#type.as_str(), self.cached(&arrival.object)) {
            // A change to a field that nobody reads must not make plugins rebuild their indexes.
            ("ADDED" | "MODIFIED", Some(cached)) if **cached == arrival.object => {}
            ("ADDED" | "MODIFIED", cached) => {
                self.writer.apply(Change::Put(self.compile(arrival, cached.as_ref())));
                self.health.send_modify(|health| health.objects += usize::from(cached.is_none()));
            }
            ("DELETED", Some(cached)) => {
                let kind = self.shape.kind.key.clone();
                self.writer.apply(Change::Delete {
                    kind,
                    namespace: cached.namespace().into(),
                    name: cached.name().into(),
                });
                self.health.send_modify(|health| health.objects = health.objects.saturating_sub(1));
            }
            ("DELETED" | "BOOKMARK", _) => {}
            _ => return Err(Failure::Malformed("an event has an unknown type".into())),
        }
        Ok(position)
    }

    fn replace(&self, objects: Vec<Arc<Stored>>) {
        self.writer.apply(Change::Replace { kind: self.shape.kind.key.clone(), objects });
    }

    fn cached(&self, object: &Value) -> Option<Arc<Stored>> {
        self.writer.store().get(&self.shape.kind.key, object.namespace(), object.name())
    }

    /// A faulty object is kept all the same: its compiled form says how it behaves.
    fn compile(
        &self,
        Arrival { object, mut faults, .. }: Arrival,
        like: Option<&Arc<Stored>>,
    ) -> Arc<Stored> {
        let (stored, more) =
            self.writer.compile(&object, Origin::Cluster, like.map_or(&Value::Null, |like| like));
        faults.extend(more);
        if !faults.is_empty() {
            let resource = self.resource();
            tracing::warn!(
                resource,
                namespace = stored.namespace(),
                name = stored.name(),
                faults = faults.join("; "),
                "faulty object in the cluster"
            );
            self.metrics.faulty_object(&resource);
        }
        stored
    }

    fn resource(&self) -> String {
        self.shape.kind.qualified()
    }

    fn confirm(&self) {
        self.health.send_modify(|health| health.confirmed = Instant::now());
    }

    fn succeed(&self, content: Content) {
        self.health.send_modify(|health| {
            if health.fault.take().is_some() {
                tracing::info!(resource = self.resource(), "following the cluster again");
            }
            health.content = content;
            health.failures = 0;
        });
    }

    /// A fault is logged when it is new, so that an outage does not flood the log.
    fn report(&self, fault: Fault) {
        let resource = self.resource();
        self.metrics.watch_failed(&resource, &fault.failure);
        self.health.send_modify(|health| {
            if health.fault.as_ref() != Some(&fault) {
                tracing::warn!(
                    resource,
                    fault = fault.explain(&self.shape.kind),
                    "not following the cluster"
                );
            }
            health.failures = health.failures.saturating_add(1);
            health.fault = Some(fault);
        });
    }
}

/// Whether to give up a watch's position. An outage or a lost permission keeps it, which spares a list.
fn needs_new_list(failure: &Failure) -> bool {
    match failure {
        Failure::Refused { code, .. } => !matches!(code.as_u16(), 401 | 403 | 429 | 502 | 503),
        Failure::TooLarge | Failure::Malformed(_) => true,
        Failure::Transport(_) | Failure::TimedOut(_) | Failure::Overloaded => false,
    }
}
