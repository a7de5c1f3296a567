//! `--shadow-state`: judges requests again with a candidate state, after they have been answered.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwapOption;
use futures::StreamExt;
use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Meter};
use tokio::time::Instant;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::difference::{Difference, new_denials};
use crate::admission::{Ask, Attributes, Decision, Denial};
use crate::engine::{Assembly, Engine, StartError};
use crate::server::limits::Limits;
use crate::state::Store;
use crate::telemetry::{Backlog, Entry};

const BACKLOG_BYTES: u32 = 8 << 20;
/// So many may wait for webhooks at once. They share one task, and so at most one core.
const CONCURRENCY: usize = 8;
const TIMEOUT: Duration = Duration::from_secs(35);

pub(super) struct Shadow {
    paths: Vec<PathBuf>,
    backlog: Backlog<(Decision, Engine, Ask)>,
    limits: Arc<Limits>,
    judge: Arc<Judge>,
}

struct Judge {
    /// None until the live state has loaded.
    store: ArcSwapOption<Store>,
    results: Counter<u64>,
    denials: Counter<u64>,
}

impl Shadow {
    pub(super) fn start(paths: Vec<PathBuf>, limits: Arc<Limits>, meter: &Meter) -> Arc<Self> {
        let results = (meter.u64_counter("admitd_shadow_decisions_total"))
            .with_description("Decisions, by how the answer with --shadow-state compares.")
            .build();
        let denials = (meter.u64_counter("admitd_shadow_denials_total"))
            .with_description(
                "Requests that a policy, webhook or plugin denies with --shadow-state, and not live.",
            )
            .build();
        let judge = Arc::new(Judge { store: ArcSwapOption::empty(), results, denials });
        for result in Difference::ALL {
            judge.count(result, 0);
        }
        let (backlog, waiting) = Backlog::new(BACKLOG_BYTES);
        let working = judge.clone();
        tokio::spawn(async move {
            // With a pause before each, busy workers give the shadow no more than one caller's share.
            let turns = UnboundedReceiverStream::new(waiting).then(async |entry| {
                tokio::task::yield_now().await;
                entry
            });
            turns.for_each_concurrent(CONCURRENCY, |entry| working.compare(entry)).await;
        });
        Arc::new(Self { paths, backlog, limits, judge })
    }

    pub(super) fn follow_state(&self, assembly: &Assembly) -> Result<(), StartError> {
        let judge = self.judge.clone();
        let followed = assembly.follow_overlay(&self.paths, move |store| judge.store.store(Some(store)));
        followed.map_err(|cause| StartError::about("--shadow-state", cause))
    }

    pub(super) fn offer(&self, engine: &Engine, ask: Ask, live: &Decision) {
        let live = live.for_observer();
        let bytes = live.heap();
        if self.limits.is_busy() || !self.backlog.offer((live, engine.clone(), ask), bytes) {
            self.judge.count(Difference::Shed, 1);
        }
    }
}

impl Judge {
    fn count(&self, result: Difference, decisions: u64) {
        self.results.add(decisions, &[KeyValue::new("result", result.label())]);
    }

    async fn compare(&self, mut entry: Entry<(Decision, Engine, Ask)>) {
        let (live, engine, ask) = &mut entry.item;
        let Some(store) = self.store.load_full() else { return self.count(Difference::Shed, 1) };
        let request = Attributes { object: live.sent.clone(), ..live.request.clone() };
        let ask = Ask {
            explain: false,
            record_changes: false,
            all_violations: true,
            deadline: Some(Instant::now() + TIMEOUT),
            // The shadow has its own bound, and must take no room from live requests.
            budget: None,
            ..*ask
        };
        let Ok(mut shadow) = engine.decide_on(store, request, ask).await else {
            return self.count(Difference::Undecided, 1);
        };
        let result = Difference::between(live, &shadow);
        if result != Difference::Agreed || !shadow.allowed() {
            live.mask_secrets();
            shadow.mask_secrets();
            self.report(result, live, &shadow);
        }
        self.count(result, 1);
    }

    /// Logs a line for each policy that would deny, or else one for the difference.
    fn report(&self, result: Difference, live: &Decision, shadow: &Decision) {
        let denials = new_denials(live, shadow);
        if denials.is_empty() && result != Difference::Agreed {
            log(result, &live.request, shadow.denials.first().or(live.denials.first()));
        }
        for denial in denials {
            log(result, &live.request, Some(denial));
            let plugin = KeyValue::new("plugin", denial.plugin.to_string());
            self.denials.add(1, &[plugin, KeyValue::new("policy", denial.source.to_string())]);
        }
    }
}

fn log(result: Difference, request: &Attributes, denial: Option<&Denial>) {
    tracing::info!(
        result = result.label(),
        uid = request.uid.as_str(),
        user = request.user.username,
        operation = request.operation.as_str(),
        resource = request.resource.resource.as_str(),
        namespace = request.namespace.as_str(),
        name = request.display_name(),
        plugin = denial.map(|denial| denial.plugin.as_str()),
        source = denial.map(|denial| denial.source.as_str()),
        denial = denial.map(|denial| denial.status.message.as_str()),
        "the shadow state disagrees"
    );
}
