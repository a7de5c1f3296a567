{{/* As JSON, the rules of the phases Mutating and Validating. A phase with nothing to run is left out. */}}
{{- define "admitd.rules" -}}
{{- $phases := dict }}
{{- range $phase := ternary (list "Mutating" "Validating") (list) (not (empty .Values.webhook.enabled)) }}
  {{- $context := dict "root" $ "phase" $phase "plugins" (include "admitd.namedPlugins" $ | fromJsonArray) }}
  {{- $wanted := concat (include "admitd.pluginRules" $context | fromJsonArray) (include "admitd.stateRules" $context | fromJsonArray) }}
  {{- if include "admitd.hasUnknownWork" $context }}
    {{- $wanted = include "admitd.everything" $ | fromJsonArray }}
  {{- end }}
  {{- /* Given rules may be meant for what the table leaves out. */}}
  {{- $rules := $.Values.webhook.rules | default (include "admitd.confine" $wanted | fromJsonArray) }}
  {{- if and $rules (or $wanted $context.plugins) }}
    {{- $_ := set $phases $phase $rules }}
  {{- end }}
{{- end }}
{{- toJson $phases }}
{{- end }}

{{/* As JSON, the plugins that `plugins` or `extraArgs` switches on. */}}
{{- define "admitd.namedPlugins" -}}
{{- $names := splitList "," (join "," .Values.plugins) }}
{{- range regexFindAll "--(enable|only)-admission-plugins[= ]\\S+" (join " " .Values.extraArgs) -1 }}
  {{- $names = concat $names (rest (regexSplit "[= ,]" . -1)) }}
{{- end }}
{{- $names | compact | uniq | toJson }}
{{- end }}

{{/* Not empty if admitd has plugins or policies that the chart cannot see into. */}}
{{- define "admitd.hasUnknownWork" -}}
{{- $table := .root.Files.Get "rules.yaml" | fromYaml }}
{{- range .plugins }}{{ if not (hasKey $table .) }}yes{{ end }}{{ end }}
{{- if regexMatch "(^| )--(state|store)[= ]" (join " " .root.Values.extraArgs) }}yes{{ end }}
{{- if (.root.Values.store).url }}yes{{ end }}
{{- if contains "staticManifestsDir" (toJson .root.Values.pluginConfiguration) }}yes{{ end }}
{{- range .root.Values.state }}{{ if hasKey . "items" }}yes{{ end }}{{ end }}
{{- end }}

{{- define "admitd.pluginRules" -}}
{{- $table := .root.Files.Get "rules.yaml" | fromYaml }}
{{- $rules := list }}
{{- range $plugin := .plugins }}
  {{- range dig $plugin $.phase (list) $table }}
    {{- $words := splitList " " . }}
    {{- $rule := dict "operations" (first $words | splitList ",") "resources" (last $words | splitList ",") "apiVersions" (list "*") }}
    {{- $rule = set $rule "apiGroups" (initial (rest $words) | default (list "")) }}
    {{- $rules = append $rules (ternary (merge (dict "scope" "Namespaced") $rule) $rule (hasPrefix "*" (last $words))) }}
  {{- end }}
{{- end }}
{{- toJson $rules }}
{{- end }}

{{/* What the policies in `state` match, and its webhooks if their plugin is on. */}}
{{- define "admitd.stateRules" -}}
{{- $rules := list }}
{{- $policies := list }}
{{- range .root.Values.state }}
  {{- if eq .kind (print $.phase "AdmissionPolicy") }}
    {{- $policies = append $policies (.metadata).name }}
    {{- $rules = concat $rules (((.spec).matchConstraints).resourceRules | default (list)) }}
  {{- else if and (eq .kind (print $.phase "WebhookConfiguration")) (has (print $.phase "AdmissionWebhook") $.plugins) }}
    {{- range .webhooks }}{{ $rules = concat $rules (.rules | default (list)) }}{{ end }}
  {{- end }}
{{- end }}
{{- /* A binding may name a policy of the cluster, which can come to match anything that the binding does. */}}
{{- range .root.Values.state }}
  {{- if and (eq .kind (print $.phase "AdmissionPolicyBinding")) (not (has (.spec).policyName $policies)) }}
    {{- $rules = concat $rules (((.spec).matchResources).resourceRules | default (include "admitd.everything" $ | fromJsonArray)) }}
  {{- end }}
{{- end }}
{{- toJson $rules }}
{{- end }}

{{- define "admitd.everything" -}}
[{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*/*"]}]
{{- end }}

{{/* Cuts rules down to namespaced resources, and to creates and updates of Namespaces. */}}
{{- define "admitd.confine" -}}
{{- $rules := list }}
{{- $onNamespaces := list }}
{{- range $rule := . }}
  {{- $scope := .scope | default "*" }}
  {{- $resources := .resources | default (list) }}
  {{- $others := without $resources "namespaces" }}
  {{- if and $others (ne $scope "Cluster") }}
    {{- $rules = append $rules (merge (dict "resources" $others "scope" "Namespaced") (pick . "apiGroups" "apiVersions" "operations")) }}
  {{- end }}
  {{- $inCoreGroup := or (has "" .apiGroups) (has "*" .apiGroups) }}
  {{- $named := or (ne (len $others) (len $resources)) (has "namespaces/*" $resources) (has "*" $resources) (has "*/*" $resources) }}
  {{- range list "CREATE" "UPDATE" }}
    {{- if and $inCoreGroup $named (ne $scope "Namespaced") (or (has . $rule.operations) (has "*" $rule.operations)) }}
      {{- $onNamespaces = append $onNamespaces . | uniq | sortAlpha }}
    {{- end }}
  {{- end }}
{{- end }}
{{- with $onNamespaces }}
  {{- $rules = append $rules (dict "apiGroups" (list "") "apiVersions" (list "v1") "operations" . "resources" (list "namespaces")) }}
{{- end }}
{{- uniq $rules | toJson }}
{{- end }}
