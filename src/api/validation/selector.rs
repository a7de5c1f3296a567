//! Selectors of labels and of nodes.

use super::{Field, Tightened, metadata};
use crate::object::syntax;

/// Labels of nodes that have a successor, with the advice.
const OLD_NODE_LABELS: &[(&str, &str)] = &[
    ("beta.kubernetes.io/arch", r#"deprecated since v1.14; use "kubernetes.io/arch" instead"#),
    ("beta.kubernetes.io/os", r#"deprecated since v1.14; use "kubernetes.io/os" instead"#),
    (
        "failure-domain.beta.kubernetes.io/region",
        r#"deprecated since v1.17; use "topology.kubernetes.io/region" instead"#,
    ),
    (
        "failure-domain.beta.kubernetes.io/zone",
        r#"deprecated since v1.17; use "topology.kubernetes.io/zone" instead"#,
    ),
    (
        "beta.kubernetes.io/instance-type",
        r#"deprecated since v1.17; use "node.kubernetes.io/instance-type" instead"#,
    ),
    ("node-role.kubernetes.io/master", r#"use "node-role.kubernetes.io/control-plane" instead"#),
];

const NEEDS_VALUES: &str = "must be specified when `operator` is 'In' or 'NotIn'";
const TAKES_NO_VALUES: &str = "may not be specified when `operator` is 'Exists' or 'DoesNotExist'";
const UNKNOWN_OPERATOR: &str = "not a valid selector operator";

pub(super) fn labels(selector: &Field) {
    metadata::labels(&selector.get("matchLabels"));
    for requirement in selector.get("matchExpressions").each() {
        if !set_operator(&requirement) {
            requirement.get("operator").invalid(UNKNOWN_OPERATOR);
        }
        requirement.get("key").or_empty().qualified_name();
        values(&requirement);
    }
}

fn values(requirement: &Field) {
    requirement.unless_stored(Tightened::SelectorValue, || {
        requirement.get("values").each().for_each(|value| value.label_value());
    });
}

/// Holds the values to an operator on sets, and returns whether it is one.
fn set_operator(requirement: &Field) -> bool {
    let values = requirement.get("values");
    match requirement["operator"].text() {
        "In" | "NotIn" => _ = values.require_that(NEEDS_VALUES),
        "Exists" | "DoesNotExist" => values.unless_empty().forbid(TAKES_NO_VALUES),
        _ => return false,
    }
    true
}

pub(super) fn nodes(selector: &Field) {
    let terms = selector.get("nodeSelectorTerms");
    terms.require_that("must have at least one node selector term");
    terms.each().for_each(|term| node_term(&term, true));
}

/// A preferred term may ask for values that no label can have.
pub(super) fn node_term(term: &Field, checks_values: bool) {
    for requirement in term.get("matchExpressions").each() {
        if matches!(requirement["operator"].text(), "Gt" | "Lt") {
            if requirement["values"].items().len() != 1 {
                requirement
                    .get("values")
                    .missing("must be specified single value when `operator` is 'Lt' or 'Gt'");
            }
        } else if !set_operator(&requirement) {
            requirement.get("operator").invalid(UNKNOWN_OPERATOR);
        }
        requirement.get("key").or_empty().qualified_name();
        if checks_values {
            values(&requirement);
        }
    }
    for requirement in term.get("matchFields").each() {
        let values = requirement.get("values");
        if !matches!(requirement["operator"].text(), "In" | "NotIn") {
            requirement.get("operator").invalid(UNKNOWN_OPERATOR);
        } else if values.items().len() != 1 {
            values
                .missing("must be only one value when `operator` is 'In' or 'NotIn' for node field selector");
        }
        if requirement["key"].text() == "metadata.name" {
            values.each().for_each(|name| _ = name.check(syntax::dns1123_subdomain));
        } else {
            requirement.get("key").invalid("not a valid field selector key");
        }
    }
}

pub(super) fn advice_on_node_label(key: &str) -> Option<&'static str> {
    OLD_NODE_LABELS.iter().find(|(old, _)| *old == key).map(|(_, advice)| *advice)
}

/// For a field whose value is the key of a node's label.
pub(super) fn warn_of_node_label(key: &Field) {
    if let Some(advice) = advice_on_node_label(key.text()) {
        key.warn(format_args!("{} is {advice}", key.text()));
    }
}

pub(super) fn warn_of_node_term(term: &Field) {
    for requirement in term.get("matchExpressions").each() {
        warn_of_node_label(&requirement.get("key"));
    }
}
