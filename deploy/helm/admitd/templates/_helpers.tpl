{{- define "admitd.selector" -}}
app.kubernetes.io/name: admitd
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "admitd.labels" -}}
{{ include "admitd.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "admitd.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "admitd.labels" . | nindent 2 }}
{{- end }}

{{/* Releases in two namespaces may have one name. */}}
{{- define "admitd.clusterMetadata" -}}
name: {{ printf "%s.%s" .Release.Name .Release.Namespace | quote }}
labels: {{- include "admitd.labels" . | nindent 2 }}
{{- end }}

{{/* Sets .Values.certificates to the data of the server's and the client's Secret, once for all templates. */}}
{{- define "admitd.certificates" -}}
{{- if not .Values.certificates }}
  {{- $server := (lookup "v1" "Secret" .Release.Namespace .Release.Name).data }}
  {{- $client := (lookup "v1" "Secret" .Release.Namespace (printf "%s-client" .Release.Name)).data }}
  {{- if not (and $server $client) }}
    {{- $host := printf "%s.%s.svc" .Release.Name .Release.Namespace }}
    {{- $ca := genCA "admitd" 3650 }}
    {{- $own := genSignedCert "admitd-server" nil (list $host) 3650 $ca }}
    {{- $theirs := genSignedCert "admitd-client" nil nil 3650 $ca }}
    {{- $server = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $own.Cert) "tls.key" (b64enc $own.Key) }}
    {{- $client = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $theirs.Cert) "tls.key" (b64enc $theirs.Key) }}
  {{- end }}
  {{- $_ := set .Values "certificates" (dict "server" $server "client" $client) }}
{{- end }}
{{- end }}

{{/* `helm upgrade --reuse-values` gives no defaults for values that the earlier chart lacked, so these have their own. */}}
{{- define "admitd.webhookPort" }}{{ .Values.webhook.port | default 8443 }}{{ end }}
{{- define "admitd.grpcPort" }}{{ .Values.grpc.port | default 50051 }}{{ end }}
{{- define "admitd.adminPort" }}{{ (.Values.admin).port | default 50052 }}{{ end }}
{{- define "admitd.metricsPort" }}{{ (.Values.metrics).port | default 9090 }}{{ end }}
{{- define "admitd.hookSeconds" }}{{ (.Values.hooks).timeoutSeconds | default 240 }}{{ end }}
{{- define "admitd.hasHooks" }}{{ if ne (toString (.Values.hooks).enabled) "false" }}yes{{ end }}{{ end }}

{{/* How the API server reaches a path of admitd. */}}
{{- define "admitd.clientConfig" -}}
{{- $caBundle := b64enc (.root.Values.tls.caBundle | default "") }}
{{- if not .root.Values.tls.existingSecret }}
  {{- include "admitd.certificates" .root }}
  {{- $caBundle = get .root.Values.certificates.server "ca.crt" }}
{{- end -}}
service: {name: {{ .root.Release.Name | quote }}, namespace: {{ .root.Release.Namespace | quote }}, path: {{ .path }}}
{{- with $caBundle }}
caBundle: {{ . }}
{{- end }}
{{- end }}

{{/* As JSON. Without this one AKS adds to each namespaceSelector, and the next upgrade conflicts with that. */}}
{{- define "admitd.webhookAnnotations" -}}
{{ merge (dict) (.Values.webhook.annotations | default (dict)) (dict "admissions.enforcer/disabled" "true") | toJson }}
{{- end }}
