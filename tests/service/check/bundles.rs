//! Workloads, and objects that count for those after them.

use serde_json::{Value, json};

use super::check;
use crate::support::{WebhookServer, config_map, list, namespace, pod, policy, webhook_configuration};

pub(super) fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    let mut object =
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "default"}});
    if !spec.is_null() {
        object["spec"] = spec;
    }
    object
}

pub(super) fn template() -> Value {
    json!({"metadata": {"labels": {"app": "a"}}, "spec": pod("")["spec"]})
}

pub(super) fn deployment(name: &str, replicas: u32) -> Value {
    object("apps/v1", "Deployment", name, json!({"replicas": replicas, "template": template()}))
}

pub(super) fn quota(hard: Value) -> Value {
    object("v1", "ResourceQuota", "q", json!({"hard": hard}))
}

/// The exit code, and a line for each object and for each thing that it creates.
fn outline(flags: &str, bundle: &[Value]) -> (i32, Vec<String>) {
    let done = check(&format!("-o json {flags}"), list(bundle));
    let mut lines = Vec::new();
    for object in done.json()["objects"].as_array().unwrap() {
        let denier = |it: &Value| {
            it["violations"][0]["plugin"].as_str().map(|name| format!(" {name}")).unwrap_or_default()
        };
        lines.push(format!("{} {}{}", object["kind"], object["verdict"], denier(object)));
        for made in object["creates"].as_array().unwrap() {
            lines.push(format!("> {} {}/{}{}", made["kind"], made["admitted"], made["wanted"], denier(made)));
        }
    }
    (done.code, lines.iter().map(|line| line.replace('"', "")).collect())
}

#[track_caller]
fn assert_outline(flags: &str, bundle: &[Value], code: i32, lines: &str) {
    let (found_code, found) = outline(flags, bundle);
    assert_eq!((found_code, found.join(", ").as_str()), (code, lines));
}

#[test]
fn a_deployment_is_refused_for_its_pods_security_level() {
    let mut strict = namespace("default");
    strict["metadata"]["labels"] = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    let bundle = [strict, deployment("web", 3)];
    assert_outline(
        "",
        &bundle,
        1,
        "Namespace admitted, Deployment denied, > ReplicaSet 1/1, > Pod 0/3 PodSecurity",
    );
    assert_outline("--no-expand", &bundle, 0, "Namespace admitted, Deployment admitted");
}

#[test]
fn quota_adds_up_over_replicas_and_over_the_bundle() {
    let expected = "ResourceQuota admitted, Deployment admitted, > ReplicaSet 1/1, > Pod 3/3, \
        Deployment denied, > ReplicaSet 1/1, > Pod 2/3 ResourceQuota";
    assert_outline("", &[quota(json!({"pods": 5})), deployment("a", 3), deployment("b", 3)], 1, expected);
}

#[test]
fn every_workload_is_expanded() {
    let claim =
        json!({"metadata": {"name": "data"}, "spec": {"resources": {"requests": {"storage": "1Gi"}}}});
    let job = json!({"parallelism": 4, "completions": 2, "template": template()});
    let bundle = [
        quota(json!({"requests.storage": "2Gi"})),
        object(
            "apps/v1",
            "StatefulSet",
            "s",
            json!({"replicas": 3, "template": template(), "volumeClaimTemplates": [claim]}),
        ),
        object("apps/v1", "DaemonSet", "d", json!({"template": template()})),
        object("apps/v1", "ReplicaSet", "r", json!({"template": template()})),
        object("batch/v1", "CronJob", "c", json!({"jobTemplate": {"spec": job}})),
    ];
    let expected = "ResourceQuota admitted, StatefulSet denied, > PersistentVolumeClaim 2/3 ResourceQuota, > Pod 3/3, \
        DaemonSet admitted, > Pod 1/1, ReplicaSet admitted, > Pod 1/1, CronJob admitted, > Job 1/1, > Pod 2/2";
    assert_outline("", &bundle, 1, expected);
}

#[test]
fn pods_are_created_by_their_controller() {
    let rule = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["pods"]});
    let only = "request.userInfo.username == 'system:serviceaccount:kube-system:replicaset-controller'";
    let mut bundle = policy("p", only, json!({"matchConstraints": {"resourceRules": [rule]}})).to_vec();
    bundle.extend([deployment("web", 1), pod("default")]);
    assert_eq!(outline("", &bundle).1[4..], ["> Pod 1/1", "Pod denied ValidatingAdmissionPolicy"]);
}

#[test]
fn a_bundle_may_bring_its_own_namespace_and_definitions() {
    assert_outline("", &[namespace("new"), pod("new")], 0, "Namespace admitted, Pod admitted");
    assert_outline(
        "",
        &[pod("new"), namespace("new")],
        1,
        "Pod denied NamespaceLifecycle, Namespace admitted",
    );
    assert_outline("--create-namespace", &[pod("new")], 0, "Pod admitted");

    let versions = json!([{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]);
    let spec = json!({"group": "a.io", "scope": "Namespaced", "names": {"kind": "Toy", "plural": "toys"}, "versions": versions});
    let (definition, toy) = (
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "toys.a.io", spec),
        object("a.io/v1", "Toy", "t", json!({})),
    );
    assert_outline("", &[definition, toy.clone()], 0, "CustomResourceDefinition admitted, Toy admitted");
    assert_outline("", std::slice::from_ref(&toy), 2, "Toy undecided");
    assert_outline("--skip-unknown-kinds", &[toy], 0, "Toy skipped");
}

#[test]
fn an_object_of_the_state_is_an_update() {
    let operation =
        |flags| check(flags, list(&[namespace("default")])).json()["objects"][0]["operation"].clone();
    assert_eq!([operation("-o json"), operation("-o json --create")], ["UPDATE", "CREATE"]);
}

#[test]
fn a_dump_is_judged_against_a_proposal() {
    let proposal = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&proposal, list(&policy("p", "false", json!({})))).unwrap();
    let flags = format!("--existing --kinds ConfigMap,Pod --state {}", proposal.path().display());
    let (code, mut lines) = outline(&flags, &[config_map("default"), pod("default")]);
    lines.sort();
    assert_eq!(
        (code, lines.join(", ").as_str()),
        (1, "ConfigMap denied ValidatingAdmissionPolicy, Pod admitted")
    );
}

#[tokio::test]
async fn webhooks_get_dry_runs_or_are_named_as_left_out() {
    let hooks = WebhookServer::start().await;
    let bundle =
        list(&[webhook_configuration("Validating", &[hooks.hook("a", json!({}))]), config_map("default")]);
    let without = check("--no-webhooks", &bundle);
    assert!(
        without.out.contains("webhooks left out: a.example.com") && hooks.calls().is_empty(),
        "{}",
        without.out
    );
    assert_eq!(tokio::task::spawn_blocking(|| check("", bundle)).await.unwrap().code, 0);
    assert_eq!(hooks.calls()[0].body["request"]["dryRun"], true);
}
