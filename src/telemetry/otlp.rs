//! OTLP exporters, as the standard OTEL_* variables ask for them.

use std::time::Duration;

use opentelemetry_otlp::{
    MetricExporter, Protocol, SpanExporter, WithExportConfig, WithHttpConfig, WithTonicConfig,
};

use super::collector::{HttpCollector, TlsFiles};

const DEFAULT_TIMEOUT_MILLIS: u64 = 10_000;

/// The two exporters have builders of the same shape, but no trait in common.
macro_rules! exporter {
    ($exporter:ty, $signal:literal) => {{
        let failed = |cause: String| format!("OTLP {}: {cause}", $signal.to_lowercase());
        let builder = <$exporter>::builder();
        let files = TlsFiles::named_by(|name| setting($signal, name, variable));
        let built = match transport($signal, variable)? {
            None => return Ok(None),
            Some(Transport::Grpc { tls: false }) => {
                builder.with_tonic().with_protocol(Protocol::Grpc).build()
            }
            Some(Transport::Grpc { tls: true }) => builder
                .with_tonic()
                .with_protocol(Protocol::Grpc)
                .with_tls_config(files.for_grpc().map_err(failed)?)
                .build(),
            Some(Transport::Http { protocol, url, timeout }) => {
                let client = HttpCollector::new(&files, timeout).map_err(failed)?;
                let builder = builder.with_http().with_protocol(protocol);
                builder.with_endpoint(url).with_http_client(client).build()
            }
        };
        built.map(Some).map_err(|error| failed(error.to_string()))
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

/// A signal's own variable, or else the one for all signals.
fn setting(signal: &str, name: &str, variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_{signal}_{name}"))
        .or(variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

#[derive(Debug, PartialEq)]
enum Transport {
    Grpc { tls: bool },
    Http { protocol: Protocol, url: String, timeout: Duration },
}

/// None unless a variable asks for the signal: admitd does not call a default address of its own accord.
fn transport(signal: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Option<Transport>, String> {
    let setting = |name| setting(signal, name, &variable);
    let is_true = |value: Option<String>| value.is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let endpoint = setting("ENDPOINT");
    let wanted = match variable(&format!("OTEL_{signal}_EXPORTER")) {
        Some(exporters) => exporters.split(',').any(|name| name.trim().eq_ignore_ascii_case("otlp")),
        None => endpoint.is_some(),
    };
    if !wanted || is_true(variable("OTEL_SDK_DISABLED")) {
        return Ok(None);
    }
    let endpoint = endpoint.map(|endpoint| match (endpoint.contains("://"), is_true(setting("INSECURE"))) {
        (true, _) => endpoint,
        (false, true) => format!("http://{endpoint}"),
        (false, false) => format!("https://{endpoint}"),
    });
    let root = endpoint.as_deref().map(|endpoint| endpoint.trim_end_matches('/'));
    let looks_like_http = root.is_some_and(|root| root.ends_with(":4318") || root.contains("/v1/"));
    let grpc = Transport::Grpc { tls: root.is_some_and(|root| root.to_lowercase().starts_with("https:")) };
    // A signal's own endpoint is the whole URL.
    let url = match (variable(&format!("OTEL_EXPORTER_OTLP_{signal}_ENDPOINT")), &endpoint) {
        (Some(_), Some(whole)) => whole.clone(),
        _ => format!("{}/v1/{}", root.unwrap_or("http://localhost:4318"), signal.to_lowercase()),
    };
    let timeout = setting("TIMEOUT").and_then(|millis| millis.parse().ok()).unwrap_or(DEFAULT_TIMEOUT_MILLIS);
    let http = |protocol| Transport::Http { protocol, url, timeout: Duration::from_millis(timeout) };
    match setting("PROTOCOL").map(|protocol| protocol.to_lowercase()).as_deref() {
        None => Ok(Some(if looks_like_http { http(Protocol::HttpBinary) } else { grpc })),
        Some("grpc") => Ok(Some(grpc)),
        Some("http/protobuf") => Ok(Some(http(Protocol::HttpBinary))),
        Some("http/json") => Ok(Some(http(Protocol::HttpJson))),
        Some(other) => Err(format!(
            "OTEL_EXPORTER_OTLP_PROTOCOL: expected grpc, http/protobuf or http/json, found {other:?}"
        )),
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
        assert_eq!(
            traces(&[endpoint]),
            Ok(Some(Transport::Http {
                protocol: Protocol::HttpBinary,
                url: endpoint.1.into(),
                timeout: Duration::from_secs(10)
            }))
        );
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
