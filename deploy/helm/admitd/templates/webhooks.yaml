{{- $exempt := concat (list .Release.Namespace "kube-system" "kube-node-lease") (.Values.webhook.exemptNamespaces | default (list)) }}
{{- range $phase, $rules := include "admitd.rules" . | fromJson }}
{{- $route := ternary "mutate" "validate" (eq $phase "Mutating") }}
{{- $annotations := include "admitd.webhookAnnotations" $ | fromJson }}
{{- if include "admitd.hasHooks" $ }}
  {{- /* A webhook without rules is called for nothing. The hook in activate.yaml adds them, and Helm leaves alone
  what it has never set. But where it has, as the first chart did, it would take them away: so repeat those. */}}
  {{- $live := lookup "admissionregistration.k8s.io/v1" (print $phase "WebhookConfiguration") "" (printf "%s.%s" $.Release.Name $.Release.Namespace) }}
  {{- $rules = list }}
  {{- if and $live.webhooks (not (dig "metadata" "annotations" "admitd/rules-set-by" "" $live)) }}
    {{- $rules = (first $live.webhooks).rules }}
  {{- else }}
    {{- $_ := set $annotations "admitd/rules-set-by" "hook" }}
  {{- end }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $phase }}WebhookConfiguration
metadata: {{- include "admitd.clusterMetadata" $ | nindent 2 }}
  annotations: {{ toJson $annotations }}
webhooks:
  - name: {{ $route }}.admitd.{{ $.Release.Namespace }}.svc
    admissionReviewVersions: [v1]
    clientConfig: {{- include "admitd.clientConfig" (dict "root" $ "path" (print "/" $route)) | nindent 6 }}
    {{- with $rules }}
    rules: {{ toJson . }}
    {{- end }}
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
    {{- if eq $phase "Mutating" }}
    reinvocationPolicy: IfNeeded
    {{- end }}
{{- end }}
