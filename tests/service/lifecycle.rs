//! Reloading and draining.

use std::fs;

use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::{HeldCall, Launch, config_map, create, eventually, list, namespace, pod};

#[tokio::test]
async fn an_edit_is_picked_up_and_a_bad_one_keeps_the_last_good_state() {
    let server = Launch::new().state(&[namespace("a")]).start().await;
    let exists = async |name| server.review(create(&config_map(name))).await.allowed;
    assert_eq!((exists("a").await, exists("b").await), (true, false));

    fs::write(server.path("state.json"), list(&[namespace("b")])).unwrap();
    eventually("the new namespace", async || exists("b").await).await;
    assert!(!exists("a").await);

    fs::write(server.path("state.json"), "{\n\"kind\": ]").unwrap();
    server.wait_for_log("state.json:2: ").await;
    assert!(exists("b").await);
    assert!(server.metric("admitd_state_reloads_total", &[r#"result="refused""#]).await >= 1.0);
}

#[tokio::test]
async fn sigterm_turns_readiness_off_and_finishes_calls_in_flight() {
    let mut server = Launch::new().flag("--read-timeout=5m").start().await;
    let channel = server.channel();
    let call = HeldCall::begin(channel.clone(), create(&pod("default"))).await;
    let mut health =
        HealthClient::new(channel).watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    assert_eq!(server.get("/readyz").await.0, 200);

    server.terminate();
    assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!((server.get("/readyz").await.0, server.get("/healthz").await.0), (503, 200));
    let address = server.address("--listen");
    eventually("no new connections", async || tokio::net::TcpStream::connect(&address).await.is_err()).await;

    assert!(call.finish().await.allowed);
    assert!(server.exit().await.success());
    assert!(!server.log().contains("still open"), "{}", server.log());
}
