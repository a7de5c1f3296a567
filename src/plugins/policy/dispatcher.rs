//! Finds the policies, bindings and params that a request is due to.

use std::borrow::Cow;
use std::fmt::Display;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Rules;
use super::binding::Binding;
use super::bound::{Bound, Policies};
use super::definition::Policy;
use super::metrics::Metrics;
use super::static_manifests::load_static_manifests;
use crate::admission::{Attributes, Context, Operation, Outcome, Plugin, PolicyRun, Rejection, Step, Target};
use crate::object::{Text, Value};
use crate::plugins::{Setup, SetupError};
use crate::rules::conversion::{Conversions, Converter};
use crate::rules::expressions::{Evaluator, Runner};
use crate::rules::matcher::{Match, Matched, Miss, Surroundings, is_policy_or_binding, is_review};
use crate::state::kind::NAMESPACE;
use crate::state::{Live, Reader, Store};

/// ValidatingAdmissionPolicy or MutatingAdmissionPolicy.
pub(super) struct Dispatcher<R> {
    /// None when a feature gate has switched the plugin off.
    bindings: Option<Reader>,
    namespaces: Reader,
    live: Option<Arc<dyn Live>>,
    evaluator: Evaluator,
    converter: Converter,
    cluster_rules: bool,
    has_static_manifests: bool,
    pub(super) metrics: Metrics,
    family: PhantomData<R>,
}

impl<R: Rules> Plugin for Dispatcher<R> {
    fn handles(&self, operation: Operation) -> bool {
        self.bindings.is_some() && (R::HANDLES_DELETE || operation != Operation::Delete)
    }

    fn covers(&self, target: &Target) -> bool {
        !is_review(target.resource) && (self.has_static_manifests || !is_policy_or_binding(target.resource))
    }

    fn has_work(&self, target: &Target, store: &Store) -> bool {
        let policies = store.derived::<Policies<R>>();
        let catalog = store.catalog();
        policies.candidates(target.resource, false).any(|bound| {
            // A policy that is misconfigured refuses requests whatever its bindings match.
            let applies = |binding: &Binding<R>| {
                bound.param_kind.is_err()
                    || binding.matcher.as_ref().is_none_or(|matcher| matcher.may_match(target, &catalog))
            };
            bound.policy.matcher.may_match(target, &catalog) && self.bindings_of(bound).any(applies)
        })
    }
}

/// A policy with one of its bindings, or alone where it fails before any binding counts.
pub(super) struct Pair<'a, R> {
    pub(super) bound: &'a Bound<R>,
    pub(super) binding: Option<&'a Binding<R>>,
}

/// How a pair stands to a request. Skipped ones are listed only to be explained.
pub(super) enum MatchResult<'a, R> {
    Skipped(Miss),
    Misconfigured(String),
    /// It runs once for each param. Without a `paramRef`, there is one, which is null.
    Due {
        binding: &'a Binding<R>,
        matched: Matched,
        params: Cow<'static, [Value]>,
    },
}

impl<R> Pair<'_, R> {
    pub(super) fn policy(&self) -> &Arc<Policy<R>> {
        &self.bound.policy
    }

    /// A run in which every match condition holds and nothing fails.
    pub(super) fn run(&self) -> PolicyRun {
        PolicyRun {
            policy: Text::new(&self.policy().name),
            binding: self.binding.map(|binding| Text::new(&binding.name)).unwrap_or_default(),
            mutates: false,
            unmet_condition: None,
            failures: Vec::new(),
        }
    }

    pub(super) fn step<'c>(
        &self,
        context: &'c mut Context,
        outcome: Outcome,
        detail: impl Display,
    ) -> Option<&'c mut Step> {
        let detail = context.records(outcome).then(|| detail.to_string())?;
        let detail = match self.binding {
            Some(binding) if detail.is_empty() => format!("binding {}", binding.name),
            Some(binding) => format!("binding {}: {detail}", binding.name),
            None => detail,
        };
        context.step(&self.policy().name, outcome, detail)
    }
}

/// What one request is due to, and the means to run it.
pub(super) struct Agenda<'a, R> {
    pub(super) items: Vec<(Pair<'a, R>, MatchResult<'a, R>)>,
    pub(super) runner: Runner<'a>,
    pub(super) conversions: Conversions<'a>,
}

