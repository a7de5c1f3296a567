//! Explanations, all violations, dry runs, conversions, `Handles` and reloads.

use serde_json::{Value, json};

use super::{REJECTIONS, REQUESTS, assert_contains, denial, launch, message, new_config_map};
use crate::support::{Launch, WebhookServer, create, eventually, list, proto, webhook_configuration};

fn rule(group: &str, version: &str, resource: &str) -> Value {
    json!([{"apiGroups": [group], "apiVersions": [version], "operations": ["CREATE"], "resources": [resource]}])
}

#[tokio::test]
async fn each_webhook_has_a_step_in_each_round() {
    let hooks = WebhookServer::start().await;
    let webhooks = [
        hooks.hook("again", json!({"reinvocationPolicy": "IfNeeded", "failurePolicy": "Ignore"})),
        hooks.hook("pods", json!({"rules": rule("", "v1", "pods")})),
        hooks.hook("patcher", json!({})),
    ];
    let server = launch("Mutating", &webhooks).start().await;
    let patch = json!([{"op": "add", "path": "/data", "value": {"a": "1"}}, {"op": "add", "path": "/odd", "value": 1}]);
    hooks.script(json!({"again": [{"allowed": 1}, {}], "patcher": [{"patch": patch}]}));
    let explain = proto::ReplyOptions { explain: true, ..Default::default() };
    let decision = server.try_review(new_config_map(), explain).await.unwrap();
    let steps = decision.steps.iter().filter(|step| step.plugin == "MutatingAdmissionWebhook");
    let line = |step: &proto::Step| {
        format!("{} {} {:?} {}{}", step.round, step.source, step.outcome(), step.detail, step.patch)
    };
    assert_eq!(
        steps.map(line).collect::<Vec<_>>(),
        [
            "0 again.example.com FailedOpen failed calling webhook \"again.example.com\": received invalid webhook \
             response: response.allowed: expected a boolean, got number",
            "0 pods.example.com Skipped no rule matches the request",
            r#"0 patcher.example.com Mutated dropped unknown fields: odd[{"op":"add","path":"/data","value":{"a":"1"}}]"#,
            "1 again.example.com Passed ",
            "1 pods.example.com Skipped no rule matches the request",
            "1 patcher.example.com Skipped reinvocationPolicy is Never",
        ]
    );
    let audit = &decision.audit_annotations["patch.webhook.admission.k8s.io/round_0_index_2"];
    assert_eq!(
        serde_json::from_str::<Value>(audit).unwrap(),
        json!({"configuration": "hooks", "webhook": "patcher.example.com", "patch": patch, "patchType": "JSONPatch"})
    );
}

#[tokio::test]
async fn a_secrets_data_is_in_no_annotation_and_no_log() {
    let hooks = WebhookServer::start().await;
    let fields = json!({"rules": rule("", "v1", "secrets"), "failurePolicy": "Ignore"});
    let server = launch("Mutating", &["a", "b"].map(|name| hooks.hook(name, fields.clone()))).start().await;
    let patch = json!([{"op": "add", "path": "/data", "value": {"key": "czNjcmV0"}}]);
    hooks.script(json!({"a": [{"patch": patch}], "b": [{"httpStatus": 500, "body": "czNjcmV0"}]}));
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s", "namespace": "default"}});
    let decision = server.review(create(&secret)).await;
    assert_contains(&decision.object, "czNjcmV0");
    server.wait_for_log("webhook call failed").await;
    assert!(!format!("{:?}{}", decision.audit_annotations, server.log()).contains("czNjcmV0"));
}

