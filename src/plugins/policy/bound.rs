//! The policies that have a binding, the static ones first, then in name order, and indexed by resource.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Rules;
use super::binding::Binding;
use super::definition::Policy;
use super::params::ParamKind;
use crate::object::GroupVersionResource;
use crate::rules::matcher::{Index, is_policy_or_binding};
use crate::state::kind::CUSTOM_RESOURCE_DEFINITION;
use crate::state::{Derived, Kind, Origin, Store};

pub(super) struct Policies<R>(Index<Bound<R>>);

pub(super) struct Bound<R> {
    pub(super) policy: Arc<Policy<R>>,
    /// The error says that no type is known for the policy's `paramKind`.
    pub(super) param_kind: Result<Option<ParamKind>, String>,
    pub(super) is_static: bool,
    pub(super) bindings: Vec<Listed<R>>,
}

pub(super) struct Listed<R> {
    pub(super) binding: Arc<Binding<R>>,
    /// Whether the cluster has both the binding and its policy, and so enforces them itself.
    pub(super) from_cluster: bool,
}

impl<R> Policies<R> {
    /// Those that could concern a resource, or to `explain` all that count for it.
    pub(super) fn candidates(
        &self,
        resource: &GroupVersionResource,
        explain: bool,
    ) -> impl Iterator<Item = &Bound<R>> + use<'_, R> {
        let static_only = is_policy_or_binding(resource);
        self.0
            .candidates(resource, explain)
            .map(|(_, bound)| bound)
            .filter(move |bound| bound.is_static || !static_only)
    }
}

impl<R: Rules> Derived for Policies<R> {
    const SOURCES: &'static [Kind] = &[R::POLICY, R::BINDING, CUSTOM_RESOURCE_DEFINITION];

    fn derive(store: &Store) -> Self {
        let catalog = store.catalog();
        let mut by_name = BTreeMap::new();
        for binding in store.all(&R::BINDING.key) {
            let name = binding["spec"]["policyName"].to_text();
            let binding_from_cluster = *binding.origin() == Origin::Cluster;
            let is_static = binding.origin().is_static();
            // The API's bindings do not reach static policies.
            let stored =
                store.get(&R::POLICY.key, "", &name).filter(|it| it.origin().is_static() == is_static);
            let Some(stored) = stored else {
                // A file's binding was reported as it loaded.
                if binding_from_cluster {
                    tracing::warn!(binding = binding.name(), policy = %name, "a binding has no policy");
                }
                continue;
            };
            let bound = by_name.entry((!is_static, name)).or_insert_with(|| {
                let policy = stored.compiled_for::<Policy<R>>(store.release());
                let param_kind = policy.param_kind.as_ref().map(|kind| ParamKind::find(kind, &catalog));
                Bound { param_kind: param_kind.transpose(), policy, is_static, bindings: Vec::new() }
            });
            let from_cluster = binding_from_cluster && *stored.origin() == Origin::Cluster;
            bound.bindings.push(Listed { binding: binding.compiled(), from_cluster });
        }
        Self(Index::new(by_name.into_values().collect(), |bound| &bound.policy.matcher))
    }
}
