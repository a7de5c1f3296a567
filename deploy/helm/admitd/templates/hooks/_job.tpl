{{/* The annotations of what a hook's Job needs. It is removed afterwards, whatever became of the Job. */}}
{{- define "admitd.hookSupport" -}}
helm.sh/hook: {{ . }}
helm.sh/hook-weight: "-1"
helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded,hook-failed
{{- end }}

{{/* A hook's Job, up to its Pod's spec. One that fails stays for an hour, so that its log can be read. */}}
{{- define "admitd.hookJob" -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .root.Release.Name }}-{{ .name }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels: {{- include "admitd.labels" .root | nindent 4 }}
  annotations:
    helm.sh/hook: {{ .events }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  activeDeadlineSeconds: {{ add (include "admitd.hookSeconds" .root) 45 }}
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      {{- /* Not the Service's labels, and no mesh's sidecar, which would keep the Job from ending. */}}
      {{- $labels := dict "app.kubernetes.io/name" (print "admitd-" .name) "sidecar.istio.io/inject" "false" }}
      labels: {{ merge $labels (.root.Values.podLabels | default (dict)) | toJson }}
      annotations: {linkerd.io/inject: disabled}
    spec:
      restartPolicy: Never
      {{- include "admitd.podBasics" .root | nindent 6 }}
      {{- with (.root.Values.affinity).nodeAffinity }}
      affinity: {nodeAffinity: {{ toJson . }}}
      {{- end }}
{{- end }}
