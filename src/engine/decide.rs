//! The way of a request: entry, Admit, the prepared view, Validate. Every front calls this.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::DropGuard;

use super::chains::{Chains, Phases};
use super::entry::Entered;
use super::served::Served;
use super::validation::findings_of;
use super::{Validation, context, entry};
use crate::admission::{
    Ask, Attributes, Context, Decision, Operation, Phase, Plugin, Rejection, Share, Status, Target,
    Undecided, Verdict,
};
use crate::api::Strategy;
use crate::object::{GroupVersionResource, Text, Value};
use crate::state::{State, Store};

/// How long a request waits for the state to load, as in kube-apiserver.
const SYNC_WAIT: Duration = Duration::from_secs(10);
/// A wait for the state ends this long before the deadline, so that the caller still gets the answer.
const REPLY_MARGIN: Duration = Duration::from_millis(50);

/// An assembled admission chain with its state. Clones share both.
#[derive(Clone)]
pub struct Engine {
    pub(super) chains: Arc<Chains>,
    pub(super) state: Arc<State>,
    pub(super) validation: Validation,
    /// None if nothing is validated.
    pub(super) served: Option<Arc<Served>>,
    pub(super) show_secret_messages: bool,
    pub(super) _running: Arc<DropGuard>,
}

/// Which phases can act on a class of requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Handles {
    /// A mutating plugin can change or refuse it.
    pub mutates: bool,
    /// A validating plugin, or the API's own validation, can refuse it, warn or annotate.
    pub validates: bool,
}

impl Engine {
    /// Decides a request. An error is no decision, and the request must not go ahead.
    pub async fn decide(&self, request: Attributes, ask: Ask) -> Result<Decision, Undecided> {
        if !self.state.is_ready() {
            let mut waiting = Share::of(ask.budget);
            waiting.grow_to(request.heap_beyond(&Value::Null))?;
            let patience = Instant::now() + SYNC_WAIT;
            let in_time = ask.deadline.and_then(|deadline| deadline.checked_sub(REPLY_MARGIN));
            let until = in_time.map_or(patience, |in_time| in_time.min(patience));
            if timeout_at(until, self.state.ready()).await.is_err() {
                return not_ready(self.state.store(), request, ask);
            }
        }
        if request.min_revision > 0 {
            Box::pin(self.wait_for_revision(&request, ask)).await?;
        }
        self.decide_on(self.state.store(), request, ask).await
    }

    async fn wait_for_revision(&self, request: &Attributes, ask: Ask) -> Result<(), Undecided> {
        if self.state.revision().is_none() {
            return Err(Undecided::invalid("min_revision", "this server has no --store"));
        }
        let mut waiting = Share::of(ask.budget);
        let mut seen = pin!(self.state.reached(request.min_revision));
        if seen.as_mut().now_or_never().is_some() {
            return Ok(());
        }
        waiting.grow_to(request.heap_beyond(&Value::Null))?;
        let until = ask.deadline.unwrap_or_else(|| Instant::now() + SYNC_WAIT);
        timeout_at(until, seen).await.map_err(|_| Undecided::DeadlineExceeded)
    }

    /// Decides against a given store, such as an overlay, which the caller knows to be loaded.
    pub(crate) async fn decide_on(
        &self,
        store: Arc<Store>,
        request: Attributes,
        ask: Ask,
    ) -> Result<Decision, Undecided> {
        // Pinned at once, since each wrapper would otherwise hold and copy all of it.
        let run = pin!(self.run(store, request, ask));
        let run = AssertUnwindSafe(run).catch_unwind();
        let outcome = match ask.deadline {
            Some(deadline) => timeout_at(deadline, run).await.map_err(|_| Undecided::DeadlineExceeded)?,
            None => run.await,
        };
        outcome.unwrap_or_else(|_| Err(Undecided::Internal("the admission chain panicked".into())))
    }

