//! Runs plugins in order: skips those that a request does not concern, and stops at the first denial.

use std::sync::Arc;

use async_trait::async_trait;
use tokio::time::Instant;

use super::{
    Attributes, Context, Mutating, Operation, Outcome, Phase, Plugin, Rejection, Target, Undecided,
    Validating, Verdict,
};
use crate::object::{Text, Value};
use crate::state::Store;

/// Named plugins of one phase. A chain is a plugin itself.
pub(crate) struct Chain<P: ?Sized>(pub(crate) Vec<Link<P>>);

pub(crate) struct Link<P: ?Sized> {
    pub(crate) name: Text,
    /// Asked too about what the plugin acts on, so that a decorator can narrow that but never widen it.
    pub(crate) undecorated: Arc<P>,
    pub(crate) plugin: Arc<P>,
}

impl<P: Plugin + ?Sized> Link<P> {
    fn handles(&self, operation: Operation) -> bool {
        self.undecorated.handles(operation) && self.plugin.handles(operation)
    }

    fn acts_on(&self, target: &Target) -> bool {
        self.undecorated.covers(target) && self.handles(target.operation) && self.plugin.covers(target)
    }
}

impl<P: Plugin + ?Sized> Plugin for Chain<P> {
    fn handles(&self, operation: Operation) -> bool {
        self.0.iter().any(|link| link.handles(operation))
    }

    fn has_work(&self, target: &Target, store: &Store) -> bool {
        self.0.iter().any(|link| link.acts_on(target) && link.plugin.has_work(target, store))
    }
}

#[async_trait]
impl Mutating for Chain<dyn Mutating> {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        for link in &self.0 {
            if let Some(turn) = Turn::begin(link, Phase::Admit, request, context) {
                let verdict = link.plugin.admit(request, context).await;
                turn.end(verdict, request, context)?;
            }
        }
        context.weigh(request, 0)?;
        check_deadline(context)
    }
}

#[async_trait]
impl Validating for Chain<dyn Validating> {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        for link in &self.0 {
            if let Some(turn) = Turn::begin(link, Phase::Validate, request, context) {
                let verdict = link.plugin.validate(request, context).await;
                turn.end(verdict, request, context)?;
            }
        }
        check_deadline(context)
    }
}

/// A timer only fires when a plugin yields, and most never do.
fn check_deadline(context: &Context) -> Verdict {
    match context.deadline() {
        Some(deadline) if Instant::now() >= deadline => Err(Undecided::DeadlineExceeded.into()),
        _ => Ok(()),
    }
}

/// One plugin's run. It holds how things stood before only if the run is to be recorded.
struct Turn(Option<Before>);

struct Before {
    time: Instant,
    object: Value,
    steps: usize,
    denials: usize,
}

impl Turn {
    /// None if the plugin is skipped.
    fn begin<P: Plugin + ?Sized>(
        link: &Link<P>,
        phase: Phase,
        request: &Attributes,
        context: &mut Context,
    ) -> Option<Self> {
        if link.acts_on(&request.target(phase)) {
            context.enter(&link.name, phase);
            return Some(Self(context.records(Outcome::Mutated).then(|| Before {
                time: Instant::now(),
                object: request.object.clone(),
                steps: context.step_count(),
                denials: context.denials().len(),
            })));
        }
        if context.explains() {
            let Attributes { operation, resource, subresource, .. } = request;
            let slash = if subresource.is_empty() { "" } else { "/" };
            let of = if link.handles(*operation) {
                format!(" of {}{slash}{subresource}", resource.qualified())
            } else {
                String::new()
            };
            context.enter(&link.name, phase);
            context.step("", Outcome::Skipped, format_args!("does not handle {operation}{of}"));
        }
        None
    }

    fn end(self, verdict: Verdict, request: &Attributes, context: &mut Context) -> Verdict {
        // A plugin that gave its webhooks or policies steps of their own has said it all.
        if let Some(before) = self.0.filter(|before| before.steps == context.step_count()) {
            let denial = match &verdict {
                Err(Rejection::Denied(status)) => Some(status.message.clone()),
                _ => context.denials().get(before.denials).map(|denial| denial.status.message.clone()),
            };
            let outcome = if denial.is_some() { Outcome::Denied } else { Outcome::Passed };
            if let Some(step) = context.step("", outcome, denial.unwrap_or_default()) {
                step.duration = before.time.elapsed();
                step.compare(&before.object, &request.object);
            }
        }
        match verdict {
            Err(Rejection::Denied(status)) => context.relay(*status),
            other => other,
        }
    }
}
