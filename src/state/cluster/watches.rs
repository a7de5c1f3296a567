//! The set of watches: those that plugins named at start-up, and those that policies' params need for now.
//!
//! They run on one thread of their own, so that parsing and compiling never hold up a request.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use arc_swap::ArcSwap;
use dashmap::{DashMap, Entry};
use foldhash::fast::RandomState;
use http::StatusCode;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::connection::Connection;
use super::health::{Content, Health};
use super::metrics::Metrics;
use super::params;
use super::shape::Projection;
use super::watch::{Mode, Watcher};
use crate::state::kind::GroupKind;
use crate::state::{Change, Kind, LiveError, State, Writer};

const MAX_WATCHES: usize = 256;
/// How long a request, and how long start-up, waits for the first list of a kind of params.
const REQUEST_PATIENCE: Duration = Duration::from_secs(5);
const START_PATIENCE: Duration = Duration::from_secs(10);
/// A command gives up on a kind after this many failures, or after one once its patience is over.
const ATTEMPTS: u32 = 3;
const TICK: Duration = Duration::from_millis(250);
/// A watch on demand ends after it has gone unasked from one sweep to the next.
const SWEEP: Duration = Duration::from_secs(120);

pub(super) struct Watches {
    connection: Connection,
    state: Weak<State>,
    mode: Mode,
    metrics: Arc<Metrics>,
    runtime: Handle,
    /// What plugins have asked for: at start-up, and after an upgrade.
    permanent: ArcSwap<Vec<Projection>>,
    running: DashMap<GroupKind, Watch, RandomState>,
}

struct Watch {
    shape: Arc<Projection>,
    health: watch::Receiver<Health>,
    /// Whether params have been asked of it since the last sweep.
    asked: AtomicBool,
    _task: AbortOnDropHandle<()>,
}

impl super::Cluster {
    /// Returns once the store also has the kinds and fields that plugins have asked for since the start.
    pub(crate) async fn load_new_interests(&self, state: &Arc<State>) -> Result<(), LiveError> {
        self.watches()?.watch_interests(state);
        self.loaded().await
    }
}

impl Watches {
    pub(super) fn start(
        connection: &Connection,
        state: &Arc<State>,
        mode: Mode,
        metrics: Arc<Metrics>,
        shutdown: CancellationToken,
    ) -> Result<Arc<Self>, String> {
        let connection = connection.clone();
        let state = state.clone();
        let (started, outcome) = std::sync::mpsc::channel();
        let work = move || {
            let begin = |runtime: tokio::runtime::Runtime| {
                let entered = runtime.enter();
                let watches = Arc::new(Self {
                    // A client of their own keeps live reads off this thread.
                    connection: connection.for_this_runtime()?,
                    state: Arc::downgrade(&state),
                    mode,
                    metrics,
                    runtime: runtime.handle().clone(),
                    permanent: ArcSwap::default(),
                    running: DashMap::default(),
                });
                watches.watch_interests(&state);
                drop(entered);
                Ok((runtime, watches))
            };
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let begun = runtime.map_err(|error| error.to_string()).and_then(begin);
            let _ = started.send(begun.as_ref().map(|(_, watches)| watches.clone()).map_err(String::clone));
            if let Ok((runtime, watches)) = begun {
                runtime.block_on(shutdown.run_until_cancelled(watches.supervise(&state)));
            }
        };
        let thread = std::thread::Builder::new().name("state-cluster".into()).stack_size(8 << 20);
        thread.spawn(work).map_err(|error| error.to_string())?;
        outcome.recv().map_err(|error| error.to_string())?
    }

    /// Starts a watch for each kind of which plugins read more than is being watched.
    pub(super) fn watch_interests(&self, state: &Arc<State>) {
        let wanted: Vec<_> = state.interests().into_iter().map(Projection::of).collect();
        for shape in &wanted {
            let is_enough = |watch: &Watch| watch.shape.is_whole() || *watch.shape == *shape;
            if !self.running.get(&shape.kind.key).is_some_and(|watch| is_enough(&watch)) {
                self.running.insert(shape.kind.key.clone(), self.spawn(state, shape.clone()));
            }
        }
        self.permanent.store(Arc::new(wanted));
    }

    fn spawn(&self, state: &Arc<State>, shape: Projection) -> Watch {
        let (sender, health) = watch::channel(Health::new());
        self.metrics.watch_started(&shape.kind.qualified());
        let watcher = Watcher {
            connection: self.connection.clone(),
            writer: Writer::of_base(state),
            shape: shape.clone(),
            health: sender,
            metrics: self.metrics.clone(),
        };
        let task = AbortOnDropHandle::new(self.runtime.spawn(watcher.run(self.mode)));
        Watch { shape: Arc::new(shape), health, asked: AtomicBool::new(false), _task: task }
    }

    /// Params are watched before a request asks for them, so that they are in the cache during an outage.
    async fn supervise(&self, state: &Arc<State>) {
        if self.mode == Mode::Once {
            return std::future::pending().await;
        }
        let mut swept = Instant::now();
        loop {
            for reference in params::references(state) {
                // A request that needs a kind beyond the limit is told so.
                let _ = self.demand(&reference.kind);
            }
            if swept.elapsed() >= SWEEP {
                swept = Instant::now();
                self.sweep(state);
            }
            sleep(TICK).await;
        }
    }

