//! Applying over what runs: unchanged objects, rolling updates, and state that cannot tell.

use serde_json::{Value, json};

use super::bundles::{deployment, object, quota, template};
use super::{Folder, Run};
use crate::support::{config_map, list, policy};

fn apply(state: &[Value], input: &[Value]) -> Run {
    Folder::with([("state.json", list(state)), ("input.json", list(input))])
        .run("check --state state.json input.json")
}

/// As a cluster holds a manifest that kubectl has applied.
fn stored(manifest: &Value, status: Value) -> Value {
    let mut stored = manifest.clone();
    stored["metadata"]["annotations"] = json!({});
    stored["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
        stored.to_string().into();
    stored["metadata"]["uid"] = "1".into();
    if !status.is_null() {
        stored["status"] = status;
    }
    stored
}

fn used_quota(name: &str, hard: &str, used: &str) -> Value {
    stored(&quota(json!({name: hard})), json!({"hard": {name: hard}, "used": {name: used}}))
}

fn sized(replicas: u32, cpu: &str, rolling: Value) -> Value {
    let mut web = deployment("web", replicas);
    web["spec"]["template"]["spec"]["containers"][0]["resources"] = json!({"requests": {"cpu": cpu}});
    web["spec"]["strategy"] = json!({"type": "RollingUpdate", "rollingUpdate": rolling});
    web
}

#[test]
fn a_rolling_update_stalls_where_old_and_new_pods_do_not_fit_together() {
    let surge = || json!({"maxSurge": 1, "maxUnavailable": 0});
    let outcome = |hard, cpu, rolling: Value| {
        let running = stored(&sized(4, "1", rolling.clone()), json!({"replicas": 4}));
        let done = apply(&[used_quota("cpu", hard, "4"), running], &[sized(4, cpu, rolling)]);
        (done.code, done.out.split_once("stalled at ").map(|(_, rest)| rest[..6].to_owned()))
    };
    assert_eq!(outcome("4", "500m", surge()), (1, Some("0 of 4".into())));
    assert_eq!(outcome("8", "2", surge()), (1, Some("3 of 4".into())));
    assert_eq!(outcome("9", "2", surge()), (0, None));
    assert_eq!(outcome("4", "500m", json!({"maxUnavailable": "25%"})), (0, None));
    assert_eq!(outcome("4", "1", surge()), (0, None));
}

#[test]
fn scaling_up_adds_only_the_missing_pods() {
    let state = [used_quota("pods", "3", "2"), stored(&deployment("web", 2), json!({"replicas": 2}))];
    assert!(apply(&state, &[deployment("web", 3)]).out.contains("admitted as an update, with 1 Pod\n"));
    assert!(apply(&state, &[deployment("web", 4)]).out.contains("1 of 2 denied"));
}

#[test]
fn an_unchanged_object_is_not_sent() {
    let mut state = policy("p", "false", json!({})).to_vec();
    state[0]["spec"]["matchConstraints"]["resourceRules"][0]["operations"] = json!(["UPDATE"]);
    let mut map = config_map("default");
    state.push(stored(&map, Value::Null));
    let done = apply(&state, std::slice::from_ref(&map));
    assert!(
        done.code == 0 && done.out.contains("as unchanged\n  warning: once it changes: "),
        "{}",
        done.out
    );
    map["data"] = json!({"new": "key"});
    assert_eq!(apply(&state, &[map]).code, 1);
}

#[test]
fn a_state_that_cannot_tell_what_its_quota_counts_says_so() {
    let mut full = used_quota("pods", "2", "2");
    let done = apply(std::slice::from_ref(&full), &[deployment("web", 2)]);
    assert!(done.code == 1 && done.out.contains("it is counted twice"), "{}", done.out);
    full["metadata"]["annotations"]["admitd/lists-users"] = "true".into();
    let done = apply(&[full], &[deployment("web", 2)]);
    assert!(done.code == 1 && !done.out.contains("hint"), "{}", done.out);
}

#[test]
fn what_is_suspended_or_paused_takes_no_quota() {
    let mut paused = deployment("paused", 2);
    paused["spec"]["paused"] = true.into();
    let job = json!({"template": template()});
    let cron = object("batch/v1", "CronJob", "c", json!({"suspend": true, "jobTemplate": {"spec": job}}));
    assert_eq!(apply(&[quota(json!({"pods": 1}))], &[paused, cron, deployment("web", 1)]).code, 0);
}

#[test]
fn a_custom_kind_named_review_is_an_ordinary_object() {
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    let names = json!({"kind": "CodeReview", "plural": "codereviews"});
    let versions = json!([{"name": "v1", "served": true, "storage": true, "schema": schema}]);
    let spec = json!({"group": "a.io", "scope": "Namespaced", "names": names, "versions": versions});
    let definition = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "codereviews.a.io", spec);
    let review = object("a.io/v1", "CodeReview", "r", Value::Null);
    assert!(apply(&[definition, review.clone()], &[review]).out.contains("admitted as an update"));
}

#[test]
fn each_of_many_quotas_and_policies_counts_for_what_follows() {
    let mut bundle = vec![quota(json!({"resourcequotas": 3}))];
    for name in ["a", "b", "c"] {
        bundle.push(object("v1", "ResourceQuota", name, json!({"hard": {"pods": 0}})));
    }
    let [policy, binding] = policy("p", "false", json!({}));
    bundle.extend([binding, deployment("web", 1), policy, config_map("default")]);
    let done = apply(&[config_map("kube-public")], &bundle);
    let denied: Vec<_> =
        done.out.lines().filter_map(|line| line.strip_suffix(": denied")?.split(": ").nth(1)).collect();
    assert_eq!(denied, ["ResourceQuota default/c", "Deployment default/web", "ConfigMap default/c"]);
}
