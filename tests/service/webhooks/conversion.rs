//! A CRD's conversion webhook. tests/e2e/test_conversion.py compares its faults with a real server's.

use serde_json::{Value, json};

use super::{assert_contains, message};
use crate::support::{
    Credentials, Launch, Server, WebhookServer, create, policy, proto, webhook_configuration,
};

fn kite(version: &str, spec: Value) -> Value {
    let metadata = json!({"name": "k", "namespace": "default"});
    json!({"apiVersion": format!("toys.example.com/{version}"), "kind": "Kite", "metadata": metadata, "spec": spec})
}

/// A reply of v1beta1, which need not repeat the uid.
fn converted(object: Value) -> Value {
    json!({"body": json!({"response": {"result": {"status": "Success"}, "convertedObjects": [object]}}).to_string()})
}

fn on_v2() -> Value {
    json!([{"apiGroups": ["toys.example.com"], "apiVersions": ["v2"], "operations": ["*"], "resources": ["kites"]}])
}

async fn start(converter: &WebhookServer, rules: &[Value]) -> Server {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let versions = ["v1", "v2"]
        .map(|name| json!({"name": name, "served": true, "storage": name == "v1", "schema": schema}));
    let service = json!({"namespace": "toys", "name": "converter", "path": "/convert"});
    let webhook = json!({
        "conversionReviewVersions": ["v1beta1"], "clientConfig": {"service": service, "caBundle": converter.ca_bundle()},
    });
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "kites.toys.example.com"},
        "spec": {
            "group": "toys.example.com", "scope": "Namespaced", "names": {"kind": "Kite", "plural": "kites"},
            "versions": versions, "conversion": {"strategy": "Webhook", "webhook": webhook},
        },
    });
    let route = format!("--admission-webhook-service=toys/converter={}", converter.address);
    Launch::new().state(&[&[definition], rules].concat()).flag(route).start().await
}

async fn converter() -> WebhookServer {
    WebhookServer::start_with(&Credentials::for_name("converter.toys.svc"), None).await
}

#[tokio::test]
async fn policies_share_one_conversion_and_a_request_at_their_version_needs_none() {
    let converter = converter().await;
    let spec = json!({"matchConstraints": {"resourceRules": on_v2()}});
    let rules =
        [policy("a", "oldObject.spec.span > 0", spec.clone()), policy("b", "oldObject.spec.span < 10", spec)];
    let server = start(&converter, &rules.concat()).await;
    converter.script(json!({"convert": [converted(kite("v2", json!({"span": 30})))]}));
    // A create would get a random uid, which the scripted reply could not repeat.
    let delete = |object: Value| proto::Attributes {
        operation: proto::Operation::Delete.into(),
        old_object: object.to_string(),
        ..Default::default()
    };
    assert!(server.review(delete(kite("v2", json!({"span": 3})))).await.allowed);
    let decision = server.review(delete(kite("v1", json!({"size": 30})))).await;
    assert_contains(message(&decision), "failed expression: oldObject.spec.span < 10");
    assert_eq!(converter.counts(), json!({"convert": 1}));
    assert_eq!(converter.calls()[0].body["request"]["desiredAPIVersion"], "toys.example.com/v2");
}

#[tokio::test]
async fn a_patch_is_converted_back_and_a_failed_conversion_is_never_ignored() {
    let (converter, hooks) = (converter().await, WebhookServer::start().await);
    let hook = hooks.hook("a", json!({"rules": on_v2(), "failurePolicy": "Ignore"}));
    let server = start(&converter, &[webhook_configuration("Mutating", &[hook])]).await;
    hooks.script(json!({"a": [{"patch": [{"op": "replace", "path": "/spec/span", "value": 4}]}]}));
    let replies = [kite("v2", json!({"span": 3})), kite("v1", json!({"size": 4}))].map(converted);
    converter.script(json!({"convert": replies}));
    let small = || create(&kite("v1", json!({"size": 3})));
    let object: Value = serde_json::from_str(&server.review(small()).await.object).unwrap();
    assert_eq!(object, kite("v1", json!({"size": 4})));
    assert_eq!(converter.calls()[1].body["request"]["objects"], json!([kite("v2", json!({"span": 4}))]));

    converter.script(json!({"convert": [{"httpStatus": 500}]}));
    let start = "Internal error occurred: conversion webhook for toys.example.com/v1, Kind=Kite failed: ";
    assert_contains(message(&server.review(small()).await), start);
}
