//! PodDisruptionBudget.

use super::{at_most_all, count_or_percent};
use crate::api::validation::{Field, Rules, conditions, selector};
use crate::object::{Value, syntax};

pub(in crate::api::validation) const RULES: Rules =
    Rules { name: syntax::path_segment, validate, validate_subresource: status, ..Rules::METADATA };

fn validate(budget: &Field, old: &Value) {
    let field = budget.get("spec");
    // A new one's metadata is only looked at once its spec has passed.
    if old.is_null() && !field.would_pass(field.value, spec) {
        budget.run.forget_errors();
    }
    spec(&field);
}

fn spec(spec: &Field) {
    let limits = ["minAvailable", "maxUnavailable"];
    if spec.count_given(&limits) > 1 {
        spec.invalid_struct(
            "policy.v1.PodDisruptionBudgetSpec",
            "minAvailable and maxUnavailable cannot be both set",
        );
    }
    for limit in limits.map(|name| spec.get(name)) {
        count_or_percent(&limit);
        at_most_all(&limit);
    }
    selector::labels(&spec.get("selector"));
    spec.get("unhealthyPodEvictionPolicy").one_of(&["AlwaysAllow", "IfHealthyBudget"]);
}

fn status(budget: &Field, _: &Value) {
    let status = budget.get("status");
    conditions::validate(&status.get("conditions"));
    super::counts(&status, &["disruptionsAllowed", "currentHealthy", "desiredHealthy", "expectedPods"], &[]);
}
