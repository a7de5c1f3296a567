//! OTLP exporters, as the standard OTEL_* variables ask for them.

use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use opentelemetry_http::hyper::HyperClient;
use opentelemetry_http::{HttpClient, HttpError};
use opentelemetry_otlp::{MetricExporter, SpanExporter, WithHttpConfig, WithTonicConfig};
use tokio::runtime::Handle;
use tonic::transport::ClientTlsConfig;

const DEFAULT_TIMEOUT_MILLIS: u64 = 10_000;

/// The two exporters have builders of the same shape, but no trait in common.
macro_rules! exporter {
    ($exporter:ty, $signal:literal) => {{
        let builder = <$exporter>::builder();
        let built = match transport($signal, variable)? {
            None => return Ok(None),
            Some(Transport::Grpc { tls: false }) => builder.with_tonic().build(),
            Some(Transport::Grpc { tls: true }) => {
                builder.with_tonic().with_tls_config(ClientTlsConfig::new().with_native_roots()).build()
            }
            Some(Transport::Http { timeout }) => {
                builder.with_http().with_http_client(OnRuntime::new(timeout)?).build()
            }
        };
        built.map(Some).map_err(|error| format!("OTLP {}: {error}", $signal.to_lowercase()))
    }};
}

pub(super) fn span_exporter() -> Result<Option<SpanExporter>, String> {
    exporter!(SpanExporter, "TRACES")
}

pub(super) fn metric_exporter() -> Result<Option<MetricExporter>, String> {
    exporter!(MetricExporter, "METRICS")
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

#[derive(Debug, PartialEq)]
enum Transport {
    Grpc { tls: bool },
    Http { timeout: Duration },
}

/// None unless a variable asks for the signal: admitd does not call a default address of its own accord.
fn transport(signal: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Transport>, String> {
    let setting = |name| {
        variable(&format!("OTEL_EXPORTER_OTLP_{signal}_{name}"))
            .or(variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
    };
    let endpoint = setting("ENDPOINT");
    let wanted = match variable(&format!("OTEL_{signal}_EXPORTER")) {
        Some(exporters) => exporters.split(',').any(|name| name.trim().eq_ignore_ascii_case("otlp")),
        None => endpoint.is_some(),
    };
    if !wanted || variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return Ok(None);
    }
    let endpoint = endpoint.unwrap_or_default();
    let looks_like_http = endpoint.trim_end_matches('/').ends_with(":4318") || endpoint.contains("/v1/");
    let timeout = setting("TIMEOUT").and_then(|millis| millis.parse().ok()).unwrap_or(DEFAULT_TIMEOUT_MILLIS);
    let (http, grpc) = (
        Transport::Http { timeout: Duration::from_millis(timeout) },
        Transport::Grpc { tls: endpoint.starts_with("https:") },
    );
    match setting("PROTOCOL").map(|protocol| protocol.to_lowercase()).as_deref() {
        None => Ok(Some(if looks_like_http { http } else { grpc })),
        Some("grpc") => Ok(Some(grpc)),
        Some("http/protobuf") => Ok(Some(http)),
        Some(other) => {
            Err(format!("OTEL_EXPORTER_OTLP_PROTOCOL: expected grpc or http/protobuf, found {other:?}"))
        }
    }
}

/// The SDK exports from threads of its own, where hyper cannot run.
#[derive(Debug)]
struct OnRuntime(Handle, HyperClient<HttpsConnector<HttpConnector>>);

impl OnRuntime {
    fn new(timeout: Duration) -> Result<Self, String> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        let tls = rustls::ClientConfig::builder_with_provider(crate::crypto::provider());
        let tls = tls.with_safe_default_protocol_versions().map_err(|error| error.to_string())?;
        let tls = tls.with_root_certificates(roots).with_no_client_auth();
        let connector =
            HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1().build();
        Ok(Self(Handle::current(), HyperClient::new(connector, timeout, None)))
    }
}

#[async_trait]
impl HttpClient for OnRuntime {
    async fn send_bytes(&self, request: http::Request<Bytes>) -> Result<http::Response<Bytes>, HttpError> {
        let client = self.1.clone();
        self.0.spawn(async move { client.send_bytes(request).await }).await?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn traces(variables: &[(&str, &str)]) -> Result<Option<Transport>, String> {
        transport("TRACES", |name| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string())
        })
    }

    #[test]
    fn nothing_is_exported_unasked() {
        let endpoint = ("OTEL_EXPORTER_OTLP_ENDPOINT", "https://collector:4317");
        assert_eq!(traces(&[]), Ok(None));
        assert_eq!(traces(&[endpoint]), Ok(Some(Transport::Grpc { tls: true })));
        assert_eq!(traces(&[endpoint, ("OTEL_TRACES_EXPORTER", "none")]), Ok(None));
        assert_eq!(traces(&[endpoint, ("OTEL_SDK_DISABLED", "true")]), Ok(None));
    }

    #[test]
    fn the_protocol_is_given_or_follows_the_port() {
        let endpoint = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "http://collector:4318/");
        assert_eq!(traces(&[endpoint]), Ok(Some(Transport::Http { timeout: Duration::from_secs(10) })));
        assert_eq!(
            traces(&[endpoint, ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")]),
            Ok(Some(Transport::Grpc { tls: false }))
        );
        assert!(
            traces(&[endpoint, ("OTEL_EXPORTER_OTLP_PROTOCOL", "udp")])
                .unwrap_err()
                .contains("found \"udp\"")
        );
    }
}
