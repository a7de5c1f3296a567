//! Reloading and draining.

use std::convert::Infallible;
use std::fs;

use bytes::Bytes;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use prost::Message;
use tokio_stream::wrappers::ReceiverStream;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tower::ServiceExt;

use crate::support::{Launch, config_map, create, eventually, list, namespace, pod, proto};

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
    let mut server = Launch::new().start().await;
    let channel = server.channel();
    let message =
        proto::ReviewRequest { attributes: Some(create(&pod("default"))), reply: None }.encode_to_vec();
    let header = [&[0][..], &u32::try_from(message.len()).unwrap().to_be_bytes()].concat();

    // The call stays in flight for as long as its message is held back.
    let (frames, body) = tokio::sync::mpsc::channel::<Result<_, Infallible>>(1);
    let request =
        http::Request::post("/admitd.v1.AdmissionService/Review").header("content-type", "application/grpc");
    let request = request.body(tonic::body::Body::new(StreamBody::new(ReceiverStream::new(body)))).unwrap();
    let call = tokio::spawn(channel.clone().oneshot(request));
    for part in header.chunks(3) {
        frames.send(Ok(Frame::data(Bytes::copy_from_slice(part)))).await.unwrap();
    }
    let mut health =
        HealthClient::new(channel).watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    assert_eq!(server.get("/readyz").await.0, 200);

    server.terminate();
    assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!((server.get("/readyz").await.0, server.get("/healthz").await.0), (503, 200));
    let address = server.address("--listen");
    eventually("no new connections", async || tokio::net::TcpStream::connect(&address).await.is_err()).await;

    frames.send(Ok(Frame::data(message.into()))).await.unwrap();
    drop(frames);
    let reply = call.await.unwrap().unwrap().into_body().collect().await.unwrap().to_bytes();
    assert!(proto::ReviewResponse::decode(&reply[5..]).unwrap().decision.unwrap().allowed);
    assert!(server.exit().await.success());
    assert!(!server.log().contains("still open"), "{}", server.log());
}
