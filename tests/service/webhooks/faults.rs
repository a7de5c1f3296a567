//! A webhook that misbehaves is a failed call under its failurePolicy.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpSocket};
use tonic::Code;

use super::{FAIL_OPENS, REJECTIONS, REQUESTS, assert_contains, denial, launch, message, new_config_map};
use crate::support::{
    Credentials, Launch, WebhookServer, create, eventually, pod, proto, webhook_configuration,
};

/// Puts the same faulty webhook in the admit phase under Ignore, and in the validate phase under Fail.
async fn assert_fails_with(hook: Value, cause: &str) {
    let mut ignored = hook.clone();
    ignored["failurePolicy"] = "Ignore".into();
    let state = [webhook_configuration("Mutating", &[ignored]), webhook_configuration("Validating", &[hook])];
    let server = Launch::new().state(&state).start().await;
    let decision = server.review(new_config_map()).await;
    assert_eq!(decision.denied_by, "ValidatingAdmissionWebhook");
    assert_contains(
        message(&decision),
        r#"Internal error occurred: failed calling webhook "bad.example.com": "#,
    );
    assert_contains(message(&decision), cause);
    let failed_open =
        &decision.audit_annotations["failed-open.mutation.webhook.admission.k8s.io/round_0_index_0"];
    assert_eq!(failed_open, "bad.example.com");
    assert_eq!(server.metric(FAIL_OPENS, &[r#"name="bad.example.com""#, r#"type="admit""#]).await, 1.0);
    let labels = [r#"error_type="calling_webhook_error""#, r#"type="validating""#];
    assert_eq!(server.metric(REJECTIONS, &labels).await, 1.0);
}

async fn assert_reply_fails_with(reply: Value, timeout: u32, cause: &str) -> WebhookServer {
    let hooks = WebhookServer::start().await;
    hooks.script(json!({"bad": [reply]}));
    assert_fails_with(hooks.hook("bad", json!({"timeoutSeconds": timeout})), cause).await;
    hooks
}

#[tokio::test]
async fn a_hang_ends_at_the_timeout() {
    assert_reply_fails_with(json!({"fault": "hang"}), 1, "no complete reply within 1s").await;
}

#[tokio::test]
async fn a_trickle_ends_at_the_timeout() {
    assert_reply_fails_with(json!({"fault": "trickle"}), 1, "no complete reply within 1s").await;
}

#[tokio::test]
async fn a_reset_is_not_tried_again() {
    let hooks = assert_reply_fails_with(json!({"fault": "reset"}), 30, "Connection reset").await;
    assert_eq!(hooks.counts(), json!({"bad": 2}));
}

#[tokio::test]
async fn a_reply_that_is_cut_off_does_not_count() {
    assert_reply_fails_with(json!({"fault": "cut"}), 30, "connection").await;
}

#[tokio::test]
async fn an_endless_reply_ends_at_the_limit() {
    assert_reply_fails_with(json!({"fault": "endless"}), 30, "longer than 8388608 bytes").await;
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let redirect = json!({"httpStatus": 307, "headers": {"location": "/good"}});
    let hooks = assert_reply_fails_with(redirect, 30, "307 Temporary Redirect, and redirects are not").await;
    assert_eq!(hooks.counts(), json!({"bad": 2}));
}

#[tokio::test]
async fn a_malformed_reply_is_a_failed_call() {
    assert_reply_fails_with(json!({"body": r#"{"response":"#}), 30, "the body is not JSON: EOF").await;
    assert_reply_fails_with(json!({"body": "[".repeat(100_000)}), 30, "nested deeper than 256").await;
}

#[tokio::test]
async fn a_reply_to_another_request_is_a_failed_call() {
    assert_reply_fails_with(json!({"uid": "other"}), 30, r#", got "other""#).await;
}

#[tokio::test]
async fn a_wrong_certificate_gets_no_request() {
    let (misnamed, stranger) = (Credentials::for_name("other.test"), WebhookServer::start().await);
    let hooks = WebhookServer::start_with(&misnamed, None).await;
    assert_fails_with(hooks.hook("bad", json!({})), "certificate not valid for name").await;
    let trusting_another = json!({"clientConfig": {"caBundle": hooks.ca_bundle()}});
    assert_fails_with(stranger.hook("bad", trusting_another), "invalid peer certificate").await;
    assert_eq!((hooks.counts(), stranger.counts()), (json!({}), json!({})));
}

#[tokio::test]
async fn a_closed_port_and_a_silent_one_are_failed_calls() {
    let (hooks, closed) = (WebhookServer::start().await, TcpSocket::new_v4().unwrap());
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    for (address, timeout, cause) in [
        (closed.local_addr(), 30, "Connection refused"),
        (silent.local_addr(), 1, "no complete reply within 1s"),
    ] {
        let url = format!("https://{}", address.unwrap());
        assert_fails_with(
            hooks.hook("bad", json!({"clientConfig": {"url": url}, "timeoutSeconds": timeout})),
            cause,
        )
        .await;
    }
}

#[tokio::test]
async fn a_patch_past_the_size_limit_is_refused_even_under_ignore() {
    let hooks = WebhookServer::start().await;
    let server = launch("Mutating", &[hooks.hook("grow", json!({"failurePolicy": "Ignore"}))]).start().await;
    let mut patch = vec![json!({"op": "add", "path": "/data", "value": {"a": "x".repeat(1000)}})];
    patch.extend((0..40).map(|n| json!({"op": "copy", "from": "/data", "path": format!("/data/{n}")})));
    hooks.script(json!({"grow": [{"patch": patch}]}));
    assert_contains(&denial(&server).await, "the patch grows the object past 3145728 bytes");
    assert_eq!(server.metric(REJECTIONS, &[r#"error_type="apiserver_internal_error""#]).await, 1.0);
}

#[tokio::test]
async fn a_slow_webhook_does_not_hold_up_requests_that_it_does_not_match() {
    let hooks = WebhookServer::start().await;
    hooks.script(json!({"slow": [{"fault": "hang"}]}));
    let server = launch("Mutating", &[hooks.hook("slow", json!({}))]).start().await;
    let held = futures::future::select_all((0..32).map(|_| Box::pin(denial(&server))));
    let other = async {
        eventually("all calls hanging", async || hooks.calls().len() == 32).await;
        server.review(create(&pod("default"))).await
    };
    tokio::select! {
        (ended, ..) = held => panic!("a held call ended first: {ended}"),
        decision = other => assert!(decision.allowed),
    }
}

#[tokio::test]
async fn a_caller_who_gives_up_cancels_the_call_and_leaves_no_mark() {
    for phase in ["Mutating", "Validating"] {
        let hooks = WebhookServer::start().await;
        hooks.script(json!({"slow": [{"fault": "hang"}]}));
        let launch = launch(phase, &[hooks.hook("slow", json!({"failurePolicy": "Ignore"}))]);
        let server = launch.flag("--admission-webhook-breaker-threshold=1").start().await;

        tokio::select! {
            ended = denial(&server) => panic!("the call ended by itself: {ended}"),
            () = eventually("the call", async || hooks.calls().len() == 1) => {}
        }
        eventually("the connection's end", async || hooks.connections() == (1, 1)).await;

        let mut hasty =
            tonic::Request::new(proto::ReviewRequest { attributes: Some(new_config_map()), reply: None });
        hasty.set_timeout(Duration::from_millis(300));
        let error = server.client().review(hasty).await.unwrap_err();
        assert!(matches!(error.code(), Code::DeadlineExceeded | Code::Cancelled), "{error}");
        eventually("every connection's end", async || matches!(hooks.connections(), (a, b) if a == b)).await;

        hooks.script(json!({"slow": [{"allowed": false}]}));
        assert_contains(&denial(&server).await, "denied the request");
        assert_eq!((server.metric(REQUESTS, &[]).await, server.metric(FAIL_OPENS, &[]).await), (1.0, 0.0));
    }
}

#[tokio::test]
async fn an_open_breaker_spares_calls_until_a_probe_is_answered() {
    let hooks = WebhookServer::start().await;
    let start = |seconds: u32| {
        let launch = launch("Validating", &[hooks.hook("frail", json!({}))]);
        let launch = launch.flag("--admission-webhook-breaker-threshold=2");
        launch.flag(format!("--admission-webhook-breaker-probe-seconds={seconds}")).start()
    };
    let server = start(3600).await;
    // An error from the webhook itself shows that it is up.
    hooks.script(json!({"frail": [{"httpStatus": 500}, {"httpStatus": 500}, {"fault": "reset"}]}));
    for _ in 0..4 {
        assert_contains(&denial(&server).await, "failed to call webhook");
    }
    assert_contains(&denial(&server).await, "its circuit breaker is open");
    assert_eq!(hooks.counts(), json!({"frail": 4}));
    assert_eq!(server.metric("admitd_webhook_short_circuits_total", &[]).await, 1.0);

    let server = start(1).await;
    hooks.script(json!({"frail": [{"fault": "reset"}, {"fault": "reset"}, {"fault": "reset"}, {}]}));
    eventually("an answered probe", async || denial(&server).await.is_empty()).await;
    assert_eq!(denial(&server).await, "");
    assert_contains(&server.log(), "circuit breaker closed");
}
