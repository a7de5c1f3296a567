//! A span for each plugin, as a decorator.

use std::sync::Arc;

use async_trait::async_trait;
use opentelemetry::trace::TraceContextExt;
use tracing::field::Empty;
use tracing::{Instrument, Span};

use crate::admission::{
    Attributes, Context, Decorator, Mutating, Phase, Scope, Validating, Verdict, forward_plugin,
};
use crate::object::Text;

/// Only spans with this target are exported.
pub(super) const TARGET: &str = "admitd::spans";

pub(super) struct Spans;

impl Decorator for Spans {
    fn mutating(&self, scope: Scope, inner: Arc<dyn Mutating>) -> Arc<dyn Mutating> {
        if let Scope::Plugin(name) = scope { Arc::new(Traced { inner, name: name.into() }) } else { inner }
    }

    fn validating(&self, scope: Scope, inner: Arc<dyn Validating>) -> Arc<dyn Validating> {
        if let Scope::Plugin(name) = scope { Arc::new(Traced { inner, name: name.into() }) } else { inner }
    }
}

struct Traced<P: ?Sized> {
    inner: Arc<P>,
    name: Text,
}

forward_plugin!(Traced);

impl<P: ?Sized> Traced<P> {
    async fn within_span(&self, phase: Phase, round: i64, run: impl Future<Output = Verdict>) -> Verdict {
        // A span costs more than most plugins do, so none is made for a call that is not sampled.
        if !opentelemetry::Context::map_current(|current| current.span().span_context().is_sampled()) {
            return run.await;
        }
        let (plugin, phase) = (self.name.as_str(), phase.as_str());
        let span: Span = tracing::trace_span!(target: TARGET, "plugin", otel.name = plugin, plugin, phase, round, rejected = Empty);
        let verdict = run.instrument(span.clone()).await;
        span.record("rejected", verdict.is_err());
        verdict
    }
}

#[async_trait]
impl Mutating for Traced<dyn Mutating> {
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict {
        let round = context.reinvocation().is_second_pass().into();
        self.within_span(Phase::Admit, round, self.inner.admit(request, context)).await
    }
}

#[async_trait]
impl Validating for Traced<dyn Validating> {
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict {
        self.within_span(Phase::Validate, 0, self.inner.validate(request, context)).await
    }
}
