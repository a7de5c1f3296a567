apiVersion: v1
kind: ConfigMap
metadata: {{- include "admitd.metadata" . | nindent 2 }}
data:
  admission.yaml: |
    apiVersion: apiserver.config.k8s.io/v1
    kind: AdmissionConfiguration
    plugins: {{- toYaml .Values.pluginConfiguration | nindent 6 }}
  state.yaml: |
    apiVersion: v1
    kind: List
    items: {{- toYaml .Values.state | nindent 6 }}