    /// Runs on the watches' thread, so no watch that it ends can still write.
    pub(super) fn sweep(&self, state: &Arc<State>) {
        self.running.retain(|key, watch| {
            if watch.asked.swap(false, Ordering::Relaxed) {
                return true;
            }
            match self.permanent.load().iter().find(|shape| shape.kind.key == *key) {
                Some(shape) if shape.is_whole() == watch.shape.is_whole() => {}
                Some(shape) => *watch = self.spawn(state, shape.clone()),
                None => {
                    Writer::of_base(state).apply(Change::Replace { kind: key.clone(), objects: Vec::new() });
                    return false;
                }
            }
            true
        });
    }

    /// Makes sure that whole objects of a kind are watched.
    fn demand(&self, kind: &Kind) -> Result<watch::Receiver<Health>, LiveError> {
        let ask = |watch: &Watch| {
            watch.asked.store(true, Ordering::Relaxed);
            watch.health.clone()
        };
        if let Some(watch) = self.running.get(&kind.key).filter(|watch| watch.shape.is_whole()) {
            return Ok(ask(&watch));
        }
        let refuse = |cause| LiveError(format!("cannot watch {}: {cause}", kind.qualified()));
        let state = self.state.upgrade().ok_or_else(|| refuse("admitd is stopping".into()))?;
        let is_full = self.running.len() >= MAX_WATCHES;
        match self.running.entry(kind.key.clone()) {
            Entry::Occupied(entry) if entry.get().shape.is_whole() => Ok(ask(entry.get())),
            Entry::Vacant(_) if is_full => Err(refuse(format!("admitd watches {MAX_WATCHES} kinds already"))),
            entry => Ok(ask(&entry.insert(self.spawn(&state, Projection::whole(kind.clone()))))),
        }
    }

    /// Whether the cluster serves a kind, once the store has its whole objects.
    pub(super) async fn follow(&self, kind: &Kind) -> Result<bool, LiveError> {
        let mut health = self.demand(kind)?;
        if !health.borrow().is_settled() {
            let _ = timeout(REQUEST_PATIENCE, health.wait_for(Health::is_settled)).await;
        }
        let health = health.borrow();
        match (health.content, &health.fault) {
            (Content::Loaded, _) => Ok(true),
            (_, Some(fault)) => Err(LiveError(fault.explain(kind))),
            (Content::Unserved, None) => Ok(false),
            (Content::Unknown, None) => Err(LiveError(format!("{} are not yet loaded", kind.qualified()))),
        }
    }

    pub(super) fn shape(&self, kind: &GroupKind) -> Option<Arc<Projection>> {
        self.running.get(kind).map(|watch| watch.shape.clone())
    }

    pub(super) fn is_down(&self, kind: &GroupKind) -> bool {
        self.running.get(kind).is_some_and(|watch| watch.health.borrow().is_outage())
    }

    pub(super) fn health(&self) -> Vec<(Kind, Health)> {
        self.running.iter().map(|watch| (watch.shape.kind.clone(), watch.health.borrow().clone())).collect()
    }

    /// The health of those kinds that plugins named and the store does not have yet.
    fn missing(&self) -> Vec<(Kind, Health)> {
        let permanent = self.permanent.load();
        let all = permanent.iter().filter_map(|shape| {
            Some((shape.kind.clone(), self.running.get(&shape.kind.key)?.health.borrow().clone()))
        });
        all.filter(|(_, health)| health.content == Content::Unknown).collect()
    }

    /// Waits for the kinds that plugins named. When reading once, it gives up on those that keep failing.
    pub(super) async fn loaded(&self) -> Result<(), LiveError> {
        let started = Instant::now();
        loop {
            let missing = self.missing();
            let attempts = if started.elapsed() < START_PATIENCE { ATTEMPTS } else { 1 };
            if missing.is_empty() {
                return Ok(());
            }
            if self.mode == Mode::Once && missing.iter().all(|(_, health)| health.failures >= attempts) {
                return Err(summarize(missing));
            }
            sleep((started.elapsed() / 10).clamp(Duration::from_millis(2), TICK)).await;
        }
    }

    /// Gives the params that policies refer to a chance to load. One that fails is its policy's trouble.
    pub(super) async fn params_settled(&self, state: &State) {
        let watches: Vec<_> = params::references(state).iter().flat_map(|it| self.demand(&it.kind)).collect();
        let settled = async {
            for mut health in watches {
                let _ = health.wait_for(Health::is_settled).await;
            }
        };
        let _ = timeout(START_PATIENCE, settled).await;
    }
}

/// One line for each different cause: every missing permission, but an outage only once.
fn summarize(missing: Vec<(Kind, Health)>) -> LiveError {
    let mut faults: Vec<_> =
        missing.into_iter().filter_map(|(kind, health)| Some((kind, health.fault?))).collect();
    faults.dedup_by(|(_, later), (_, earlier)| {
        later.failure == earlier.failure && !later.failure.has_code(StatusCode::FORBIDDEN)
    });
    LiveError(faults.iter().map(|(kind, fault)| fault.explain(kind)).collect::<Vec<_>>().join("; "))
}
