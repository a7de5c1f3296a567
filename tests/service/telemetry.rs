//! Metrics at /metrics, and metrics and spans by OTLP.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use bytes::Bytes;
use opentelemetry_proto::tonic::collector::metrics::v1::metrics_service_server::{
    MetricsService, MetricsServiceServer,
};
use opentelemetry_proto::tonic::collector::metrics::v1::{
    ExportMetricsServiceRequest, ExportMetricsServiceResponse,
};
use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{
    TraceService, TraceServiceServer,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use opentelemetry_proto::tonic::metrics::v1::{Metric, metric::Data};
use opentelemetry_proto::tonic::trace::v1::Span;
use prost::Message;
use serde_json::json;
use tonic::{Request, Response};

use crate::support::{Launch, config_map, create, pod, proto};

const STEP: &str = "apiserver_admission_step_admission_duration_seconds";
const CONTROLLER: &str = "apiserver_admission_controller_admission_duration_seconds";

#[tokio::test]
async fn the_histograms_have_kube_apiservers_names_labels_and_buckets() {
    let server = Launch::new().start().await;
    for object in [pod("default"), pod("default"), config_map("private-name")] {
        server.review(create(&object)).await;
    }
    let count = async |name: &str, labels: &str| server.metric(&format!("{name}_count"), &[labels]).await;
    assert_eq!(count(STEP, r#"{operation="CREATE",rejected="false",type="validate"}"#).await, 2.0);
    assert_eq!(count(STEP, r#"{operation="CREATE",rejected="true",type="admit"}"#).await, 1.0);
    assert_eq!(
        count(CONTROLLER, r#"{name="Priority",operation="CREATE",rejected="false",type="admit"}"#).await,
        2.0
    );
    assert_eq!(
        count(CONTROLLER, r#"{name="NamespaceLifecycle",operation="CREATE",rejected="true",type="admit"}"#)
            .await,
        1.0
    );
    assert_eq!(count("admitd_call_duration_seconds", r#"{call="Review",result="denied"}"#).await, 1.0);

    let (_, page) = server.get("/metrics").await;
    for bound in ["0.000001", "0.005", "0.025", "0.1", "0.5", "1", "2.5"] {
        assert!(page.contains(&format!(
            r#"{STEP}_bucket{{operation="CREATE",rejected="true",type="admit",le="{bound}"}}"#
        )));
    }
    assert!(!page.contains("private-name"));
}

/// An OTLP receiver, for gRPC and for HTTP.
#[derive(Clone, Default)]
struct Collector {
    spans: Arc<Mutex<Vec<Span>>>,
    metrics: Arc<Mutex<Vec<Metric>>>,
}

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        call: Request<ExportTraceServiceRequest>,
    ) -> tonic::Result<Response<ExportTraceServiceResponse>> {
        let scopes = call.into_inner().resource_spans.into_iter().flat_map(|resource| resource.scope_spans);
        self.spans.lock().unwrap().extend(scopes.flat_map(|scope| scope.spans));
        Ok(Response::new(Default::default()))
    }
}

#[tonic::async_trait]
impl MetricsService for Collector {
    async fn export(
        &self,
        call: Request<ExportMetricsServiceRequest>,
    ) -> tonic::Result<Response<ExportMetricsServiceResponse>> {
        let scopes =
            call.into_inner().resource_metrics.into_iter().flat_map(|resource| resource.scope_metrics);
        self.metrics.lock().unwrap().extend(scopes.flat_map(|scope| scope.metrics));
        Ok(Response::new(Default::default()))
    }
}

impl Collector {
    async fn listen(&self) -> String {
        let traces = async |State(collector): State<Self>, body: Bytes| {
            TraceService::export(&collector, Request::new(Message::decode(body).unwrap())).await.unwrap();
        };
        let metrics = async |State(collector): State<Self>, body: Bytes| {
            MetricsService::export(&collector, Request::new(Message::decode(body).unwrap())).await.unwrap();
        };
        let http = axum::Router::new().route("/v1/traces", axum::routing::post(traces));
        let http = http.route("/v1/metrics", axum::routing::post(metrics)).with_state(self.clone());
        let grpc = tonic::service::Routes::new(TraceServiceServer::new(self.clone()));
        let routes = grpc.add_service(MetricsServiceServer::new(self.clone())).into_axum_router().merge(http);
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, routes).into_future());
        endpoint
    }
}

#[tokio::test]
async fn a_collector_gets_both_histograms_and_spans_in_the_callers_trace() {
    for protocol in ["grpc", "http/protobuf"] {
        let collector = Collector::default();
        let launch = Launch::new()
            .flag("--only-admission-plugins=NamespaceLifecycle")
            .flag("--log-level=info,admitd=trace");
        let launch = launch.env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.listen().await);
        let mut server = launch.env("OTEL_EXPORTER_OTLP_PROTOCOL", protocol).start().await;
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"a": "hunter2"}});
        for (trace, sampled) in [("11", "01"), ("22", "00")] {
            let mut call =
                Request::new(proto::ReviewRequest { attributes: Some(create(&secret)), reply: None });
            let parent = format!("00-{}-{}-{sampled}", trace.repeat(16), "33".repeat(8));
            call.metadata_mut().insert("traceparent", parent.parse().unwrap());
            server.client().review(call).await.unwrap();
        }
        server.terminate();
        assert!(server.exit().await.success());

        let (spans, metrics) = (collector.spans.lock().unwrap(), collector.metrics.lock().unwrap());
        let [plugin, call] = &spans[..] else { panic!("{protocol}: {spans:?} {}", server.log()) };
        assert_eq!((call.name.as_str(), plugin.name.as_str()), ("Review", "NamespaceLifecycle"));
        assert_eq!((&call.trace_id[..], &call.parent_span_id[..]), (&[0x11; 16][..], &[0x33; 8][..]));
        assert_eq!((&plugin.trace_id, &plugin.parent_span_id), (&call.trace_id, &call.span_id));
        for name in [STEP, CONTROLLER] {
            let data = &metrics.iter().find(|metric| metric.name == name).unwrap().data;
            assert!(
                matches!(data, Some(Data::Histogram(histogram)) if histogram.data_points[0].count == 2),
                "{data:?}"
            );
        }
        let everything = format!("{spans:?}{metrics:?}{}", server.log());
        assert!(
            server.log().contains("decided")
                && !everything.contains("hunter2")
                && !everything.contains("aHVudGVyMg")
        );
    }
}
