{{- if not .Values.tls.existingSecret }}
{{- include "admitd.certificates" . }}
apiVersion: v1
kind: Secret
metadata: {{- include "admitd.metadata" . | nindent 2 }}
type: kubernetes.io/tls
data: {{- toYaml .Values.certificates.server | nindent 2 }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-client
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "admitd.labels" . | nindent 4 }}
type: kubernetes.io/tls
data: {{- toYaml .Values.certificates.client | nindent 2 }}
{{- end }}
