//! Deployment.

use super::{at_most_all, count_or_percent, number_in};
use crate::api::validation::{Field, Rules};
use crate::object::Value;

pub(in crate::api::validation) const RULES: Rules =
    Rules { validate, validate_subresource: status, warn: super::warn, ..Rules::BUILT_IN };

fn validate(deployment: &Field, old: &Value) {
    let spec = deployment.get("spec");
    super::replica_set::replicas(&spec);
    strategy(&spec.get("strategy"));
    spec.get("revisionHistoryLimit").non_negative();
    if let Some(deadline) = spec.given("progressDeadlineSeconds") {
        deadline.non_negative();
        if deadline.int() <= spec.get("minReadySeconds").int() {
            deadline.invalid("must be greater than minReadySeconds");
        }
    }
    super::selector_is_kept(&spec, old);
}

fn strategy(strategy: &Field) {
    let rolling = strategy.get("rollingUpdate");
    match strategy["type"].text() {
        "Recreate" => rolling.forbid("may not be specified when strategy `type` is 'Recreate'"),
        "RollingUpdate" => {
            let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
            count_or_percent(&unavailable);
            count_or_percent(&surge);
            if number_in(&unavailable) == 0 && number_in(&surge) == 0 {
                unavailable.invalid("may not be 0 when `maxSurge` is 0");
            }
            at_most_all(&unavailable);
        }
        _ => strategy.unsupported_struct("apps.v1.DeploymentStrategy", &["Recreate", "RollingUpdate"]),
    }
}

fn status(deployment: &Field, old: &Value) {
    let status = deployment.get("status");
    let names = [
        "observedGeneration",
        "replicas",
        "updatedReplicas",
        "readyReplicas",
        "availableReplicas",
        "unavailableReplicas",
        "terminatingReplicas",
        "collisionCount",
    ];
    let bounds = [
        ("updatedReplicas", "status.replicas"),
        ("readyReplicas", "status.replicas"),
        ("availableReplicas", "status.replicas"),
        ("availableReplicas", "readyReplicas"),
    ];
    super::counts(&status, &names, &bounds);
    super::collisions_grow(&status, old);
}
