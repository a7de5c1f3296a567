{{- /* Before anything is changed: do the new image, flags, plugin configuration and state load? */}}
{{- if include "admitd.hasHooks" . }}
{{- $events := "pre-install,pre-upgrade" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-check
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "admitd.labels" . | nindent 4 }}
  annotations: {{- include "admitd.hookSupport" $events | nindent 4 }}
data: {{- include "admitd.configuration" . | nindent 2 }}
---
{{ include "admitd.hookJob" (dict "root" . "name" "check" "events" $events) }}
      automountServiceAccountToken: false
      containers:
        - {{ include "admitd.containerBasics" . | indent 10 | trim }}
          args:
            - serve
            - --dry-run
            {{- include "admitd.flags" . | nindent 12 }}
          {{- include "admitd.envAndMounts" . | nindent 10 }}
      volumes:
        - {name: config, configMap: {name: {{ .Release.Name }}-check}}
        - {name: tls, secret: {secretName: {{ .Values.tls.existingSecret | default .Release.Name | quote }}, optional: true}}
        {{- with include "admitd.moreVolumes" . | trim }}{{ nindent 8 . }}{{ end }}
{{- end }}
