//! What a request carries through the chain, besides its attributes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::exposure::Exposure;
use super::footprint::Footprint;
use super::steps::Steps;
use super::warnings::Warnings;
use super::{
    Ask, Attributes, Charge, Decision, Denial, Outcome, Phase, Reinvocation, Status, Step, Undecided, Verdict,
};
use crate::api::{ApiType, Findings};
use crate::object::{MAX_OBJECT_BYTES, Text, Value};
use crate::state::Store;
use crate::state::database::PendingCharge;

/// With this many denials found, a request for all violations stops too.
const MAX_DENIALS: usize = 1000;
/// The same for the length of their messages, each of which may repeat a long name.
const MAX_DENIAL_BYTES: usize = MAX_OBJECT_BYTES;

/// An object that a rule has changed at another version, and the same at the request's.
pub(crate) struct ConvertedBack {
    pub(crate) before: Value,
    pub(crate) after: Value,
}

/// A request's view of the state, and everything that plugins say about it.
pub struct Context {
    store: Arc<Store>,
    api_type: Option<ApiType>,
    ask: Ask,
    pub(super) plugin: Text,
    phase: Phase,
    reinvocation: Reinvocation,
    warnings: Warnings,
    annotations: BTreeMap<String, String>,
    steps: Steps,
    denials: Vec<Denial>,
    denial_bytes: usize,
    pub(super) exposure: Exposure,
    pub(crate) footprint: Footprint,
    /// The source of the denial that is on its way up to the chain.
    stopping_source: Text,
    pub(crate) findings: Findings,
    pub(crate) charges: Vec<Charge>,
    pub(crate) pending_charge: Option<PendingCharge>,
    /// Whether the name that validators see was made up for them.
    pub(crate) is_name_generated: bool,
    /// The latest one.
    pub(crate) converted_back: Option<Arc<ConvertedBack>>,
    /// When the metrics last read the clock.
    pub(crate) last_timed: Option<std::time::Instant>,
    /// None unless they are asked for.
    pub(super) policy_runs: Option<Vec<super::PolicyRun>>,
}

impl Context {
    pub(crate) fn new(store: Arc<Store>, api_type: Option<ApiType>, ask: Ask) -> Self {
        Self {
            store,
            api_type,
            ask,
            plugin: Text::default(),
            phase: ask.only.unwrap_or(Phase::Admit),
            reinvocation: Reinvocation::default(),
            warnings: Warnings::default(),
            annotations: BTreeMap::new(),
            steps: Steps::default(),
            denials: Vec::new(),
            denial_bytes: 0,
            exposure: Exposure {
                shows_messages: ask.show_secret_messages,
                is_inherited: ask.inherits_secret,
                ..Exposure::default()
            },
            footprint: Footprint::new(ask.budget),
            stopping_source: Text::default(),
            findings: Findings::default(),
            charges: Vec::new(),
            pending_charge: None,
            is_name_generated: false,
            converted_back: None,
            last_timed: None,
            policy_runs: ask.policy_runs.then(Vec::new),
        }
    }

    /// The state to read. A reload does not replace it under a request.
    pub fn store(&self) -> &Arc<Store> {
        &self.store
    }

    /// A new top layer of the state, for objects that only this request is to see.
    pub(crate) fn own_layer(&mut self) -> &Store {
        self.store = Arc::new(Store::for_one_call(self.store.clone()));
        &self.store
    }

    /// The schema of the request's object, if it is built in or has a CRD.
    pub(crate) fn api_type(&self) -> Option<&ApiType> {
        self.api_type.as_ref()
    }

    /// When the caller stops waiting. Only work that never yields needs to look.
    pub fn deadline(&self) -> Option<Instant> {
        self.ask.deadline
    }

    /// The trace to pass on in outgoing calls.
    pub(crate) fn trace(&self) -> opentelemetry::Context {
        opentelemetry::Context::current()
    }

    /// The means to ask for a second mutating pass, and to remember something until then.
    pub fn reinvocation(&mut self) -> &mut Reinvocation {
        &mut self.reinvocation
    }

    /// Adds a warning for the user.
    pub fn warn(&mut self, text: impl Into<String>) {
        self.warnings.add(text.into());
        self.exposure.warned_by.resize(self.warnings.len(), self.plugin.clone());
    }

