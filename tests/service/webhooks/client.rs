//! How webhooks are reached, and what a call carries.

use std::collections::HashSet;

use serde_json::json;

use super::{assert_contains, denial, launch, new_config_map};
use crate::support::{Credentials, Launch, WebhookServer, proto};

#[tokio::test]
async fn calls_share_a_connection_and_carry_the_timeout_and_the_trace() {
    let hooks = WebhookServer::start().await;
    let server = launch("Mutating", &[hooks.hook("a", json!({}))]).start().await;
    let trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    let mut traced =
        tonic::Request::new(proto::ReviewRequest { attributes: Some(new_config_map()), reply: None });
    traced.metadata_mut().insert("traceparent", trace.parse().unwrap());
    server.client().review(traced).await.unwrap();
    for _ in 0..19 {
        assert_eq!(denial(&server).await, "");
    }
    let calls = hooks.calls();
    assert_eq!(calls[0].uri, "/a?timeout=30s");
    assert_eq!(calls[0].headers["traceparent"], trace);
    assert!(!calls[1].headers.contains_key("traceparent"));
    // A call can begin just before the last one's connection is back in the pool.
    assert!(hooks.connections().0 < 5, "{:?}", hooks.connections());
}

#[tokio::test]
async fn each_call_has_a_uid_of_its_own_also_in_a_reinvocation() {
    let hooks = WebhookServer::start().await;
    let webhooks = [hooks.hook("a", json!({"reinvocationPolicy": "IfNeeded"})), hooks.hook("b", json!({}))];
    let server = launch("Mutating", &webhooks).start().await;
    hooks.script(json!({"b": [{"patch": [{"op": "add", "path": "/data", "value": {"k": "v"}}]}]}));
    assert!(server.review(proto::Attributes { uid: "mine".into(), ..new_config_map() }).await.allowed);
    let uids: HashSet<_> = hooks.calls().iter().map(|call| call.body["request"]["uid"].to_string()).collect();
    assert_eq!((hooks.counts(), uids.len()), (json!({"a": 2, "b": 1}), 3));
}

#[tokio::test]
async fn a_service_is_reached_at_its_mapped_address_under_its_own_name() {
    let hooks = WebhookServer::start_with(&Credentials::for_name("guard.shop.svc"), None).await;
    let service = json!({"namespace": "shop", "name": "guard", "port": 8443, "path": "/a/"});
    let launch =
        launch("Validating", &[hooks.hook("a", json!({"clientConfig": {"url": null, "service": service}}))]);
    let server =
        launch.flag(format!("--admission-webhook-service=shop/guard={}", hooks.address)).start().await;
    assert_eq!(denial(&server).await, "");
    let call = &hooks.calls()[0];
    assert_eq!((call.name.as_str(), call.headers["host"].to_str().unwrap()), ("a", "guard.shop.svc:8443"));
}

#[tokio::test]
async fn without_a_bundle_the_systems_roots_count() {
    let own = Credentials::new();
    let hooks = WebhookServer::start_with(&own, None).await;
    let launch = launch("Validating", &[hooks.hook("a", json!({"clientConfig": {"caBundle": null}}))]);
    let server = launch.file("roots.pem", &own.authority).env("SSL_CERT_FILE", "roots.pem").start().await;
    assert_eq!(denial(&server).await, "");
}

#[tokio::test]
async fn retry_after_is_followed_ten_times() {
    let hooks = WebhookServer::start().await;
    let server = launch("Validating", &[hooks.hook("a", json!({}))]).start().await;
    let busy = json!({"httpStatus": 429, "headers": {"retry-after": "0"}});
    hooks.script(json!({"a": [busy, {}]}));
    assert_eq!(denial(&server).await, "");
    hooks.script(json!({"a": [busy]}));
    assert_contains(&denial(&server).await, "429 Too Many Requests");
    assert_eq!(hooks.counts(), json!({"a": 11}));
}

fn with_kubeconfig(launch: Launch, path: &str) -> Launch {
    let configuration = json!({
        "apiVersion": "apiserver.config.k8s.io/v1", "kind": "WebhookAdmissionConfiguration", "kubeConfigFile": path,
    });
    let file = json!({
        "apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration",
        "plugins": [{"name": "ValidatingAdmissionWebhook", "configuration": configuration}],
    });
    launch.file("admission.json", file.to_string()).flag("--admission-control-config-file=admission.json")
}

#[tokio::test]
async fn each_server_gets_the_credentials_of_its_own_user() {
    let client = Credentials::new();
    let strict = WebhookServer::start_with(&Credentials::new(), Some(&client)).await;
    let other = WebhookServer::start().await;
    let webhooks = [strict.hook("a", json!({})), other.hook("b", json!({}))];
    assert_contains(&denial(&launch("Validating", &webhooks).start().await).await, r#"calling webhook "a."#);

    let folder = tempfile::tempdir().unwrap();
    let kubeconfig = json!({"apiVersion": "v1", "kind": "Config", "users": [
        {"name": strict.address, "user": {"client-certificate": "tls.crt", "client-key": "tls.key", "tokenFile": "token"}},
        {"name": "*", "user": {"username": "ann", "password": "pw"}},
    ]});
    for (name, content) in [
        ("config", &*kubeconfig.to_string()),
        ("tls.crt", &client.certificate),
        ("tls.key", &client.key),
        ("token", "t0\n"),
    ] {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    other.script(json!({}));
    let launch =
        with_kubeconfig(launch("Validating", &webhooks), folder.path().join("config").to_str().unwrap());
    assert_eq!(denial(&launch.start().await).await, "");
    assert_eq!(strict.calls()[0].headers["authorization"], "Bearer t0");
    assert_eq!(other.calls()[0].headers["authorization"], "Basic YW5uOnB3");
}

#[tokio::test]
async fn bad_configuration_stops_the_start_and_names_its_cause() {
    let relative = with_kubeconfig(Launch::new(), "config").refusal().await;
    assert_contains(&relative, "kubeConfigFile: must be an absolute file path");

    let broken = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&broken, "users:\n- user: {token: s3cret}\n  name: [a]\n").unwrap();
    let refusal = with_kubeconfig(Launch::new(), broken.path().to_str().unwrap()).refusal().await;
    assert_contains(&refusal, "line 3");
    assert!(!refusal.contains("s3cret"), "{refusal}");

    let hook = WebhookServer::start().await.hook("a", json!({"timeoutSeconds": 31}));
    let refusal = launch("Mutating", &[hook]).refusal().await;
    assert_contains(&refusal, "webhooks[0].timeoutSeconds: must be between 1 and 30");
}
