//! `--shadow-state`: judges requests again with a candidate state, after they have been answered.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use arc_swap::ArcSwapOption;
use futures::StreamExt;
use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Meter};
use regex::Regex;
use tokio::time::Instant;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::weight::weight;
use crate::admission::{Ask, Attributes, Decision};
use crate::engine::{Assembly, Engine, StartError};
use crate::object::Text;
use crate::server::limits::Limits;
use crate::state::Store;
use crate::telemetry::{Backlog, Entry};

const BACKLOG_BYTES: u32 = 8 << 20;
/// So many may wait for webhooks at once. They share one task, and so at most one core.
const CONCURRENCY: usize = 8;
const TIMEOUT: Duration = Duration::from_secs(35);

const AGREED: &str = "agreed";
const WOULD_DENY: &str = "would_deny";
const WOULD_ALLOW: &str = "would_allow";
const OTHER_DENIAL: &str = "other_denial";
const OTHER_OBJECT: &str = "other_object";
const OTHER_WARNINGS: &str = "other_warnings";
const UNDECIDED: &str = "undecided";
const SHED: &str = "shed";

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
}

impl Shadow {
    pub(super) fn start(paths: Vec<PathBuf>, limits: Arc<Limits>, meter: &Meter) -> Arc<Self> {
        let results = (meter.u64_counter("admitd_shadow_decisions_total"))
            .with_description("Decisions, by how the answer with --shadow-state compares.")
            .build();
        let judge = Arc::new(Judge { store: ArcSwapOption::empty(), results });
        for result in
            [AGREED, WOULD_DENY, WOULD_ALLOW, OTHER_DENIAL, OTHER_OBJECT, OTHER_WARNINGS, UNDECIDED, SHED]
        {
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
        if self.limits.is_busy()
            || !self.backlog.offer((live.without_steps(), engine.clone(), ask), weight(live))
        {
            self.judge.count(SHED, 1);
        }
    }
}

impl Judge {
    fn count(&self, result: &'static str, decisions: u64) {
        self.results.add(decisions, &[KeyValue::new("result", result)]);
    }

    async fn compare(&self, mut entry: Entry<(Decision, Engine, Ask)>) {
        let (live, engine, ask) = &mut entry.item;
        let Some(store) = self.store.load_full() else { return self.count(SHED, 1) };
        let request = Attributes { object: live.sent.clone(), ..live.request.clone() };
        let ask = Ask { explain: false, deadline: Some(Instant::now() + TIMEOUT), ..*ask };
        let Ok(mut shadow) = engine.decide_on(store, request, ask).await else {
            return self.count(UNDECIDED, 1);
        };
        let result = difference(live, &shadow);
        if result != AGREED {
            live.mask_secrets();
            shadow.mask_secrets();
            report(result, live, &shadow);
        }
        self.count(result, 1);
    }
}

fn difference(live: &Decision, shadow: &Decision) -> &'static str {
    // A message may hold a generated name, so denials are told apart by who gave them.
    let denier = |decision: &Decision| -> Option<(Text, Text, i32)> {
        decision
            .denials
            .first()
            .map(|denial| (denial.plugin.clone(), denial.source.clone(), denial.status.code))
    };
    let (live_object, shadow_object) = (&live.request.object, &shadow.request.object);
    match (denier(live), denier(shadow)) {
        (None, Some(_)) => WOULD_DENY,
        (Some(_), None) => WOULD_ALLOW,
        (Some(live), Some(shadow)) if live != shadow => OTHER_DENIAL,
        (None, None)
            if live_object != shadow_object && !alike(&live_object.to_json(), &shadow_object.to_json()) =>
        {
            OTHER_OBJECT
        }
        _ if !alike(&live.warnings.join("\n"), &shadow.warnings.join("\n")) => OTHER_WARNINGS,
        _ => AGREED,
    }
}

/// Equal but for the random names of token volumes.
fn alike(a: &str, b: &str) -> bool {
    static TOKEN_VOLUME: LazyLock<Result<Regex, regex::Error>> =
        LazyLock::new(|| Regex::new("kube-api-access-[a-z0-9]{5}"));
    a == b || TOKEN_VOLUME.as_ref().is_ok_and(|random| random.split(a).eq(random.split(b)))
}

fn report(result: &str, live: &Decision, shadow: &Decision) {
    let (request, denial) = (&live.request, shadow.denials.first().or(live.denials.first()));
    tracing::info!(
        result,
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
