//! /mutate and /validate, as an API server calls them.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{
    Credentials, Launch, Server, WebhookServer, config_map, crypto, eventually, pod, policy,
    webhook_configuration,
};

async fn start(launch: Launch) -> (Server, Credentials) {
    let own = Credentials::new();
    let launch = launch
        .file("tls.crt", &own.certificate)
        .file("tls.key", &own.key)
        .flag("--webhook-listen=127.0.0.1:0");
    (
        launch
            .flag("--webhook-tls-cert-file=tls.crt")
            .flag("--webhook-tls-private-key-file=tls.key")
            .start()
            .await,
        own,
    )
}

/// The status code and the body.
async fn post(
    (server, trusted): &(Server, Credentials),
    path: &str,
    body: &str,
) -> std::io::Result<(u16, String)> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(trusted.authority.as_bytes()).unwrap()).unwrap();
    let tls =
        rustls::ClientConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions().unwrap();
    let tls =
        tokio_rustls::TlsConnector::from(Arc::new(tls.with_root_certificates(roots).with_no_client_auth()));
    let stream = tokio::net::TcpStream::connect(server.address("--webhook-listen")).await?;
    let mut stream = tls.connect("127.0.0.1".try_into().unwrap(), stream).await?;
    stream
        .write_all(format!("POST {path} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
        .await?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await?;
    Ok((reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.into()))
}

async fn ask(front: &(Server, Credentials), path: &str, version: &str, object: Value) -> Value {
    let api_version = format!("admission.k8s.io/{version}");
    let request = json!({"uid": "u", "operation": "CREATE", "object": object, "oldObject": null});
    let review = json!({"apiVersion": api_version, "kind": "AdmissionReview", "request": request});
    let answer: Value =
        serde_json::from_str(&post(front, path, &review.to_string()).await.unwrap().1).unwrap();
    assert_eq!(json!([answer["apiVersion"], answer["response"]["uid"]]), json!([api_version, "u"]));
    answer["response"].clone()
}

#[tokio::test]
async fn a_patch_holds_only_what_the_named_plugins_changed() {
    let front = start(Launch::new().flag("--enable-admission-plugins=AlwaysPullImages")).await;
    for version in ["v1", "v1beta1"] {
        let response = ask(&front, "/mutate", version, pod("absent")).await;
        let patch: Value =
            serde_json::from_slice(&STANDARD.decode(response["patch"].as_str().unwrap()).unwrap()).unwrap();
        assert_eq!(
            patch,
            json!([{"op": "add", "path": "/spec/containers/0/imagePullPolicy", "value": "Always"}])
        );
        assert_eq!(ask(&front, "/validate", version, pod("absent")).await["allowed"], false);
    }
    assert_eq!(
        ask(&front, "/mutate", "v1", config_map("default")).await,
        json!({"uid": "u", "allowed": true})
    );
}

#[tokio::test]
async fn policies_from_files_run_and_webhooks_do_not() {
    let hooks = WebhookServer::start().await;
    let mut state = policy("p", "false", json!({})).to_vec();
    state.push(webhook_configuration("Mutating", &[hooks.hook("a", json!({}))]));
    let front = start(Launch::new().state(&state)).await;
    assert_eq!(ask(&front, "/mutate", "v1", config_map("default")).await["allowed"], true);
    assert_eq!(ask(&front, "/validate", "v1", config_map("default")).await["status"]["code"], 422);
    assert!(hooks.calls().is_empty());
}

#[tokio::test]
async fn what_cannot_be_judged_is_never_allowed() {
    let front = start(Launch::new()).await;
    for (body, cause) in [("{", "not valid JSON"), ("{}", "expected an AdmissionReview")] {
        let (code, text) = post(&front, "/validate", body).await.unwrap();
        assert!(code == 400 && text.contains(cause), "{code} {text}");
    }
    let response =
        ask(&front, "/validate", "v1", json!({"apiVersion": "v1", "kind": "Pod", "spec": 1})).await;
    assert_eq!(json!([response["allowed"], response["status"]["code"]]), json!([false, 400]));
}

/// Under `failurePolicy: Ignore`, an HTTP error would let the object in.
#[tokio::test]
async fn an_object_that_cannot_be_read_is_denied() {
    let front = start(Launch::new()).await;
    let deep = format!(r#"{{"spec":{}{}}}"#, "[".repeat(9000), "]".repeat(9000));
    // kube-apiserver writes each `<` of a 3 MB object as six bytes.
    let large = format!(r#"{{"spec":"{}"}}"#, r"\u003c".repeat(3_000_000));
    for (path, request, code, cause) in [
        ("/validate", format!(r#""uid":"u","object":{deep}"#), 400, "nested deeper than 256 levels"),
        ("/mutate", format!(r#""oldObject":{deep},"uid":"u""#), 400, "nested deeper than 256 levels"),
        ("/validate", r#""uid":"u","object":{"a":1,"a":2}"#.into(), 400, "duplicate key"),
        ("/validate", r#""uid":"u","object":{"a":1e999}"#.into(), 400, "number out of range"),
        (
            "/validate",
            format!(r#""uid":"u","object":{large},"oldObject":{large}"#),
            413,
            "more than the limit",
        ),
    ] {
        let review = format!(
            r#"{{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1","request":{{{request}}}}}"#
        );
        let (http_code, answer) = post(&front, path, &review).await.unwrap();
        assert_eq!(http_code, 200, "{answer}");
        let response = &serde_json::from_str::<Value>(&answer).unwrap()["response"];
        assert_eq!(
            json!([response["uid"], response["allowed"], response["status"]["code"]]),
            json!(["u", false, code])
        );
        assert!(answer.contains(cause), "{answer}");
    }
}

#[tokio::test]
async fn a_rotated_certificate_is_served() {
    let front = (start(Launch::new()).await.0, Credentials::new());
    assert!(post(&front, "/mutate", "").await.is_err());
    std::fs::write(front.0.path("tls.crt"), &front.1.certificate).unwrap();
    std::fs::write(front.0.path("tls.key"), &front.1.key).unwrap();
    eventually("the new certificate", async || post(&front, "/mutate", "").await.is_ok()).await;
}
