{{- if .Values.webhook.enabled }}
{{- $caBundle := b64enc .Values.tls.caBundle }}
{{- if not .Values.tls.existingSecret }}
  {{- include "admitd.certificates" . }}
  {{- $caBundle = get .Values.certificates.server "ca.crt" }}
{{- end }}
{{- $exempt := concat (list .Release.Namespace "kube-system" "kube-node-lease") .Values.webhook.exemptNamespaces }}
{{- range $kind, $route := dict "Mutating" "mutate" "Validating" "validate" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
metadata: {{- include "admitd.clusterMetadata" $ | nindent 2 }}
  annotations: {{ toJson $.Values.webhook.annotations }}
webhooks:
  - name: {{ $route }}.admitd.{{ $.Release.Namespace }}.svc
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $.Release.Name | quote }}, namespace: {{ $.Release.Namespace | quote }}, path: /{{ $route }}}
      {{- with $caBundle }}
      caBundle: {{ . }}
      {{- end }}
    rules: {{ toJson $.Values.webhook.rules }}
    # With admitd down, the cluster must still be able to bring it back.
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ uniq $exempt | toJson }}}
    matchConditions:
      - name: not-a-lease
        expression: "!(request.resource.group == 'coordination.k8s.io' && request.resource.resource == 'leases')"
    failurePolicy: {{ $.Values.webhook.failurePolicy }}
    timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
    sideEffects: NoneOnDryRun
    {{- if eq $kind "Mutating" }}
    reinvocationPolicy: IfNeeded
    {{- end }}
{{- end }}
{{- end }}
