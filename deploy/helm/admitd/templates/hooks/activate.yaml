{{- /* After all else: give the webhooks their rules, once the API server has had an answer from admitd. */}}
{{- $phases := include "admitd.rules" . | fromJson }}
{{- if and $phases (include "admitd.hasHooks" .) }}
{{- $events := "post-install,post-upgrade,post-rollback" }}
{{- $name := print .Release.Name "-activate" }}
{{- $clusterName := printf "%s.%s" $name .Release.Namespace }}
{{- $labels := include "admitd.labels" . | fromYaml }}
{{- $hook := include "admitd.hookSupport" $events | fromYaml }}
{{- $metadata := dict "name" $name "namespace" .Release.Namespace "labels" $labels "annotations" $hook }}
{{- $clusterMetadata := dict "name" $clusterName "labels" $labels "annotations" $hook }}
{{- $subject := dict "kind" "ServiceAccount" "name" $name "namespace" .Release.Namespace }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ toJson $metadata }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{ toJson $clusterMetadata }}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [{{ printf "%s.%s" .Release.Name .Release.Namespace | quote }}]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{ toJson $clusterMetadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $clusterName }}}
subjects: [{{ toJson $subject }}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{ toJson $metadata }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ .Release.Name | quote }}], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects: [{{ toJson $subject }}]
---
# It matches only the Job's dry run. That fails with admitd's answer, or with the reason why there is none.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {{ merge (dict) (dict "annotations" (include "admitd.webhookAnnotations" . | fromJson)) $clusterMetadata | toJson }}
webhooks:
  - name: probe.admitd.{{ .Release.Namespace }}.svc
    admissionReviewVersions: [v1]
    clientConfig: {{- include "admitd.clientConfig" (dict "root" . "path" "/probe") | nindent 6 }}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [configmaps]}]
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}}}
    objectSelector: {matchLabels: {admitd/probe: {{ .Release.Name | quote }}}}
    timeoutSeconds: 5
    sideEffects: None
---
{{ include "admitd.hookJob" (dict "root" . "name" "activate" "events" $events) }}
      serviceAccountName: {{ $name }}
      containers:
        - {{ include "admitd.containerBasics" . | indent 10 | trim }}
          args:
            - activate-webhooks
            - --namespace={{ .Release.Namespace }}
            - --release={{ .Release.Name }}
            - --timeout-seconds={{ include "admitd.hookSeconds" . }}
            {{- range $phase, $rules := $phases }}
            - {{ printf "--%s-rules=%s" (lower $phase) (toJson $rules) | squote }}
            {{- end }}
{{- end }}
