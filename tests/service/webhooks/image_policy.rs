//! ImagePolicyWebhook's cache, retries and configuration. tests/e2e compares its decisions with Kubernetes'.

use serde_json::{Value, json};

use super::{assert_contains, message};
use crate::support::{Launch, Server, WebhookServer, create, eventually, pod, proto};

fn launch(backend: &WebhookServer, mut settings: Value) -> Launch {
    let cluster = json!({
        "server": format!("https://{}/images", backend.address), "certificate-authority-data": backend.ca_bundle(),
    });
    let kubeconfig = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "c",
        "clusters": [{"name": "backend", "cluster": cluster}],
        "users": [{"name": "admitd", "user": {"token": "t0"}}],
        "contexts": [{"name": "c", "context": {"cluster": "backend", "user": "admitd"}}],
    });
    settings["kubeConfigFile"] = "kubeconfig".into();
    (Launch::new().file("kubeconfig", kubeconfig.to_string()))
        .file("admission.json", json!({"imagePolicy": settings}).to_string())
        .flag("--admission-control-config-file=admission.json")
        .flag("--enable-admission-plugins=ImagePolicyWebhook")
}

fn answer(allowed: bool) -> Value {
    json!({"body": json!({"status": {"allowed": allowed}}).to_string()})
}

async fn review(server: &Server, annotations: Value) -> proto::Decision {
    let mut pod = pod("default");
    pod["metadata"]["annotations"] = annotations;
    server.review(create(&pod)).await
}

#[tokio::test]
async fn answers_are_kept_by_what_the_backend_was_told() {
    let backend = WebhookServer::start().await;
    let server = launch(&backend, json!({"denyTTL": -1})).start().await;
    backend.script(json!({"images": [answer(false), answer(true), answer(false)]}));
    let glass = json!({"ticket.image-policy.k8s.io/break-glass": "7"});
    let denied = review(&server, json!({})).await;
    assert_eq!(
        message(&denied),
        r#"pods "web" is forbidden: one or more images rejected by webhook backend"#
    );
    assert!(review(&server, glass.clone()).await.allowed);
    assert!(
        review(&server, json!({"ticket.image-policy.k8s.io/break-glass": "7", "other": "x"})).await.allowed
    );
    assert!(!review(&server, json!({})).await.allowed);

    let calls = backend.calls();
    assert_eq!(calls.len(), 3);
    assert_eq!(calls[1].headers["authorization"], "Bearer t0");
    let spec = json!({"namespace": "default", "containers": [{"image": "web:1"}], "annotations": glass});
    assert_eq!(calls[1].body["spec"], spec);
}

#[tokio::test]
async fn an_answer_expires() {
    let backend = WebhookServer::start().await;
    let server = launch(&backend, json!({"allowTTL": 1})).start().await;
    backend.script(json!({"images": [answer(true), answer(false)]}));
    assert!(review(&server, json!({})).await.allowed);
    eventually("the new answer", async || !review(&server, json!({})).await.allowed).await;
}

#[tokio::test]
async fn a_passing_fault_is_tried_again_and_a_failure_is_not_kept() {
    let backend = WebhookServer::start().await;
    let server = launch(&backend, json!({"retryBackoff": 1})).start().await;
    for (status, calls) in [(500, 5), (404, 1)] {
        backend.script(json!({"images": [{"httpStatus": status}]}));
        assert_contains(message(&review(&server, json!({})).await), &format!("has status {status}"));
        assert_eq!(backend.calls().len(), calls);
    }
    backend.script(json!({"images": [{"fault": "reset"}, {"httpStatus": 429}, answer(true)]}));
    assert!(review(&server, json!({})).await.allowed);
}

#[tokio::test]
async fn default_allow_covers_a_failure_but_no_denial() {
    let backend = WebhookServer::start().await;
    let server = launch(&backend, json!({"defaultAllow": true})).start().await;
    backend.script(json!({"images": [{"body": "{"}, answer(false)]}));
    let decision = review(&server, json!({})).await;
    assert!(decision.allowed);
    assert_eq!(decision.audit_annotations["imagepolicywebhook.image-policy.k8s.io/failed-open"], "true");
    assert!(!review(&server, json!({})).await.allowed);
}

#[tokio::test]
async fn bad_configuration_stops_the_start() {
    let backend = WebhookServer::start().await;
    let none = Launch::new().flag("--enable-admission-plugins=ImagePolicyWebhook");
    assert_contains(&none.refusal().await, "ImagePolicyWebhook: needs a configuration");
    let too_long = launch(&backend, json!({"denyTTL": 1801}));
    assert_contains(&too_long.refusal().await, "imagePolicy.denyTTL: must be from 1 to 1800");
    let no_context = launch(&backend, json!({})).file("kubeconfig", "kind: Config");
    assert_contains(&no_context.refusal().await, "current-context names no context with a cluster");
}
