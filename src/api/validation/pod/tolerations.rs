//! Tolerations, of a Pod or of a RuntimeClass.

use crate::api::Behaviour;
use crate::api::validation::{Field, Tightened};

pub(in crate::api::validation) const EFFECTS: &[&str] = &["NoSchedule", "PreferNoSchedule", "NoExecute"];

pub(in crate::api::validation) fn tolerations(tolerations: &Field) {
    tolerations.each().for_each(|item| toleration(&item));
}

fn toleration(toleration: &Field) {
    let (key, operator) = (toleration.get("key"), toleration.get("operator"));
    key.qualified_name();
    if key.is_null() && operator.text() != "Exists" {
        operator.invalid(
            "operator must be Exists when `key` is empty, which means \"match all values and all keys\"",
        );
    }
    if !toleration["tolerationSeconds"].is_null() && toleration["effect"].text() != "NoExecute" {
        toleration.get("effect").invalid("effect must be 'NoExecute' when `tolerationSeconds` is set");
    }
    value(&toleration.get("value"), &operator);
    toleration.get("effect").one_of(EFFECTS);
}

/// Kubernetes blames the operator for most faults of the value.
fn value(value: &Field, operator: &Field) {
    match operator.text() {
        "" | "Equal" => {
            let complaints = (value.run.label_value)(value.text());
            if !complaints.is_empty() {
                operator.with(value.value).invalid(complaints.join(";"));
            }
        }
        "Exists" if value.is_null() => {}
        "Exists" => operator.with(value.value).invalid("value must be empty when `operator` is 'Exists'"),
        "Lt" | "Gt" if value.enabled("TaintTolerationComparisonOperators") => {
            if !value.text().parse::<i64>().is_ok_and(|number| number.to_string() == value.text()) {
                value.invalid("must be a valid decimal integer in canonical form");
            }
        }
        "Lt" | "Gt" if value.has(Behaviour::TolerationsKnowComparisons) => {
            value.unless_stored(Tightened::Comparison, || {
                operator.unsupported(&["Equal", "Exists", "Lt", "Gt"])
            });
        }
        _ => operator.unsupported(&["Equal", "Exists"]),
    }
}
