//! The standard variables for OTLP, against a collector that wants a client certificate.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http_body_util::{BodyExt, Empty};
use hyper::body::Incoming;
use hyper_util::rt::{TokioExecutor, TokioIo};
use opentelemetry_proto::tonic::collector::metrics::v1::ExportMetricsServiceRequest;
use prost::Message;
use tokio::net::TcpListener;

use crate::support::{Credentials, Launch, create, pod};

/// What stands before a message in gRPC.
const FRAME_HEADER: usize = 5;

/// Starts admitd with these variables and stops it, and returns its export of metrics.
async fn exported(variables: &[(&str, &str)]) -> http::Request<Bytes> {
    let (own, client) = (Credentials::new(), Credentials::new());
    let mut tls = own.server_config(Some(&client));
    tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    let tls = tokio_rustls::TlsAcceptor::from(Arc::new(tls));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let received = Arc::new(Mutex::new(None));
    let kept = received.clone();
    let keep = hyper::service::service_fn(move |request: http::Request<Incoming>| {
        let kept = kept.clone();
        async move {
            let (head, body) = request.into_parts();
            let body = body.collect().await.unwrap().to_bytes();
            *kept.lock().unwrap() = Some(http::Request::from_parts(head, body));
            Ok::<_, Infallible>(http::Response::new(Empty::<Bytes>::new()))
        }
    });
    tokio::spawn(async move {
        let stream = tls.accept(listener.accept().await.unwrap().0).await.unwrap();
        let http = hyper_util::server::conn::auto::Builder::new(TokioExecutor::new());
        _ = http.serve_connection(TokioIo::new(stream), keep).await;
    });

    let mut launch =
        Launch::new().env("OTEL_EXPORTER_OTLP_ENDPOINT", &address).env("OTEL_TRACES_EXPORTER", "none");
    launch = launch
        .file("ca.crt", &own.authority)
        .file("tls.crt", &client.certificate)
        .file("tls.key", &client.key);
    launch = launch.env("OTEL_EXPORTER_OTLP_METRICS_CLIENT_CERTIFICATE", "tls.crt");
    launch = launch.env("OTEL_EXPORTER_OTLP_METRICS_CLIENT_KEY", "tls.key");
    let mut server =
        variables.iter().fold(launch, |launch, (name, value)| launch.env(name, value)).start().await;
    server.review(create(&pod("default"))).await;
    server.terminate();
    server.exit().await;
    received.lock().unwrap().take().unwrap_or_else(|| panic!("nothing arrived: {}", server.log()))
}

fn instance(message: &[u8]) -> String {
    let export = ExportMetricsServiceRequest::decode(message).unwrap();
    let attributes = &export.resource_metrics[0].resource.as_ref().unwrap().attributes;
    format!("{:?}", attributes.iter().find(|attribute| attribute.key == "service.instance.id").unwrap().value)
}

#[tokio::test]
async fn the_certificate_variables_count_and_each_replica_is_an_instance_of_its_own() {
    let authority = ("OTEL_EXPORTER_OTLP_CERTIFICATE", "ca.crt");
    let by_grpc = exported(&[authority]).await;
    let by_http = exported(&[authority, ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")]).await;
    assert_eq!(by_http.uri().path(), "/v1/metrics");
    assert_ne!(instance(&by_grpc.body()[FRAME_HEADER..]), instance(by_http.body()));
}

#[tokio::test]
async fn an_address_without_a_scheme_gets_the_systems_roots_and_a_given_instance_stays() {
    let variables = [("SSL_CERT_FILE", "ca.crt"), ("OTEL_RESOURCE_ATTRIBUTES", "service.instance.id=pod-7")];
    assert!(instance(&exported(&variables).await.body()[FRAME_HEADER..]).contains("pod-7"));
}

#[tokio::test]
async fn json_and_gzip_are_sent_when_asked_for() {
    let authority = ("OTEL_EXPORTER_OTLP_CERTIFICATE", "ca.crt");
    let json = exported(&[authority, ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")]).await;
    assert!(serde_json::from_slice::<serde_json::Value>(json.body()).unwrap()["resourceMetrics"].is_array());
    for (protocol, header) in [("grpc", "grpc-encoding"), ("http/protobuf", "content-encoding")] {
        let variables = [
            authority,
            ("OTEL_EXPORTER_OTLP_PROTOCOL", protocol),
            ("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip"),
        ];
        assert_eq!(exported(&variables).await.headers()[header], "gzip");
    }
}
