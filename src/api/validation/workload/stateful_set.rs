//! StatefulSet.

use foldhash::HashSet;

use super::{at_most_all, count_or_percent, number_in};
use crate::api::Behaviour;
use crate::api::validation::{Field, Rules, Tightened, claim, pod, same};
use crate::object::{Value, syntax};

pub(in crate::api::validation) const RULES: Rules =
    Rules { name: syntax::dns1123_label, validate, validate_subresource: status, warn, ..Rules::BUILT_IN };

const IMMUTABLE: [&str; 4] = ["selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"];

fn validate(set: &Field, old: &Value) {
    let spec = set.get("spec");
    let policy = spec.get("podManagementPolicy");
    if !matches!(policy.text(), "OrderedReady" | "Parallel") {
        policy.invalid("must be 'OrderedReady' or 'Parallel'");
    }
    strategy(&spec.get("updateStrategy"));
    let retention = spec.get("persistentVolumeClaimRetentionPolicy");
    retention.get("whenDeleted").one_of(&["Retain", "Delete"]);
    retention.get("whenScaled").one_of(&["Retain", "Delete"]);
    spec.get("replicas").non_negative();
    spec.get("minReadySeconds").non_negative();
    spec.at("ordinals.start").non_negative();
    if old.is_null() {
        // These cannot change, so what is stored stays valid.
        spec.get("serviceName").unless_empty().check(syntax::dns1123_label);
        spec.get("volumeClaimTemplates").each().for_each(|template| claim::spec(&template.get("spec")));
    }
    match super::pod_selector(&spec, "statefulset") {
        None => spec.get("selector").invalid_selector(""),
        Some(selector) => {
            super::selects_template(&spec, &selector);
            let template = with_claims(&spec);
            spec.unless_stored(Tightened::SetTemplate, || {
                pod::template(&spec.get("template").with(&template))
            });
        }
    }
    super::restarts_always(&spec.at("template.spec"), "StatefulSet");
    if !old.is_null() {
        update(&spec, &old["spec"]);
    }
}

/// The template as the controller makes Pods of it: with a volume for each claim, and its own host names.
fn with_claims(spec: &Value) -> Value {
    let mut template = spec["template"].clone();
    let claims = spec["volumeClaimTemplates"].items().iter().map(Value::name);
    let mut names = HashSet::default();
    let volume = |name: &str| {
        let source = Value::object([("claimName", name.into())]);
        Value::object([("name", name.into()), ("persistentVolumeClaim", source)])
    };
    let mut volumes: Vec<_> = claims.filter(|name| names.insert(*name)).map(volume).collect();
    let others = spec["template"]["spec"]["volumes"].items().iter();
    volumes.extend(others.filter(|volume| !names.contains(volume["name"].text())).cloned());
    template["spec"]["volumes"] = volumes.into();
    template["spec"].remove("hostname");
    template["spec"].remove("subdomain");
    template
}

fn strategy(strategy: &Field) {
    let rolling = strategy.get("rollingUpdate");
    match strategy["type"].text() {
        "OnDelete" if rolling.is_null() => {}
        "OnDelete" => rolling.invalid_struct(
            "apps.v1.RollingUpdateStatefulSetStrategy",
            "only allowed for updateStrategy 'RollingUpdate'",
        ),
        "RollingUpdate" => {
            rolling.get("partition").non_negative();
            if let Some(unavailable) = rolling.given("maxUnavailable") {
                count_or_percent(&unavailable);
                if number_in(&unavailable) == 0 {
                    unavailable.invalid("cannot be 0");
                }
                at_most_all(&unavailable);
            }
        }
        _ => strategy
            .invalid_struct("apps.v1.StatefulSetUpdateStrategy", "must be 'RollingUpdate' or 'OnDelete'"),
    }
}

fn update(spec: &Field, old: &Value) {
    // A cluster adds the type to each claim.
    let untyped = |value: &Value| {
        let mut value = value.clone();
        for claim in value.items_mut() {
            claim.remove("apiVersion");
            claim.remove("kind");
        }
        value
    };
    let mut changed =
        IMMUTABLE.into_iter().filter(|name| !same(&untyped(&spec[*name]), &untyped(&old[*name])));
    if spec.has(Behaviour::StatefulSetsNameImmutableFields) {
        changed.for_each(|name| match (name, spec.get(name)) {
            ("selector", field) => field.invalid_selector("field is immutable"),
            ("volumeClaimTemplates", field) => {
                field.invalid_struct("core.v1.PersistentVolumeClaim", "field is immutable")
            }
            (_, field) => field.invalid("field is immutable"),
        });
    } else if changed.next().is_some() {
        spec.forbidden(
            "updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', 'updateStrategy', \
             'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden",
        );
    }
}

fn warn(set: &Field, old: &Value) {
    super::warn_of_template(set, old);
    for template in set.at("spec.volumeClaimTemplates").each() {
        claim::warn_of_spec(&template.with(&template["spec"]));
    }
    let limit = set.at("spec.revisionHistoryLimit");
    if limit.int() < 0 {
        limit.warn("a negative value retains all historical revisions; a value >= 0 is recommended");
    }
}

fn status(set: &Field, old: &Value) {
    let status = set.get("status");
    let names = [
        "replicas",
        "readyReplicas",
        "currentReplicas",
        "updatedReplicas",
        "availableReplicas",
        "observedGeneration",
        "collisionCount",
    ];
    let bounds = [
        ("readyReplicas", "status.replicas"),
        ("currentReplicas", "status.replicas"),
        ("updatedReplicas", "status.replicas"),
        ("availableReplicas", "status.replicas"),
        ("availableReplicas", "status.readyReplicas"),
    ];
    super::counts(&status, &names, &bounds);
    super::collisions_grow(&status, old);
}
