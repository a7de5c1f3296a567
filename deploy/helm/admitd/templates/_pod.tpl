{{/* What the Deployment's Pods and the hooks' Pods share. */}}

{{- define "admitd.podBasics" -}}
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
priorityClassName: {{ .Values.priorityClassName | quote }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  fsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
  {{- if and (lt (int (include "admitd.webhookPort" .)) 1024) (not .Values.hostNetwork) }}
  sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: {{ include "admitd.webhookPort" . | quote }}}]
  {{- end }}
{{- end }}

{{- define "admitd.containerBasics" -}}
name: admitd
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
{{- with .Values.image.pullPolicy }}
imagePullPolicy: {{ . }}
{{- end }}
resources: {{ toJson .Values.resources }}
securityContext:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
  readOnlyRootFilesystem: true
{{- end }}

{{/* The flags of `admitd serve`, but for --in-cluster. */}}
{{- define "admitd.flags" -}}
- --state=/etc/admitd/config/state.yaml
- --admission-control-config-file=/etc/admitd/config/admission.yaml
- --metrics-listen=:{{ include "admitd.metricsPort" . }}
- --log-format=json
- --shutdown-delay-duration=5s
{{- if .Values.grpc.enabled }}
- --listen=:{{ include "admitd.grpcPort" . }}
- --tls-cert-file=/etc/admitd/tls/tls.crt
- --tls-private-key-file=/etc/admitd/tls/tls.key
- --client-ca-file=/etc/admitd/tls/ca.crt
{{- with .Values.plugins }}
- --enable-admission-plugins={{ join "," . }}
{{- end }}
{{- if .Values.grpc.chargeQuota }}
- --charge-quota
{{- end }}
{{- else }}
{{- if .Values.hostNetwork }}
{{- /* The default listener would be open to every process of the node. */}}
- --listen=unix:/run/admitd/admitd.sock
{{- end }}
- --only-admission-plugins={{ append (.Values.plugins | default (list)) "ValidatingAdmissionPolicy" | uniq | join "," }}
{{- end }}
{{- if .Values.webhook.enabled }}
- --webhook-listen=:{{ include "admitd.webhookPort" . }}
- --webhook-tls-cert-file=/etc/admitd/tls/tls.crt
- --webhook-tls-private-key-file=/etc/admitd/tls/tls.key
{{- end }}
{{- with .Values.store }}
{{- with .url }}
- {{ print "--store=" . | quote }}
{{- end }}
{{- if .caSecret }}
- --etcd-cafile=/etc/admitd/etcd-ca/ca.crt
{{- end }}
{{- if .clientSecret }}
- --etcd-certfile=/etc/admitd/etcd-client/tls.crt
- --etcd-keyfile=/etc/admitd/etcd-client/tls.key
{{- end }}
{{- with .user }}
- {{ print "--etcd-user=" . | quote }}
{{- end }}
{{- if .passwordSecret }}
- --etcd-password-file=/etc/admitd/etcd-password/password
{{- end }}
{{- end }}
{{- if (.Values.admin).enabled }}
- --admin-listen=:{{ include "admitd.adminPort" . }}
{{- if .Values.admin.clientCaSecret }}
- --admin-client-ca-file=/etc/admitd/admin-ca/ca.crt
{{- end }}
{{- end }}
{{- if .Values.shadowState }}
- --shadow-state=/etc/admitd/config/shadow.yaml
{{- end }}
{{- range $flag, $value := dict "kubernetes-version" .Values.kubernetesVersion "validate" .Values.validate "max-connection-age" .Values.maxConnectionAge }}
{{- with $value }}
- {{ printf "--%s=%s" $flag . | quote }}
{{- end }}
{{- end }}
{{- range $gate, $isOn := .Values.featureGates }}
- {{ printf "--feature-gates=%s=%t" $gate $isOn | quote }}
{{- end }}
{{- if .Values.decisionLog }}
- --decision-log=-
{{- end }}
{{- if .Values.showSecretMessages }}
- --show-secret-messages
{{- end }}
{{- with .Values.extraArgs }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* As JSON, the Secrets that values name, by their folder in /etc/admitd. */}}
{{- define "admitd.secrets" -}}
{{- $store := .Values.store | default (dict) }}
{{- dict "etcd-ca" $store.caSecret "etcd-client" $store.clientSecret "etcd-password" $store.passwordSecret "admin-ca" (.Values.admin).clientCaSecret | toJson }}
{{- end }}

{{- define "admitd.envAndMounts" -}}
volumeMounts:
  - {name: config, mountPath: /etc/admitd/config, readOnly: true}
  - {name: tls, mountPath: /etc/admitd/tls, readOnly: true}
  {{- range $folder, $secret := include "admitd.secrets" . | fromJson }}
  {{- if $secret }}
  - {name: {{ $folder }}, mountPath: /etc/admitd/{{ $folder }}, readOnly: true}
  {{- end }}
  {{- end }}
  {{- if .Values.hostNetwork }}
  - {name: run, mountPath: /run/admitd}
  {{- end }}
  {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 2 }}{{ end }}
{{- with .Values.env }}
env:
  {{- range $name, $value := . }}
  {{- if kindIs "map" $value }}
  - {{ merge (dict "name" $name) $value | toJson }}
  {{- else }}
  - {name: {{ quote $name }}, value: {{ quote $value }}}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* All volumes but `config` and `tls`. */}}
{{- define "admitd.moreVolumes" -}}
{{- range $folder, $secret := include "admitd.secrets" . | fromJson }}
{{- if $secret }}
- {name: {{ $folder }}, secret: {secretName: {{ quote $secret }}}}
{{- end }}
{{- end }}
{{- if .Values.hostNetwork }}
- {name: run, emptyDir: {}}
{{- end }}
{{- with .Values.extraVolumes }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "admitd.configuration" -}}
admission.yaml: |
  apiVersion: apiserver.config.k8s.io/v1
  kind: AdmissionConfiguration
  plugins: {{- toYaml .Values.pluginConfiguration | nindent 4 }}
{{- range $file, $objects := dict "state.yaml" .Values.state "shadow.yaml" .Values.shadowState }}
{{ $file }}: |
  # Kubernetes version: {{ $.Capabilities.KubeVersion.Major }}.{{ regexFind "[0-9]+" $.Capabilities.KubeVersion.Minor }}
  apiVersion: v1
  kind: List
  items: {{- $objects | default (list) | toYaml | nindent 4 }}
{{- end }}
{{- end }}
