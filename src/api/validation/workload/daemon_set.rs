//! DaemonSet.

use super::{at_most_all, count_or_percent, number_in};
use crate::api::validation::{Field, Rules, selector};
use crate::object::{Selector, Value};

pub(in crate::api::validation) const RULES: Rules =
    Rules { validate, validate_subresource: status, warn: super::warn_of_template, ..Rules::BUILT_IN };

fn validate(set: &Field, old: &Value) {
    let spec = set.get("spec");
    let selector = spec.get("selector");
    selector::labels(&selector);
    if let Ok(compiled) = Selector::compile(&selector) {
        super::selects_template(&spec, &compiled);
    }
    if !selector.is_null() && selector.is_empty() {
        selector.invalid("empty selector is invalid for daemonset");
    }
    super::lasting_template(&spec, "DaemonSet");
    spec.get("minReadySeconds").non_negative();
    spec.get("revisionHistoryLimit").non_negative();
    let strategy = spec.get("updateStrategy");
    match strategy["type"].text() {
        "OnDelete" => {}
        "RollingUpdate" => rolling_update(&strategy.get("rollingUpdate")),
        _ => strategy.unsupported_struct("apps.v1.DaemonSetUpdateStrategy", &["RollingUpdate", "OnDelete"]),
    }
    super::selector_is_kept(&spec, old);
}

fn rolling_update(rolling: &Field) {
    let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
    for field in [&unavailable, &surge] {
        count_or_percent(field);
        at_most_all(field);
    }
    match (number_in(&unavailable), number_in(&surge)) {
        (0, 0) => unavailable.missing("cannot be 0 when maxSurge is 0"),
        (0, _) | (_, 0) => {}
        _ => surge.invalid("may not be set when maxUnavailable is non-zero"),
    }
}

fn status(set: &Field, old: &Value) {
    let status = set.get("status");
    let names = [
        "currentNumberScheduled",
        "numberMisscheduled",
        "desiredNumberScheduled",
        "numberReady",
        "observedGeneration",
        "updatedNumberScheduled",
        "numberAvailable",
        "numberUnavailable",
        "collisionCount",
    ];
    super::counts(&status, &names, &[]);
    super::collisions_grow(&status, old);
}
