# An OpenTelemetry Collector for admitd. Start admitd with
#   OTEL_EXPORTER_OTLP_ENDPOINT=http://COLLECTOR:4317
#   OTEL_TRACES_SAMPLER=parentbased_traceidratio OTEL_TRACES_SAMPLER_ARG=0.01
receivers:
  otlp:
    protocols:
      grpc: {endpoint: "0.0.0.0:4317"}
      http: {endpoint: "0.0.0.0:4318"}
processors:
  memory_limiter: {check_interval: 1s, limit_percentage: 80}
  batch: {}
exporters:
  # The dashboard and the alerts need the names as admitd gives them.
  prometheus: {endpoint: "0.0.0.0:8889", add_metric_suffixes: false}
  otlp: {endpoint: "${env:TRACES_ENDPOINT}"}
service:
  pipelines:
    metrics: {receivers: [otlp], processors: [memory_limiter, batch], exporters: [prometheus]}
    traces: {receivers: [otlp], processors: [memory_limiter, batch], exporters: [otlp]}