impl<R: Rules> Dispatcher<R> {
    pub(super) fn new(
        setup: &Setup,
        plugin: &'static str,
        enabled: bool,
        metrics: Metrics,
    ) -> Result<Self, SetupError> {
        let settings = &setup.shared.settings;
        let kinds = vec![R::POLICY, R::BINDING];
        let has_static_manifests =
            enabled && load_static_manifests(setup, plugin, kinds, &format!("{plugin}Configuration"), &[])?;
        let mut bindings = None;
        if enabled {
            setup.compiled::<Policy<R>>();
            bindings = Some(setup.compiled::<Binding<R>>());
        }
        Ok(Self {
            bindings,
            namespaces: setup.reader(NAMESPACE),
            live: setup.shared.state.live().cloned(),
            evaluator: Evaluator::new(setup, "policy", "validate"),
            converter: settings.webhooks.converter(!settings.leave_out_webhooks),
            cluster_rules: setup.cluster_rules,
            has_static_manifests,
            metrics,
            family: PhantomData,
        })
    }

    /// The state's policies, if any of them could concern the request.
    pub(super) fn policies(&self, request: &Attributes, context: &Context) -> Option<Arc<Policies<R>>> {
        let store = context.store();
        let policies = self.bindings.as_ref()?.has_any(store).then(|| store.derived::<Policies<R>>())?;
        let any = policies.candidates(&request.resource, context.explains()).next().is_some();
        any.then_some(policies)
    }

    fn bindings_of<'a>(&self, bound: &'a Bound<R>) -> impl Iterator<Item = &'a Binding<R>> + use<'a, R> {
        let cluster_rules = self.cluster_rules;
        let counted = bound.bindings.iter().filter(move |listed| cluster_rules || !listed.from_cluster);
        counted.map(|listed| &*listed.binding)
    }

    /// Matches every policy against the request as it now stands, before any of them runs.
    pub(super) async fn agenda<'a>(
        &'a self,
        policies: &'a Policies<R>,
        request: &Attributes,
        context: &Context,
    ) -> Result<Agenda<'a, R>, Rejection> {
        let store = context.store();
        let explains = context.explains();
        let surroundings = Surroundings::load(&self.namespaces, request, store).await;
        let candidates = policies.candidates(&request.resource, explains);
        let mut items = Vec::with_capacity(candidates.size_hint().1.unwrap_or_default());
        for bound in candidates.filter(|bound| self.bindings_of(bound).next().is_some()) {
            let fault = |cause| MatchResult::Misconfigured(format!("failed to configure policy: {cause}"));
            let alone = Pair { bound, binding: None };
            let (matched, param_kind) =
                match (bound.policy.matcher.check(request, &surroundings), &bound.param_kind) {
                    (Match::Yes(matched), Ok(param_kind)) => (matched, param_kind),
                    (Match::No(miss), _) => {
                        if explains {
                            items.push((alone, MatchResult::Skipped(miss)));
                        }
                        continue;
                    }
                    (Match::Failed(status), _) => {
                        items.push((alone, fault(status.message)));
                        continue;
                    }
                    (Match::Yes(_), Err(cause)) => {
                        items.push((alone, fault(cause.clone())));
                        continue;
                    }
                };
            for binding in self.bindings_of(bound) {
                let pair = Pair { bound, binding: Some(binding) };
                let params = match binding.matcher.as_ref().map(|it| it.check(request, &surroundings)) {
                    Some(Match::No(miss)) => {
                        if explains {
                            items.push((pair, MatchResult::Skipped(miss)));
                        }
                        continue;
                    }
                    Some(Match::Failed(status)) => Err(status.message),
                    Some(Match::Yes(_)) | None => match param_kind.as_ref().zip(binding.param_ref.as_ref()) {
                        Some((kind, wanted)) => wanted
                            .find(kind, &request.namespace, store, self.live.as_ref())
                            .await
                            .map(Cow::Owned),
                        None => Ok(Cow::Borrowed(&[Value::Null][..])),
                    },
                };
                let result = match params {
                    Ok(params) => MatchResult::Due { binding, matched: matched.clone(), params },
                    Err(cause) => MatchResult::Misconfigured(format!("failed to configure binding: {cause}")),
                };
                items.push((pair, result));
            }
        }

        let mut runner = self.evaluator.runner(context);
        let has_namespace = !request.namespace.is_empty() && !request.kind.is("", "Namespace");
        if has_namespace && items.iter().any(|(_, result)| matches!(result, MatchResult::Due { .. })) {
            runner.set_namespace(surroundings.namespace(request).map_err(Rejection::Denied)?);
        }
        Ok(Agenda { items, runner, conversions: self.converter.for_request(context) })
    }
}

/// The detail of the step of a binding that has nothing to run with.
pub(super) const NO_PARAMS: &str = "no params found, and parameterNotFoundAction is Allow";
