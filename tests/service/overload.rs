//! More calls, bytes and connections than the server takes, and clients that dawdle.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::{HeldCall, Launch, PATIENCE, Server, config_map, create, eventually, proto};

fn ordinary() -> proto::Attributes {
    create(&config_map("default"))
}

fn large() -> proto::Attributes {
    let mut object = config_map("default");
    object["data"] = json!({"text": "x".repeat(3_000_000)});
    create(&object)
}

async fn assert_shed(server: &Server, request: proto::Attributes, flag: &str) {
    let status = server.try_review(request, proto::ReplyOptions::default()).await.unwrap_err();
    assert_eq!(status.code(), Code::Unavailable);
    assert!(status.message().contains(flag), "{status}");
}

async fn reaches(server: &Server, metric: &str, value: f64) {
    eventually(metric, async || server.metric(metric, &[]).await == value).await;
}

async fn is_closed(mut connection: TcpStream) {
    let _ = tokio::time::timeout(PATIENCE, connection.read_to_end(&mut Vec::new())).await.unwrap();
}

#[tokio::test]
async fn calls_past_the_limit_are_shed_while_health_checks_answer() {
    let server = Launch::new().flag("--max-calls-in-flight=2").flag("--read-timeout=5m").start().await;
    let connection = server.channel();
    let first = HeldCall::begin(connection.clone(), ordinary()).await;
    let second = HeldCall::begin(connection.clone(), ordinary()).await;
    reaches(&server, "admitd_calls_in_flight", 2.0).await;

    assert_shed(&server, ordinary(), "--max-calls-in-flight").await;
    assert_eq!(server.metric("admitd_shed_total", &[r#"reason="calls""#]).await, 1.0);
    let health = HealthClient::new(connection).check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(health.into_inner().status(), ServingStatus::Serving);

    assert!(first.finish().await.allowed && second.finish().await.allowed);
    reaches(&server, "admitd_calls_in_flight", 0.0).await;
    assert!(server.review(ordinary()).await.allowed);
}

#[tokio::test]
async fn large_requests_share_a_budget_that_ordinary_ones_do_not_need() {
    let server = Launch::new().flag("--max-queued-mebibytes=16").flag("--read-timeout=5m").start().await;
    let mut held = Vec::new();
    for _ in 0..5 {
        held.push(HeldCall::begin(server.channel(), large()).await);
    }
    eventually("the budget taken", async || server.metric("admitd_queued_bytes", &[]).await > 15e6).await;

    assert_shed(&server, large(), "--max-queued-mebibytes").await;
    assert!(server.review(ordinary()).await.allowed);

    assert!(held.pop().unwrap().finish().await.allowed);
    drop(held);
    reaches(&server, "admitd_queued_bytes", 0.0).await;
    assert!(server.review(large()).await.allowed);
}

#[tokio::test]
async fn connections_past_the_limit_are_closed() {
    let server = Launch::new().flag("--max-connections=2").flag("--read-timeout=5m").start().await;
    assert!(server.review(ordinary()).await.allowed);
    let address = server.address("--listen");
    let _second = TcpStream::connect(&address).await.unwrap();

    is_closed(TcpStream::connect(&address).await.unwrap()).await;
    assert!(server.review(ordinary()).await.allowed);
    assert!(server.metric("admitd_shed_total", &[r#"reason="connections""#]).await >= 1.0);
}

#[tokio::test]
async fn a_request_that_trickles_is_cut_off() {
    let server = Launch::new().flag("--read-timeout=2s").start().await;
    let status = HeldCall::begin(server.channel(), ordinary()).await.error().await;
    assert_eq!(
        (status.code(), status.message()),
        (Code::Unavailable, "the request arrived too slowly (--read-timeout)")
    );
}

#[tokio::test]
async fn silent_and_idle_connections_are_closed() {
    let server = Launch::new().flag("--read-timeout=2s").flag("--idle-timeout=2s").start().await;
    let connect = async || TcpStream::connect(server.address("--listen")).await.unwrap();
    let (silent, mut stammering, mut idle) = (connect().await, connect().await, connect().await);
    stammering.write_all(b"PRI * HT").await.unwrap();
    idle.write_all(b"GET / HTTP/1.1\r\nHost: admitd\r\n\r\n").await.unwrap();
    tokio::join!(is_closed(silent), is_closed(stammering), is_closed(idle));
    assert!(server.review(ordinary()).await.allowed);
}
