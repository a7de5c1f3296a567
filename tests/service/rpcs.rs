//! The RPCs' own promises, beyond what the recordings check.

use serde_json::{Value, json};

use crate::support::proto::{self, Operation, Outcome, ReplyOptions};
use crate::support::{Launch, config_map, create, namespace, pod};

#[tokio::test]
async fn the_patch_turns_the_sent_object_into_the_admitted_one() {
    let server = Launch::new().start().await;
    let mut sent = pod("default");
    sent["spec"]["automountServiceAccountToken"] = json!(false);
    sent["spec"]["hostNetwork"] = json!(false);
    sent["spec"]["fromANewerCluster"] = json!({"a/b~c": u64::MAX, "n": 9_007_199_254_740_993_i64});
    let whole = server.review(create(&sent)).await;
    let patched =
        server.try_review(create(&sent), ReplyOptions { patch: true, ..Default::default() }).await.unwrap();
    assert_eq!((whole.patch.as_str(), patched.object.as_str()), ("", ""));

    let admitted: Value = serde_json::from_str(&whole.object).unwrap();
    assert_eq!(admitted["spec"]["fromANewerCluster"], sent["spec"]["fromANewerCluster"]);
    assert_eq!(admitted["spec"].get("hostNetwork"), None);
    json_patch::patch(&mut sent, &serde_json::from_str::<json_patch::Patch>(&patched.patch).unwrap())
        .unwrap();
    assert_eq!(sent, admitted);
}

#[tokio::test]
async fn an_unchanged_object_is_not_sent_back() {
    let server = Launch::new().start().await;
    assert_eq!(
        server.review(create(&config_map("default"))).await,
        proto::Decision { allowed: true, ..Default::default() }
    );
}

#[tokio::test]
async fn explain_names_each_plugins_part() {
    let server = Launch::new().flag("--only-admission-plugins=NamespaceLifecycle,Priority").start().await;
    let reply = ReplyOptions { explain: true, ..Default::default() };
    let steps = server.try_review(create(&pod("default")), reply).await.unwrap().steps;
    let outcomes: Vec<_> =
        steps.iter().map(|step| (step.plugin.as_str(), step.phase(), step.outcome())).collect();
    assert_eq!(
        outcomes,
        [
            ("NamespaceLifecycle", proto::Phase::Admit, Outcome::Passed),
            ("Priority", proto::Phase::Admit, Outcome::Mutated),
            ("Priority", proto::Phase::Validate, Outcome::Skipped),
        ]
    );
    assert!(
        steps[1].patch.contains(r#"{"op":"add","path":"/spec/priority","value":0}"#),
        "{}",
        steps[1].patch
    );
    assert!(steps[1].duration_nanos > 0);
}

#[tokio::test]
async fn all_violations_start_with_the_one_that_kubernetes_gives() {
    let server = Launch::new().flag("--only-admission-plugins=NamespaceLifecycle,Priority").start().await;
    let mut pod = pod("nowhere");
    pod["spec"]["priorityClassName"] = json!("gone");
    let decision = server
        .try_review(create(&pod), ReplyOptions { all_violations: true, ..Default::default() })
        .await
        .unwrap();
    assert_eq!(
        decision.violations.iter().map(|found| &found.plugin).collect::<Vec<_>>(),
        ["NamespaceLifecycle", "Priority"]
    );
    assert_eq!((decision.allowed, decision.status), (false, server.review(create(&pod)).await.status));
}

#[tokio::test]
async fn a_terminating_namespace_is_named_in_the_details() {
    let mut leaving = namespace("leaving");
    leaving["status"] = json!({"phase": "Terminating"});
    let server = Launch::new().state(&[leaving]).start().await;
    let details = server.review(create(&config_map("leaving"))).await.status.unwrap().details;
    let cause = json!({"reason": "NamespaceTerminating", "message": "namespace leaving is being terminated", "field": "metadata.namespace"});
    assert_eq!(
        serde_json::from_str::<Value>(&details).unwrap(),
        json!({"name": "c", "kind": "configmaps", "causes": [cause]})
    );
}

#[tokio::test]
async fn a_delete_needs_only_the_old_object_or_a_resource_and_name() {
    let server = Launch::new().start().await;
    let delete = proto::Attributes { operation: Operation::Delete.into(), ..Default::default() };
    let resource = Some(proto::GroupVersionResource {
        group: String::new(),
        version: "v1".into(),
        resource: "namespaces".into(),
    });
    for request in [
        proto::Attributes { old_object: namespace("default").to_string(), ..delete.clone() },
        proto::Attributes { resource, name: "default".into(), ..delete },
    ] {
        let message = server.review(request).await.status.unwrap().message;
        assert_eq!(message, r#"namespaces "default" is forbidden: this namespace may not be deleted"#);
    }
}

#[tokio::test]
async fn handles_is_exact_for_a_resource() {
    let server = Launch::new().start().await;
    for (operation, group, resource, subresource, expected) in [
        (Operation::Create, "", "pods", "", (true, true)),
        (Operation::Create, "", "configmaps", "", (true, false)),
        (Operation::Create, "example.com", "widgets", "", (true, false)),
        (Operation::Create, "scheduling.k8s.io", "priorityclasses", "", (false, false)),
        (Operation::Create, "rbac.authorization.k8s.io", "clusterroles", "", (false, false)),
        (Operation::Delete, "", "namespaces", "", (true, false)),
        (Operation::Delete, "", "pods", "", (false, false)),
        (Operation::Connect, "", "pods", "exec", (false, false)),
    ] {
        let request = proto::HandlesRequest {
            operation: operation.into(),
            resource: Some(proto::GroupVersionResource {
                group: group.into(),
                version: "v1".into(),
                resource: resource.into(),
            }),
            subresource: subresource.into(),
        };
        let answer = server.client().handles(request).await.unwrap().into_inner();
        assert_eq!((answer.mutates, answer.validates), expected, "{operation:?} {resource}");
        assert_eq!(answer.handles, answer.mutates || answer.validates);
    }
}
