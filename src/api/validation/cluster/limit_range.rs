//! LimitRange.

use std::collections::BTreeSet;

use crate::api::validation::resources::{self, amount};
use crate::api::validation::{Field, Rules, Seen};
use crate::object::Value;

pub(in crate::api::validation) const RULES: Rules = Rules { validate, ..Rules::BUILT_IN };

const LISTS: [&str; 5] = ["max", "min", "default", "defaultRequest", "maxLimitRequestRatio"];

/// Two lists whose amounts must be in this order, what each is called, and the one that is blamed.
const ORDER: [(&str, &str, &str, &str, &str); 6] = [
    ("min", "min", "max", "max", "min"),
    ("min", "min", "defaultRequest", "default request", "defaultRequest"),
    ("defaultRequest", "default request", "max", "max", "defaultRequest"),
    ("defaultRequest", "default request", "default", "default limit", "defaultRequest"),
    ("min", "min", "default", "default", "default"),
    ("default", "default", "max", "max", "default"),
];

fn validate(range: &Field, _: &Value) {
    let mut types = Seen::default();
    for limit in range.at("spec.limits").each() {
        let kind = limit.get("type");
        let is_standard = matches!(kind.text(), "Pod" | "Container" | "PersistentVolumeClaim");
        if kind.passes(|| kind.qualified_name()) && !is_standard && !kind.text().contains('/') {
            kind.invalid("must be a standard limit type or fully qualified");
        }
        kind.unique(&mut types);
        if kind.text() == "PersistentVolumeClaim"
            && limit["min"]["storage"].is_null()
            && limit["max"]["storage"].is_null()
        {
            limit
                .get("limits")
                .missing("either minimum or maximum storage value is required, but neither was provided");
        }
        let mut counted = limit.value.clone();
        for name in ["default", "defaultRequest"].into_iter().filter(|_| kind.text() == "Pod") {
            limit.get(name).forbid("may not be specified when `type` is 'Pod'");
            counted.remove(name);
        }
        amounts(&limit.with(&counted), matches!(kind.text(), "Pod" | "Container"));
    }
}

fn amounts(limit: &Field, is_compute: bool) {
    let mut names = BTreeSet::new();
    for list in LISTS {
        for (name, entry) in limit.get(list).entries() {
            names.insert(name);
            if is_compute {
                resources::container_name(&entry, name);
            } else {
                resources::name(&entry, name);
            }
        }
    }
    for name in names {
        let of = |list: &str| limit[list].member(name).map(amount);
        for (lower, lower_name, upper, upper_name, blamed) in ORDER {
            if let Some((low, high)) = of(lower).zip(of(upper)).filter(|(low, high)| low > high) {
                let detail =
                    format_args!("{lower_name} value {low} is greater than {upper_name} value {high}");
                // For a default out of bounds, Kubernetes shows the bound.
                let shown = match (lower, upper) {
                    ("default", bound @ "max") | (bound @ "min", "default") => bound,
                    _ => blamed,
                };
                limit.get(blamed).key(name).invalid_as(of(shown).unwrap_or_default(), detail);
            }
        }
        if let Some((request, most)) = of("defaultRequest").zip(of("default"))
            && request != most
            && !resources::may_overcommit(name)
        {
            let detail =
                format_args!("default value {most} must equal to defaultRequest value {request} in {name}");
            limit.get("defaultRequest").key(name).invalid(detail);
        }
        let ratios = limit.get("maxLimitRequestRatio");
        let Some(ratio) = of("maxLimitRequestRatio") else { continue };
        if ratio.milli_value() < 1000 {
            ratios.key(name).invalid(format_args!("ratio {ratio} is less than 1"));
        }
        let widest =
            of("max").zip(of("min")).map(|(max, min)| max.as_approximate_f64() / min.as_approximate_f64());
        // The margin is for the error of floating point.
        if let Some(widest) = widest.filter(|widest| ratio.as_approximate_f64() > widest + 1e-9) {
            ratios.key(name).invalid(format_args!("ratio {ratio} is greater than max/min = {widest:.6}"));
        }
    }
}
