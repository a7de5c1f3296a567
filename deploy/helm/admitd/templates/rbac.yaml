{{- $table := .Files.Get "permissions.yaml" | fromYaml }}
{{- $entries := $table.always }}
{{- range concat (include "admitd.namedPlugins" . | fromJsonArray) (ternary $table.defaults (list) .Values.grpc.enabled) }}
  {{- $entries = concat $entries (get $table.plugins . | default (list)) }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "admitd.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "admitd.clusterMetadata" . | nindent 2 }}
rules:
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  {{- range uniq $entries }}
  {{- $words := splitList " " . }}
  {{- $name := splitList "/" (first $words) }}
  - apiGroups: [{{ first $name | quote }}]
    resources: [{{ last $name }}]
    verbs: {{ rest $words | default (list "list" "watch") | toJson }}
  {{- end }}
  {{- if .Values.grpc.chargeQuota }}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [get]}
  - {apiGroups: [""], resources: [resourcequotas/status], verbs: [update]}
  {{- end }}
  {{- with .Values.extraRules }}{{ toYaml . | nindent 2 }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "admitd.clusterMetadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ printf "%s.%s" .Release.Name .Release.Namespace | quote }}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name | quote }}, namespace: {{ .Release.Namespace | quote }}}
