//! The params that bound admission policies refer to.

use crate::object::{GroupVersionKind, Selector, Value};
use crate::state::kind::{
    CUSTOM_RESOURCE_DEFINITION, GroupKind, MUTATING_POLICY, MUTATING_POLICY_BINDING, POLICY_FAMILIES,
    VALIDATING_POLICY, VALIDATING_POLICY_BINDING,
};
use crate::state::{Derived, Kind, State, Store};

/// One binding's params.
#[derive(Clone)]
pub(super) struct Reference {
    pub(super) kind: Kind,
    policy: GroupKind,
    param_ref: Value,
}

impl Reference {
    /// Tells whether some request could get an object as its param.
    pub(super) fn matcher(&self) -> impl Fn(&Value) -> bool {
        let (namespace, name) = (self.param_ref["namespace"].text(), self.param_ref["name"].text());
        let selector = Selector::compile(&self.param_ref["selector"]).ok();
        move |object| {
            (namespace.is_empty() || namespace == object.namespace())
                && (name == object.name() || selector.as_ref().is_some_and(|it| it.matches(object.labels())))
        }
    }
}

struct References(Vec<Reference>);

impl Derived for References {
    const SOURCES: &'static [Kind] = &[
        VALIDATING_POLICY,
        VALIDATING_POLICY_BINDING,
        MUTATING_POLICY,
        MUTATING_POLICY_BINDING,
        CUSTOM_RESOURCE_DEFINITION,
    ];

    fn derive(store: &Store) -> Self {
        let catalog = store.catalog();
        let mut references = Vec::new();
        for (policies, bindings) in POLICY_FAMILIES {
            references.extend(store.all(&bindings.key).iter().filter_map(|binding| {
                let param_ref = binding["spec"].member("paramRef")?.clone();
                let policy = store.get(&policies.key, "", binding["spec"]["policyName"].text())?;
                let api_type = catalog.by_kind(&GroupVersionKind::of(&policy["spec"]["paramKind"]))?;
                let kind = Kind::of(api_type);
                (!kind.resource.is_empty()).then(|| Reference {
                    kind,
                    policy: policies.key.clone(),
                    param_ref,
                })
            }));
        }
        Self(references)
    }
}

/// Those of the policies, from files too, that an enabled plugin reads.
pub(super) fn references(state: &State) -> Vec<Reference> {
    let references = state.store().derived::<References>();
    references.0.iter().filter(|reference| state.is_read(&reference.policy)).cloned().collect()
}
