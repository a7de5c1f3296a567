//! Policies that the API takes, but that probably do not do what their author meant.

use std::sync::Arc;

use foldhash::HashSet;

use super::kind::POLICY_FAMILIES;
use super::{Kind, Store, Stored};
use crate::api::{DeclaredTypes, lint_policy};
use crate::cel::compile_together;

/// Each warning, with its policy, for those policies in a store that are `wanted`.
pub(crate) fn policy_warnings(
    store: &Store,
    wanted: impl Fn(&Kind, &Stored) -> bool + Sync,
) -> Vec<(Arc<Stored>, String)> {
    let has_policies = POLICY_FAMILIES.iter().any(|(policies, _)| store.has_any(&policies.key));
    if has_policies { compile_together(|| find_warnings(store, &wanted)) } else { Vec::new() }
}

fn find_warnings(store: &Store, wanted: &dyn Fn(&Kind, &Stored) -> bool) -> Vec<(Arc<Stored>, String)> {
    let mut warnings = Vec::new();
    let mut types = DeclaredTypes::default();
    for (policies, bindings) in &POLICY_FAMILIES {
        let bindings = store.all(&bindings.key);
        let bound: HashSet<_> = bindings.iter().map(|binding| binding["spec"]["policyName"].text()).collect();
        for policy in store.all(&policies.key).into_iter().filter(|policy| wanted(policies, policy)) {
            let mut found = lint_policy(&policy, &store.catalog(), &mut types);
            if !bound.contains(policy.name()) {
                found.push("no binding names this policy, so it does nothing".into());
            }
            warnings.extend(found.into_iter().map(|warning| (policy.clone(), warning)));
        }
    }
    warnings
}
