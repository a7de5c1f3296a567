apiVersion: v1
kind: Service
metadata: {{- include "admitd.metadata" . | nindent 2 }}
spec:
  selector: {{- include "admitd.selector" . | nindent 4 }}
  ports:
    {{- if .Values.webhook.enabled }}
    - {name: webhook, port: 443, targetPort: webhook}
    {{- end }}
    {{- if .Values.grpc.enabled }}
    - {name: grpc, port: 50051, targetPort: grpc}
    {{- end }}
    {{- if (.Values.admin).enabled }}
    - {name: admin, port: 50052, targetPort: admin}
    {{- end }}
    - {name: metrics, port: 9090, targetPort: metrics}
{{- if .Values.grpc.enabled }}
---
# Its name resolves to every ready replica, so that a gRPC client can spread its calls over them.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-headless
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "admitd.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "admitd.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: {{ include "admitd.grpcPort" . }}, targetPort: grpc}
{{- end }}
{{- $monitor := (.Values.metrics).serviceMonitor | default (dict) }}
{{- if $monitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "admitd.labels" . | fromYaml) ($monitor.labels | default (dict)) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "admitd.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      {{- with $monitor.interval }}
      interval: {{ quote . }}
      {{- end }}
{{- end }}
