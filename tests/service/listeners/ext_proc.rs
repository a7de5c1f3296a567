//! The Envoy front's stream, with the test as the proxy. tests/e2e has the real one.

use envoy_types::pb::envoy::config::core::v3::{HeaderMap, HeaderValue};
use envoy_types::pb::envoy::extensions::filters::http::ext_proc::v3::processing_mode::BodySendMode;
use envoy_types::pb::envoy::service::ext_proc::v3::body_mutation::Mutation;
use envoy_types::pb::envoy::service::ext_proc::v3::external_processor_client::ExternalProcessorClient;
use envoy_types::pb::envoy::service::ext_proc::v3::processing_request::Request;
use envoy_types::pb::envoy::service::ext_proc::v3::processing_response::Response;
use envoy_types::pb::envoy::service::ext_proc::v3::{
    HttpBody, HttpHeaders, ProcessingRequest, ProcessingResponse, ProtocolConfiguration,
};
use envoy_types::pb::google::protobuf::value::Kind;
use envoy_types::pb::google::protobuf::{Struct, Value};
use serde_json::json;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::{Code, Streaming};

use crate::support::{Launch, PATIENCE, Server, config_map, eventually, policy};

const CONFIG_MAPS: &str = "/api/v1/namespaces/default/configmaps";

/// A compressed stream, from a client with a verified certificate.
struct Proxy {
    messages: UnboundedSender<ProcessingRequest>,
    replies: Streaming<ProcessingResponse>,
}

impl Proxy {
    async fn connect(server: &Server) -> Self {
        let (messages, stream) = unbounded_channel();
        let mut client = ExternalProcessorClient::new(server.channel()).send_compressed(Gzip);
        let replies = client.process(UnboundedReceiverStream::new(stream)).await.unwrap().into_inner();
        Self { messages, replies }
    }

    fn send_headers(&self, method: &str, mode: BodySendMode) {
        let header = |(key, value): (&str, &str)| HeaderValue {
            key: key.into(),
            raw_value: value.into(),
            ..Default::default()
        };
        let headers =
            Some(HeaderMap { headers: [(":method", method), (":path", CONFIG_MAPS)].map(header).into() });
        let certificate = [
            ("connection.mtls", Kind::BoolValue(true)),
            ("connection.peer_certificate_valid", Kind::BoolValue(true)),
            ("connection.subject_peer_certificate", Kind::StringValue("CN=ann".into())),
        ];
        let fields = certificate.map(|(name, kind)| (name.to_owned(), Value { kind: Some(kind) })).into();
        let head = HttpHeaders { headers, end_of_stream: method == "GET", ..Default::default() };
        let message = ProcessingRequest {
            request: Some(Request::RequestHeaders(head)),
            attributes: [("envoy.filters.http.ext_proc".to_owned(), Struct { fields })].into(),
            protocol_config: Some(ProtocolConfiguration {
                request_body_mode: mode.into(),
                ..Default::default()
            }),
            ..Default::default()
        };
        self.messages.send(message).unwrap();
    }

    fn send(&self, message: Request) {
        self.messages.send(ProcessingRequest { request: Some(message), ..Default::default() }).unwrap();
    }

    fn send_chunk(&self, body: &str, end_of_stream: bool) {
        self.send(Request::RequestBody(HttpBody { body: body.into(), end_of_stream, ..Default::default() }));
    }

    async fn reply(&mut self) -> tonic::Result<Option<Response>> {
        let reply = tokio::time::timeout(PATIENCE, self.replies.message()).await.unwrap()?;
        Ok(reply.map(|reply| reply.response.unwrap()))
    }
}

fn launch() -> Launch {
    Launch::new().flag("--ext-proc=rest").state(&policy("p", "!has(object.immutable)", json!({})))
}

#[tokio::test]
async fn routes_that_cannot_work_stop_the_start() {
    let routes =
        "apiVersion: admitd/v1\nkind: Routes\nroutes:\n- match: PUT /a/{name}\n  resource: a.io/v1/as\n";
    let launch = |text: &str| Launch::new().file("routes.yaml", text).flag("--routes=routes.yaml");
    for (launch, cause) in [
        (launch(routes), "say where the API is with --ext-proc-upstream"),
        (launch(routes).flag("--ext-proc=kubernetes"), "are for --ext-proc rest"),
        (launch(&format!("{routes}  nameFeild: id")), "routes.yaml:6: routes[0].nameFeild: unknown field"),
        (Launch::new().flag("--routes=absent.yaml"), "absent.yaml: "),
    ] {
        let refusal = launch.refusal().await;
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[tokio::test]
async fn the_stream_of_a_read_ends_once_it_has_passed() {
    let server = launch().start().await;
    let mut proxy = Proxy::connect(&server).await;
    proxy.send_headers("GET", BodySendMode::Buffered);
    assert!(matches!(proxy.reply().await, Ok(Some(Response::RequestHeaders(_)))));
    assert_eq!(proxy.reply().await.unwrap(), None);
    eventually("the slot", async || server.metric("admitd_calls_in_flight", &[]).await == 0.0).await;
}

#[tokio::test]
async fn a_stream_that_never_begins_ends_with_an_error() {
    let server = launch().flag("--read-timeout=2s").start().await;
    let status = Proxy::connect(&server).await.reply().await.unwrap_err();
    assert!(status.code() == Code::Unavailable && status.message().contains("--read-timeout"), "{status}");
}

#[tokio::test]
async fn in_full_duplex_nothing_is_answered_before_the_whole_body_is_judged() {
    let server = launch().start().await;
    let mut proxy = Proxy::connect(&server).await;
    proxy.send_headers("POST", BodySendMode::FullDuplexStreamed);
    proxy.send_chunk(r#"{"metadata":{"name":"c"}"#, false);
    proxy.send_chunk(r#","immutable":true}"#, true);
    let Ok(Some(Response::ImmediateResponse(refusal))) = proxy.reply().await else { panic!("not refused") };
    assert_eq!(refusal.status.unwrap().code, 422);
}

#[tokio::test]
async fn in_full_duplex_only_the_body_that_was_judged_is_sent_back() {
    let server = launch().start().await;
    let mut proxy = Proxy::connect(&server).await;
    let object = config_map("default").to_string();
    proxy.send_headers("POST", BodySendMode::FullDuplexStreamed);
    proxy.send_chunk(&object[..10], false);
    proxy.send_chunk(&object[10..], true);
    proxy.send_chunk("after the end", true);
    proxy.send(Request::ResponseHeaders(HttpHeaders::default()));

    assert!(matches!(proxy.reply().await, Ok(Some(Response::RequestHeaders(_)))));
    let Ok(Some(Response::RequestBody(reply))) = proxy.reply().await else { panic!("no body") };
    let mutation = reply.response.unwrap().body_mutation.unwrap().mutation;
    let Some(Mutation::StreamedResponse(chunk)) = mutation else { panic!("not streamed: {mutation:?}") };
    assert_eq!((chunk.body, chunk.end_of_stream), (object.into_bytes(), true));
    assert!(matches!(proxy.reply().await, Ok(Some(Response::ResponseHeaders(_)))));
    assert_eq!(proxy.reply().await.unwrap(), None);
}
