//! Connections whose clients give up on calls, stop sending, stop reading, or stay for long.

use std::time::Duration;

use http_body_util::Full;
use prost::Message;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tonic::body::Body;
use tonic::transport::Endpoint;
use tower::ServiceExt;

use crate::support::{
    Credentials, HeldCall, Launch, PATIENCE, Server, config_map, create, eventually, pod, proto,
};

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const GOAWAY: u8 = 7;
const HEALTHZ: &[u8] = b"GET /healthz HTTP/1.1\r\nHost: admitd\r\n\r\n";

fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let length = u32::try_from(payload.len()).unwrap().to_be_bytes();
    [&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

fn http2_opening() -> Vec<u8> {
    [PREFACE, &frame(SETTINGS, 0, 0, &[])].concat()
}

/// A whole `POST /`, in HPACK's static codes.
fn http2_request(stream: u32) -> Vec<u8> {
    const END_STREAM_AND_HEADERS: u8 = 5;
    frame(HEADERS, END_STREAM_AND_HEADERS, stream, &[0x83, 0x86, 0x84])
}

/// The kind and stream of the next frame.
async fn next_frame(connection: &mut TcpStream) -> (u8, u32) {
    let mut head = [0; 9];
    timeout(PATIENCE, connection.read_exact(&mut head)).await.unwrap().unwrap();
    let [a, b, c, kind, _flags, stream @ ..] = head;
    connection.read_exact(&mut vec![0; u32::from_be_bytes([0, a, b, c]) as usize]).await.unwrap();
    (kind, u32::from_be_bytes(stream))
}

async fn send(server: &Server, listener: &str, bytes: &[u8]) -> TcpStream {
    let mut connection = TcpStream::connect(server.address(listener)).await.unwrap();
    connection.write_all(bytes).await.unwrap();
    connection
}

/// The whole answer to `HEALTHZ`.
async fn read_healthz(connection: &mut TcpStream) -> String {
    let mut answer = String::new();
    while !answer.ends_with("ok\n") {
        answer.push(timeout(PATIENCE, connection.read_u8()).await.unwrap().unwrap().into());
    }
    answer
}

#[tokio::test]
async fn calls_that_time_out_during_a_stall_do_not_fail_the_others() {
    const CANCEL: u32 = 8;
    let server = Launch::new().start().await;
    // All at once, as a server finds them after a stall.
    let mut backlog = http2_opening();
    for stream in (1..1000).step_by(2) {
        backlog.extend(http2_request(stream));
        backlog.extend(frame(RST_STREAM, 0, stream, &CANCEL.to_be_bytes()));
    }
    backlog.extend(http2_request(1001));
    let mut connection = send(&server, "--listen", &backlog).await;
    loop {
        match next_frame(&mut connection).await {
            (HEADERS, 1001) => break,
            (kind, _) => assert_ne!(kind, GOAWAY),
        }
    }
}

#[tokio::test]
async fn a_client_that_stops_short_of_a_request_is_cut_off_by_the_read_timeout() {
    let server = Launch::new().flag("--read-timeout=1s").start().await;
    let half_a_frame = [http2_opening(), http2_request(1), http2_request(3)[..10].to_vec()].concat();
    let mut stalled = Vec::new();
    for listener in ["--listen", "--metrics-listen"] {
        for sent in [b"", &PREFACE[..8], &HEALTHZ[..20], &http2_opening(), &half_a_frame] {
            stalled.push((format!("{listener} after {sent:?}"), send(&server, listener, sent).await));
        }
    }
    let mut reused = send(&server, "--metrics-listen", HEALTHZ).await;
    read_healthz(&mut reused).await;
    reused.write_all(&HEALTHZ[..20]).await.unwrap();
    stalled.push(("half of a second request".into(), reused));

    for (what, mut connection) in stalled {
        assert!(timeout(PATIENCE, connection.read_to_end(&mut Vec::new())).await.is_ok(), "{what}");
    }
    assert!(server.metric("admitd_shed_total", &[r#"reason="slow_client""#]).await >= 7.0);
}

#[tokio::test]
async fn a_pause_between_requests_is_no_stall() {
    let server = Launch::new().flag("--read-timeout=2s").start().await;
    let mut connection = send(&server, "--metrics-listen", HEALTHZ).await;
    read_healthz(&mut connection).await;
    // Once a later connection has been cut off, the read timeout has passed for the first.
    let mut silent = send(&server, "--metrics-listen", b"").await;
    timeout(PATIENCE, silent.read_to_end(&mut Vec::new())).await.unwrap().unwrap();
    connection.write_all(HEALTHZ).await.unwrap();
    assert!(read_healthz(&mut connection).await.starts_with("HTTP/1.1 200"));
}

#[tokio::test]
async fn a_client_that_stops_reading_loses_its_share_of_the_budgets() {
    let server = Launch::new().flag("--write-timeout=3s").start().await;
    let mut large = pod("default");
    large["metadata"]["annotations"] = json!({"text": "x".repeat(200_000)});
    let message = proto::ReviewRequest { attributes: Some(create(&large)), reply: None }.encode_to_vec();
    let body = [&[0][..], &u32::try_from(message.len()).unwrap().to_be_bytes(), &message].concat();
    let request = http::Request::post("/admitd.v1.AdmissionService/Review")
        .header("content-type", "application/grpc")
        .body(Body::new(Full::new(bytes::Bytes::from(body))));
    let endpoint = Endpoint::from_shared(format!("http://{}", server.address("--listen"))).unwrap();
    let channel = endpoint.initial_stream_window_size(1024).connect_lazy();
    let _unread = channel.clone().oneshot(request.unwrap()).await.unwrap();

    let cut_off = async || server.metric("admitd_shed_total", &[r#"reason="slow_client""#]).await == 1.0;
    eventually("the client cut off", cut_off).await;
    for budget in ["admitd_queued_bytes", "admitd_calls_in_flight"] {
        eventually(budget, async || server.metric(budget, &[]).await == 0.0).await;
    }
}

#[tokio::test]
async fn an_old_connection_is_retired_without_losing_a_call() {
    let server = Launch::new().flag("--max-connection-age=200ms").flag("--read-timeout=5m").start().await;
    let held = HeldCall::begin(server.channel(), create(&config_map("default"))).await;
    eventually("the call", async || server.metric("admitd_calls_in_flight", &[]).await == 1.0).await;

    let mut http2 = send(&server, "--listen", &http2_opening()).await;
    while next_frame(&mut http2).await.0 != GOAWAY {}
    let mut http1 = send(&server, "--metrics-listen", b"").await;
    eventually("the last answer on a connection", async || {
        http1.write_all(HEALTHZ).await.unwrap();
        read_healthz(&mut http1).await.contains("connection: close")
    })
    .await;
    assert!(held.finish().await.allowed);

    let steady_calls = async {
        loop {
            assert!(server.review(create(&config_map("default"))).await.allowed);
        }
    };
    timeout(Duration::from_secs(1), steady_calls).await.unwrap_err();
}

#[tokio::test]
async fn a_bare_port_listens_on_ipv4_and_ipv6() {
    // Other machines can reach this port, so it takes no caller without a certificate.
    let own = Credentials::new();
    let files = Launch::new()
        .file("tls.crt", &own.certificate)
        .file("tls.key", &own.key)
        .file("ca.crt", &own.authority);
    let flags = [
        "--listen=:0",
        "--tls-cert-file=tls.crt",
        "--tls-private-key-file=tls.key",
        "--client-ca-file=ca.crt",
    ];
    let server = flags.into_iter().fold(files, Launch::flag).start().await;
    let port = server.address("--listen").parse::<std::net::SocketAddr>().unwrap().port();
    TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    // A machine without IPv6 shows the fallback instead.
    if std::net::TcpListener::bind("[::1]:0").is_ok() {
        TcpStream::connect(("::1", port)).await.unwrap();
    }
}
