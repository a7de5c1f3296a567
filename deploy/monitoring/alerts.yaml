# Prometheus rules. kube-apiserver exports the apiserver_ metrics too, so those are limited to admitd's targets.
groups:
  - name: admitd
    rules:
      - alert: AdmitdDown
        expr: absent(admitd_calls_in_flight)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No admitd is being scraped. Writes that need it fail."}
      - alert: AdmitdUndecided
        expr: >-
          sum by (job) (rate(admitd_call_duration_seconds_count{result=~"internal|unavailable|deadline_exceeded"}[5m]))
          > 0.01 * sum by (job) (rate(admitd_call_duration_seconds_count[5m]))
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "More than 1% of calls end without a decision."}
      - alert: AdmitdShedding
        expr: sum by (job, reason) (rate(admitd_shed_total{reason!="slow_client"}[5m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "admitd is at its limit on {{ $labels.reason }}. Add replicas, or raise the limit."}
      - alert: AdmitdSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(admitd_call_duration_seconds_bucket[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "One call in a hundred takes over 500 ms. The dashboard shows in which plugin."}
      - alert: AdmitdStateStale
        expr: admitd_state_staleness_seconds > 120
        labels: {severity: warning}
        annotations: {summary: "admitd decides from {{ $labels.resource }} that are {{ $value | humanizeDuration }} old."}
      - alert: AdmitdStateFilesStale
        expr: admitd_state_file_staleness_seconds{source!="shadow"} > 120
        labels: {severity: warning}
        annotations: {summary: "The files of {{ $labels.source }} changed {{ $value | humanizeDuration }} ago, and are not loaded."}
      - alert: AdmitdStateRefused
        expr: increase(admitd_state_reloads_total{result="refused"}[15m]) > 0
        labels: {severity: warning}
        annotations: {summary: "An edit of the state files was refused, and the last good state stays. The log says why."}
      - alert: AdmitdWebhookFailingOpen
        expr: rate(apiserver_admission_webhook_fail_open_count[5m]) > 0 and on (job, instance) admitd_calls_in_flight
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Calls of {{ $labels.name }} fail, and its failurePolicy lets the requests pass."}
      - alert: AdmitdDecisionLogDropping
        expr: increase(admitd_decision_log_lines_total{result="dropped"}[5m]) > 0
        labels: {severity: warning}
        annotations: {summary: "The decision log loses lines. Its disk is slow or full."}
      - alert: AdmitdLogDropping
        expr: increase(admitd_log_lines_dropped_total[5m]) > 0
        labels: {severity: warning}
        annotations: {summary: "The log loses lines. Whatever reads standard error is too slow."}
      - alert: AdmitdReleasesDiffer
        expr: count by (job) (count by (job, version) (admitd_kubernetes_version_info == 1)) > 1
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Replicas decide as different Kubernetes releases. One may lack a permission that the newer needs."}
      - alert: AdmitdStoreStale
        expr: admitd_store_staleness_seconds > 60
        labels: {severity: warning}
        annotations: {summary: "admitd decides from a copy of its store that is {{ $value | humanizeDuration }} old."}
      - alert: AdmitdStoreFailing
        expr: >-
          increase(admitd_store_charges_total{result="failed"}[5m]) > 0 or increase(admitd_store_applies_total{result="failed"}[5m]) > 0
        labels: {severity: critical}
        annotations: {summary: "The store takes no writes, so applies and requests that use quota are refused."}
      - alert: AdmitdStoreFaultyObjects
        expr: increase(admitd_store_faulty_objects_total[15m]) > 0
        labels: {severity: warning}
        annotations: {summary: "An object in the store cannot be read or compiled. The log names it."}
