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