    /// Adds an audit annotation under a `prefix/name` key. A key keeps its first value.
    pub fn annotate(&mut self, key: impl Into<String>, value: impl Into<String>) {
        self.annotations.entry(key.into()).or_insert_with(|| value.into());
    }

    /// Whether steps are wanted.
    pub(crate) fn explains(&self) -> bool {
        self.ask.explain
    }

    /// Whether a step with this outcome is wanted, for an explanation or for the decision log.
    pub(crate) fn records(&self, outcome: Outcome) -> bool {
        self.ask.explain
            || (self.ask.record_changes && self.phase == Phase::Admit && outcome != Outcome::Skipped)
    }

    /// Holds the object to the limit on growth, and takes room for all that the request now holds.
    /// `bodies` is the number of webhook calls that are about to be written.
    pub(crate) fn weigh(&mut self, request: &Attributes, bodies: usize) -> Result<(), Undecided> {
        self.footprint.weigh(request, self.steps.bytes() + self.denial_bytes, bodies)
    }

    /// Adds a step for the running plugin, or for one of its webhooks or policies, if steps are wanted.
    pub(crate) fn step(
        &mut self,
        source: &str,
        outcome: Outcome,
        detail: impl ToString,
    ) -> Option<&mut Step> {
        self.records(outcome).then(|| {
            self.steps.push(Step {
                plugin: self.plugin.clone(),
                source: source.into(),
                phase: self.phase,
                round: u32::from(self.reinvocation.is_second_pass()),
                outcome,
                detail: detail.to_string(),
                duration: Duration::ZERO,
                change: None,
            })
        })
    }

    /// Refuses the request on behalf of a webhook, policy or check. When all violations are wanted,
    /// this returns `Ok`, so that the plugin goes on to the next.
    pub fn deny(&mut self, source: &str, status: Status) -> Verdict {
        let has_room = self.denials.len() + 1 < MAX_DENIALS
            && self.denial_bytes + status.message.len() < MAX_DENIAL_BYTES;
        if self.ask.all_violations && has_room {
            self.note_denial(source.into(), status);
            return Ok(());
        }
        self.stopping_source = source.into();
        Err(status.into())
    }

    /// The denials so far, which only a request for all violations outlives. With any, have no side effect.
    pub fn denials(&self) -> &[Denial] {
        &self.denials
    }

    /// Says who acts from now on; the engine itself has no name.
    pub(crate) fn enter(&mut self, plugin: &Text, phase: Phase) {
        self.plugin.clone_from(plugin);
        self.reinvocation.enter(plugin);
        self.phase = phase;
    }

    pub(super) fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Passes on a denial that the running plugin returned.
    pub(super) fn relay(&mut self, status: Status) -> Verdict {
        let source = std::mem::take(&mut self.stopping_source);
        self.deny(&source, status)
    }

    fn note_denial(&mut self, source: Text, status: Status) {
        // The second mutating pass finds again what the first one found.
        if !self.denials.iter().any(|known| known.plugin == self.plugin && known.status == status) {
            self.denial_bytes += status.message.len();
            self.denials.push(Denial { status, plugin: self.plugin.clone(), source, phase: self.phase });
        }
    }

    /// `stopped_by` is the denial that ended the chain, if one did.
    pub(crate) fn into_decision(
        mut self,
        request: Attributes,
        sent: Value,
        entered: Value,
        stopped_by: Option<Status>,
    ) -> Decision {
        if let Some(status) = stopped_by {
            let source = std::mem::take(&mut self.stopping_source);
            self.note_denial(source, status);
        }
        Decision {
            request,
            charges: if self.denials.is_empty() { self.charges } else { Vec::new() },
            receipt: self.pending_charge.filter(|_| self.denials.is_empty()).and_then(PendingCharge::keep),
            denials: self.denials,
            warnings: self.warnings.into_list(),
            audit_annotations: self.annotations,
            steps: self.steps.into_list(),
            exposure: self.exposure,
            _share: self.footprint.share,
            sent,
            entered,
            findings: self.findings,
            policy_runs: self.policy_runs.unwrap_or_default(),
        }
    }
}
