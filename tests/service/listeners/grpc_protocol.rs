//! What any gRPC client may expect: compression, and the health protocol.

use serde_json::json;
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::{HeldCall, Launch, Server, config_map, create, eventually, proto};

const EXT_PROC: &str = "envoy.service.ext_proc.v3.ExternalProcessor";

fn of_size(bytes: usize) -> proto::Attributes {
    let mut object = config_map("default");
    object["data"] = json!({"text": "x".repeat(bytes)});
    create(&object)
}

async fn review_compressed(server: &Server, attributes: proto::Attributes) -> tonic::Result<bool> {
    let request = proto::ReviewRequest { attributes: Some(attributes), reply: None };
    Ok(server.client().send_compressed(Gzip).review(request).await?.into_inner().decision.unwrap().allowed)
}

fn named(service: &str) -> HealthCheckRequest {
    HealthCheckRequest { service: service.into() }
}

#[tokio::test]
async fn a_compressed_request_is_judged_up_to_the_limit_on_messages() {
    let server = Launch::new().start().await;
    assert!(review_compressed(&server, of_size(10)).await.unwrap());
    assert!(review_compressed(&server, of_size(100_000)).await.unwrap());
    assert!(!review_compressed(&server, create(&config_map("absent"))).await.unwrap());
    HealthClient::new(server.channel()).send_compressed(Gzip).check(named("")).await.unwrap();

    let status = review_compressed(&server, of_size(9 << 20)).await.unwrap_err();
    assert!(
        status.code() == Code::ResourceExhausted && status.message().contains("decompressing"),
        "{status}"
    );
}

#[tokio::test]
async fn a_compressed_request_pays_for_its_inflated_size() {
    let server = Launch::new().flag("--max-queued-mebibytes=16").flag("--read-timeout=5m").start().await;
    let mut held = Vec::new();
    for _ in 0..5 {
        held.push(HeldCall::begin(server.channel(), of_size(3_000_000)).await);
    }
    eventually("the budget taken", async || server.metric("admitd_queued_bytes", &[]).await > 15e6).await;

    let status = review_compressed(&server, of_size(2_000_000)).await.unwrap_err();
    assert!(
        status.code() == Code::Unavailable && status.message().contains("--max-queued-mebibytes"),
        "{status}"
    );
    assert!(review_compressed(&server, of_size(10)).await.unwrap());
}

#[tokio::test]
async fn a_watch_of_an_unknown_service_stays_open_until_the_drain() {
    let mut server = Launch::new().start().await;
    let mut health = HealthClient::new(server.channel());
    assert_eq!(health.check(named(EXT_PROC)).await.unwrap_err().code(), Code::NotFound);
    let mut watch = health.watch(named(EXT_PROC)).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::ServiceUnknown);
    assert!(tokio::time::timeout(std::time::Duration::from_millis(200), watch.message()).await.is_err());

    server.terminate();
    assert_eq!(watch.message().await.unwrap(), None);
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn the_envoy_front_has_a_health_status() {
    let server = Launch::new().flag("--ext-proc=rest").start().await;
    let mut health = HealthClient::new(server.channel());
    assert_eq!(health.check(named(EXT_PROC)).await.unwrap().into_inner().status(), ServingStatus::Serving);
    let mut watch = health.watch(named(EXT_PROC)).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    server.terminate();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
}
