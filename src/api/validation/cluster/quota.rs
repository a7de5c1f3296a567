//! ResourceQuota.

use std::collections::BTreeSet;

use crate::api::validation::resources::{self, amount};
use crate::api::validation::{Field, Rules};
use crate::object::Value;

pub(in crate::api::validation) const RULES: Rules =
    Rules { validate, validate_subresource: status, warn, ..Rules::BUILT_IN };

const COMPUTE: &[&str] =
    &["pods", "cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"];
const OPPOSITES: [[&str; 2]; 2] = [["BestEffort", "NotBestEffort"], ["Terminating", "NotTerminating"]];

/// The standard resources that a scope can limit, or none for an unknown scope.
fn limited_by(scope: &str) -> Option<&'static [&'static str]> {
    match scope {
        "BestEffort" => Some(&["pods"]),
        "Terminating"
        | "NotTerminating"
        | "NotBestEffort"
        | "PriorityClass"
        | "CrossNamespacePodAffinity" => Some(COMPUTE),
        "VolumeAttributesClass" => Some(&["persistentvolumeclaims", "requests.storage"]),
        _ => None,
    }
}

fn validate(quota: &Field, old: &Value) {
    let spec = quota.get("spec");
    amounts(&spec.get("hard"));
    let standard: Vec<_> = spec["hard"]
        .members()
        .map(|(name, _)| name.as_str())
        .filter(|it| resources::is_for_quotas(it))
        .collect();
    let faults_of = |scope: &str| {
        let limited = limited_by(scope);
        let misfit = limited.is_some_and(|limited| standard.iter().any(|name| !limited.contains(name)));
        [(limited.is_none(), "unsupported scope"), (misfit, "unsupported scope applied to resource")]
    };
    let scopes = spec.get("scopes");
    let names: BTreeSet<_> = scopes.items().iter().map(Value::text).collect();
    for (_, detail) in names.iter().flat_map(|name| faults_of(name)).filter(|(broken, _)| *broken) {
        scopes.invalid(detail);
    }
    if conflict(&names) {
        scopes.invalid("conflicting scopes");
    }
    let requirements = spec.at("scopeSelector.matchExpressions");
    let selected: BTreeSet<_> = requirements.items().iter().map(|it| it["scopeName"].text()).collect();
    for name in &selected {
        let [(unknown, unknown_detail), (misfit, misfit_detail)] = faults_of(name);
        if unknown {
            requirements.get("scopeName").invalid_as(*name, unknown_detail);
        } else if misfit {
            requirements.with(&spec["scopeSelector"]).invalid_struct("core.v1.ScopeSelector", misfit_detail);
        }
    }
    requirements.items().iter().for_each(|it| requirement(&requirements.with(it)));
    if conflict(&selected) {
        requirements.with(scopes.value).invalid_as(scopes.value.clone(), "conflicting scopes");
    }
    if !old.is_null() && names != old["spec"]["scopes"].items().iter().map(Value::text).collect() {
        scopes.invalid_as(scopes.value.clone(), "field is immutable");
    }
}

fn conflict(scopes: &BTreeSet<&str>) -> bool {
    OPPOSITES.iter().any(|pair| pair.iter().all(|scope| scopes.contains(scope)))
}

fn requirement(requirement: &Field) {
    let (operator, values) = (requirement.get("operator"), requirement.get("values"));
    let scope = requirement["scopeName"].text();
    let is_switch = OPPOSITES.as_flattened().contains(&scope) || scope == "CrossNamespacePodAffinity";
    if is_switch && operator.text() != "Exists" {
        operator.invalid(
            "must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, ResourceQuotaScopeNotTerminating, \
             ResourceQuotaScopeBestEffort, ResourceQuotaScopeNotBestEffort or \
             ResourceQuotaScopeCrossNamespacePodAffinity",
        );
    }
    match operator.text() {
        "In" | "NotIn" => {
            values.require_that(
                "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector",
            );
        }
        "Exists" | "DoesNotExist" if values.is_empty() => {}
        "Exists" | "DoesNotExist" => {
            values
                .invalid("must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector");
        }
        _ => operator.invalid("not a valid selector operator"),
    }
}

fn amounts(list: &Field) {
    for (name, entry) in list.entries() {
        resources::name(&entry, name);
        if !name.contains('/') && !resources::is_for_quotas(name) {
            entry.invalid_as(name, "must be a standard resource for quota");
        }
        resources::quantity(&entry, name);
    }
}

fn status(quota: &Field, _: &Value) {
    amounts(&quota.at("status.hard"));
    amounts(&quota.at("status.used"));
}

fn warn(quota: &Field, old: &Value) {
    let hard = &quota["spec"]["hard"];
    for name in ["cpu", "memory", "storage", "ephemeral-storage"].into_iter().filter(|_| old.is_null()) {
        let prefixed = format!("requests.{name}");
        let request_name =
            if hard[&prefixed].is_null() && matches!(name, "cpu" | "memory") { name } else { &prefixed };
        if let (Some(request), Some(limit)) =
            (hard.member(request_name), hard.member(&format!("limits.{name}")))
            && amount(request) > amount(limit)
        {
            quota.warn_in_full(&format_args!(
                "ResourceQuota {request_name} ({}) should be less than limits.{name} ({})",
                request.text(),
                limit.text()
            ));
        }
    }
}
