apiVersion: v1
kind: Service
metadata: {{- include "admitd.metadata" . | nindent 2 }}
spec:
  selector: {{- include "admitd.selector" . | nindent 4 }}
  ports:
    {{- if .Values.webhook.enabled }}
    - {name: webhook, port: 443, targetPort: webhook}
    {{- end }}
    {{- if .Values.grpc.enabled }}
    - {name: grpc, port: 50051, targetPort: grpc}
    {{- end }}
    - {name: metrics, port: 9090, targetPort: metrics}