#[tokio::test]
async fn validating_webhooks_are_called_together_and_counted() {
    let hooks = WebhookServer::start().await;
    let server = launch("Validating", &["a", "b"].map(|name| hooks.hook(name, json!({})))).start().await;
    hooks.script(
        json!({"a": [{"after": "b"}], "b": [{"after": "a", "allowed": false, "status": {"code": 777}}]}),
    );
    assert_contains(&denial(&server).await, r#""b.example.com" denied"#);
    let (a, b) = (r#"name="a.example.com""#, r#"name="b.example.com""#);
    for (metric, labels) in [
        (REQUESTS, [a, r#"code="200""#, r#"rejected="false""#]),
        (REQUESTS, [b, r#"code="600""#, r#"rejected="true""#]),
        (REJECTIONS, [b, r#"rejection_code="600""#, r#"error_type="no_error""#]),
        (
            "apiserver_admission_webhook_admission_duration_seconds_count",
            [a, r#"operation="CREATE""#, r#"type="validating""#],
        ),
    ] {
        assert_eq!(server.metric(metric, &labels).await, 1.0, "{metric} {labels:?}");
    }
}

#[tokio::test]
async fn the_search_for_all_violations_goes_on_without_side_effects() {
    let hooks = WebhookServer::start().await;
    let hook = |name, side_effects| hooks.hook(name, json!({"sideEffects": side_effects}));
    let state = [
        webhook_configuration(
            "Mutating",
            &[hook("a", "NoneOnDryRun"), hook("b", "NoneOnDryRun"), hook("c", "Some")],
        ),
        webhook_configuration("Validating", &[hook("d", "None"), hook("e", "None")]),
    ];
    let server = Launch::new().state(&state).start().await;
    hooks.script(["a", "b", "c", "d", "e"].iter().map(|name| (*name, json!([{"allowed": false}]))).collect());
    let all = proto::ReplyOptions { all_violations: true, ..Default::default() };
    let decision = server.try_review(new_config_map(), all).await.unwrap();
    let mut sources: Vec<_> = decision.violations.iter().map(|violation| &violation.source[..1]).collect();
    sources[2..].sort_unstable();
    assert_eq!(sources, ["a", "b", "d", "e"]);
    let dry_runs: Vec<_> = hooks.calls().iter().map(|call| call.body["request"]["dryRun"] == true).collect();
    assert_eq!(dry_runs, [false, true, false, false]);
}

#[tokio::test]
async fn a_dry_run_is_refused_for_a_webhook_with_side_effects_even_under_ignore() {
    let hooks = WebhookServer::start().await;
    let hook = hooks.hook("old", json!({"sideEffects": "Unknown", "failurePolicy": "Ignore"}));
    let server = launch("Validating", &[hook]).start().await;
    let decision = server.review(proto::Attributes { dry_run: true, ..new_config_map() }).await;
    assert_eq!(message(&decision), r#"admission webhook "old.example.com" does not support dry run"#);
    assert_eq!(denial(&server).await, "");
    assert_eq!(hooks.counts(), json!({"old": 1}));
}

#[tokio::test]
async fn a_webhook_gets_a_built_in_kind_at_the_version_of_its_rule() {
    let hooks = WebhookServer::start().await;
    let hook = hooks.hook("old", json!({"rules": rule("autoscaling", "v1", "horizontalpodautoscalers")}));
    let server = launch("Mutating", &[hook]).start().await;
    let scaler = json!({
        "apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "web", "namespace": "default"}, "spec": {"maxReplicas": 3},
    });
    assert!(server.review(create(&scaler)).await.allowed);
    let seen = &hooks.calls()[0].body["request"]["object"];
    assert_eq!(seen["apiVersion"], "autoscaling/v1");
    assert_eq!(seen["spec"]["targetCPUUtilizationPercentage"], 80);
}

#[tokio::test]
async fn handles_follows_the_rules_as_they_change() {
    let hooks = WebhookServer::start().await;
    let only = "--only-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook";
    let server = launch("Mutating", &[hooks.hook("a", json!({"rules": rule("", "v1", "pods")}))])
        .flag(only)
        .start()
        .await;
    let handles = async |operation: proto::Operation, group: &str, resource: &str| {
        let resource = proto::GroupVersionResource {
            group: group.into(),
            version: "v1".into(),
            resource: resource.into(),
        };
        let request = proto::HandlesRequest {
            operation: operation.into(),
            resource: Some(resource),
            ..Default::default()
        };
        let reply = server.client().handles(request).await.unwrap().into_inner();
        (reply.mutates, reply.validates)
    };
    let (create, delete) = (proto::Operation::Create, proto::Operation::Delete);
    assert_eq!(handles(create, "", "pods").await, (true, false));
    assert_eq!(handles(delete, "", "pods").await, (false, false));
    assert_eq!(handles(create, "", "configmaps").await, (false, false));

    let everything =
        webhook_configuration("Validating", &[hooks.hook("a", json!({"rules": rule("*", "*", "*")}))]);
    std::fs::write(server.path("state.json"), list(&[everything])).unwrap();
    eventually("the new rules", async || handles(create, "", "pods").await == (false, true)).await;
    let exempt = handles(create, "admissionregistration.k8s.io", "mutatingwebhookconfigurations").await;
    assert_eq!(exempt, (false, false));
    assert_eq!((denial(&server).await, hooks.counts()), (String::new(), json!({"a": 1})));
}
