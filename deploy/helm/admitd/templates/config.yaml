apiVersion: v1
kind: ConfigMap
metadata: {{- include "admitd.metadata" . | nindent 2 }}
data: {{- include "admitd.configuration" . | nindent 2 }}
