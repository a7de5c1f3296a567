//! The policies that have a binding, in name order and indexed by resource.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Rules;
use super::binding::Binding;
use super::definition::Policy;
use super::params::ParamKind;
use crate::rules::matcher::Index;
use crate::state::kind::CUSTOM_RESOURCE_DEFINITION;
use crate::state::{Derived, Kind, Origin, Store};

pub(super) struct Policies<R>(pub(super) Index<Bound<R>>);

pub(super) struct Bound<R> {
    pub(super) policy: Arc<Policy<R>>,
    /// The error says that no type is known for the policy's `paramKind`.
    pub(super) param_kind: Result<Option<ParamKind>, String>,
    pub(super) bindings: Vec<Listed<R>>,
}

pub(super) struct Listed<R> {
    pub(super) binding: Arc<Binding<R>>,
    /// Whether the cluster has both the binding and its policy, and so enforces them itself.
    pub(super) from_cluster: bool,
}

impl<R: Rules> Derived for Policies<R> {
    const SOURCES: &'static [Kind] = &[R::POLICY, R::BINDING, CUSTOM_RESOURCE_DEFINITION];

    fn derive(store: &Store) -> Self {
        let catalog = store.catalog();
        let mut by_name = BTreeMap::new();
        for binding in store.all(&R::BINDING.key) {
            let name = binding["spec"]["policyName"].to_text();
            let binding_from_cluster = *binding.origin() == Origin::Cluster;
            let Some(stored) = store.get(&R::POLICY.key, "", &name) else {
                // A file's binding was reported as it loaded.
                if binding_from_cluster {
                    tracing::warn!(binding = binding.name(), policy = %name, "a binding has no policy");
                }
                continue;
            };
            let bound = by_name.entry(name).or_insert_with(|| {
                let policy = stored.compiled_for::<Policy<R>>(store.release());
                let param_kind = policy.param_kind.as_ref().map(|kind| ParamKind::find(kind, &catalog));
                Bound { param_kind: param_kind.transpose(), policy, bindings: Vec::new() }
            });
            let from_cluster = binding_from_cluster && *stored.origin() == Origin::Cluster;
            bound.bindings.push(Listed { binding: binding.compiled(), from_cluster });
        }
        Self(Index::new(by_name.into_values().collect(), |bound| &bound.policy.matcher))
    }
}
