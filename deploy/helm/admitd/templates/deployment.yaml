{{- if not (or .Values.webhook.enabled .Values.grpc.enabled) }}
  {{- fail "set webhook.enabled, grpc.enabled or both" }}
{{- end }}
{{- if and .Values.hostNetwork .Values.webhook.enabled (or (lt (int (include "admitd.webhookPort" .)) 1024) (eq (include "admitd.webhookPort" .) "10250")) }}
  {{- fail "with hostNetwork, webhook.port must be 1024 or above, since admitd is not root, and not the kubelet's 10250" }}
{{- end }}
{{- if and (.Values.admin).enabled (not .Values.grpc.enabled) }}
  {{- fail "admin.enabled needs grpc.enabled" }}
{{- end }}
{{- if and (.Values.store).url .Values.webhook.enabled (not .Values.webhook.rules) }}
  {{- fail "the chart cannot see the policies in store.url: set webhook.enabled=false, or say in webhook.rules what they are for" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "admitd.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    {{- if .Values.hostNetwork }}
    # A new Pod may need the ports of an old one.
    rollingUpdate: {maxUnavailable: 1}
    {{- else }}
    rollingUpdate: {maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels: {{- include "admitd.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "admitd.labels" . | fromYaml) (.Values.podLabels | default (dict)) | toYaml | nindent 8 }}
      {{- /* Plugins read their configuration only at the start. */}}
      {{- $own := dict "checksum/plugins" (toJson .Values.pluginConfiguration | sha256sum) }}
      {{- $scrape := dict "prometheus.io/scrape" "true" "prometheus.io/port" (include "admitd.metricsPort" .) }}
      annotations: {{- merge $own (.Values.podAnnotations | default (dict)) $scrape | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      {{- include "admitd.podBasics" . | nindent 6 }}
      {{- with .Values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "admitd.selector" . | nindent 14 }}
      # The delay, and then the longest call.
      terminationGracePeriodSeconds: 70
      containers:
        - {{ include "admitd.containerBasics" . | indent 10 | trim }}
          args:
            - serve
            - --in-cluster
            {{- include "admitd.flags" . | nindent 12 }}
          {{- include "admitd.envAndMounts" . | nindent 10 }}
          ports:
            {{- if .Values.webhook.enabled }}
            - {name: webhook, containerPort: {{ include "admitd.webhookPort" . }}}
            {{- end }}
            {{- if .Values.grpc.enabled }}
            - {name: grpc, containerPort: {{ include "admitd.grpcPort" . }}}
            {{- end }}
            {{- if (.Values.admin).enabled }}
            - {name: admin, containerPort: {{ include "admitd.adminPort" . }}}
            {{- end }}
            - {name: metrics, containerPort: {{ include "admitd.metricsPort" . }}}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 2}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 5}
      volumes:
        - {name: config, configMap: {name: {{ .Release.Name | quote }}}}
        - {name: tls, secret: {secretName: {{ .Values.tls.existingSecret | default .Release.Name | quote }}}}
        {{- with include "admitd.moreVolumes" . | trim }}{{ nindent 8 . }}{{ end }}