    async fn run(&self, store: Arc<Store>, mut request: Attributes, ask: Ask) -> Result<Decision, Undecided> {
        let sent = request.object.clone();
        let Entered { api_type, may_have_unknown_fields } =
            entry::complete(&mut request, &store.catalog(), ask.only)?;
        let entered = request.object.clone();
        let ask = Ask { show_secret_messages: self.show_secret_messages, ..ask };
        let (store, warnings) = match request.context.as_mut_slice() {
            [] => (store, Vec::new()),
            objects => context::lay_over(&self.state, store, objects)?,
        };
        let mut context = Context::new(store, api_type, ask);
        warnings.into_iter().for_each(|warning| context.warn(warning));
        context.footprint.enter(&request, &sent, ask.sent_json)?;
        let mut verdict = Ok(());
        let validates = ask.only != Some(Phase::Admit);
        if validates && self.validation.applies_to(request.operation) && !ask.prepared && !ask.decoded {
            if let Some(served) =
                self.served.as_ref().filter(|served| served.may_object_to(&request.resource))
            {
                verdict = Box::pin(served.check(self.validation, &self.state, &request, &mut context)).await;
            }
            if verdict.is_ok() && may_have_unknown_fields {
                verdict = self.validation.decode(&request, &sent, &mut context);
            }
        }
        if verdict.is_ok() && ask.only != Some(Phase::Validate) {
            verdict = self.admit(&mut request, &mut context).await;
        }
        if verdict.is_ok() && validates {
            verdict = self.validate(&mut request, ask.prepared, &mut context).await;
        }
        let stopped_by = match verdict {
            Ok(()) => None,
            Err(Rejection::Denied(status)) => Some(*status),
            Err(Rejection::Undecided(cause)) => return Err(cause),
        };
        Ok(context.into_decision(request, sent, entered, stopped_by))
    }

    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        self.phases(context.store())?.mutating.admit(request, context).await?;
        context.enter(&Text::default(), Phase::Admit);
        // A webhook must not move an object out from under the validators of its namespace.
        entry::keep_identity(request).or_else(|message| context.deny("", Status::bad_request(message)))
    }

    /// Validators see the object as the registry would store it; the caller does not.
    async fn validate(&self, request: &mut Attributes, is_prepared: bool, context: &mut Context) -> Verdict {
        let admitted = (request.object.clone(), request.name.clone());
        context.is_name_generated =
            request.operation == Operation::Create && request.object.name().is_empty();
        let mut verdict = self.between_phases(request, &admitted.0, is_prepared, context).await;
        if verdict.is_ok() {
            verdict = self.phases(context.store())?.validating.validate(request, context).await;
        }
        (request.object, request.name) = admitted;
        verdict
    }

    /// The registry's part: it prepares the object, and validates it if `--validate` asks.
    async fn between_phases(
        &self,
        request: &mut Attributes,
        admitted: &Value,
        is_prepared: bool,
        context: &mut Context,
    ) -> Verdict {
        if !matches!(request.operation, Operation::Create | Operation::Update) {
            return Ok(());
        }
        let Attributes { object, old_object, subresource, user, name, operation, .. } = request;
        let strategy =
            Strategy { api_type: context.api_type(), old_object, subresource, admitted, user: Some(user) };
        if !is_prepared {
            strategy.try_prepare(object)?;
            if name.is_empty() {
                *name = object["metadata"]["name"].to_text();
            }
        }
        let mut findings = None;
        if self.validation.applies_to(*operation) {
            findings = Some(findings_of(strategy, object, context.deadline()).await?);
        }
        if context.footprint.is_large() {
            context.weigh(request, 0)?;
        }
        findings.map_or(Ok(()), |findings| self.validation.conclude(request, findings, context))
    }

    /// Tells whether a call is needed at all. With a resource, the answer is exact for the current state.
    pub fn handles(
        &self,
        operation: Operation,
        resource: Option<&GroupVersionResource>,
        subresource: &str,
    ) -> Result<Handles, Undecided> {
        if !self.state.is_ready() {
            return Err(Undecided::Unavailable("the state is not yet loaded".into()));
        }
        let store = self.state.store();
        let phases = self.phases(&store)?;
        let acts = |chain: &dyn Plugin, phase| match resource {
            Some(resource) => chain.has_work(&Target { phase, operation, resource, subresource }, &store),
            None => chain.handles(operation),
        };
        Ok(Handles {
            mutates: acts(&*phases.mutating, Phase::Admit),
            validates: self.validation.applies_to(operation) || acts(&*phases.validating, Phase::Validate),
        })
    }

    fn phases(&self, store: &Store) -> Result<&Phases, Undecided> {
        self.chains.of(store.release()).map_err(|error| Undecided::Internal(error.to_string()))
    }

    pub(crate) fn state(&self) -> &Arc<State> {
        &self.state
    }
}

fn not_ready(store: Arc<Store>, mut request: Attributes, ask: Ask) -> Result<Decision, Undecided> {
    let sent = request.object.clone();
    // The resource may be unknown only because its CRD has not arrived.
    if entry::complete(&mut request, &store.catalog(), ask.only).is_err()
        && request.resource.resource.is_empty()
    {
        return Err(Undecided::Unavailable("not yet ready to handle request".into()));
    }
    let status = Status::forbidden(&request, "not yet ready to handle request");
    Ok(Context::new(store, None, ask).into_decision(request, sent.clone(), sent, Some(status)))
}
