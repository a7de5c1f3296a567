{{- if not (or .Values.webhook.enabled .Values.grpc.enabled) }}
  {{- fail "set webhook.enabled, grpc.enabled or both" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "admitd.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {{- include "admitd.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "admitd.labels" . | nindent 8 }}
      annotations:
        # Plugins read their configuration only at the start.
        checksum/plugins: {{ toJson .Values.pluginConfiguration | sha256sum | quote }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      priorityClassName: {{ .Values.priorityClassName | quote }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "admitd.selector" . | nindent 14 }}
      # The delay, and then the longest call.
      terminationGracePeriodSeconds: 70
      securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: admitd
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toString) | quote }}
          args:
            - serve
            - --in-cluster
            - --state=/etc/admitd/config/state.yaml
            - --admission-control-config-file=/etc/admitd/config/admission.yaml
            - --metrics-listen=:9090
            - --log-format=json
            - --shutdown-delay-duration=5s
            {{- if .Values.grpc.enabled }}
            - --listen=:50051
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
            - --only-admission-plugins={{ append .Values.plugins "ValidatingAdmissionPolicy" | uniq | join "," }}
            {{- end }}
            {{- if .Values.webhook.enabled }}
            - --webhook-listen=:8443
            - --webhook-tls-cert-file=/etc/admitd/tls/tls.crt
            - --webhook-tls-private-key-file=/etc/admitd/tls/tls.key
            {{- end }}
            {{- with .Values.extraArgs }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- with .Values.env }}
          env:
            {{- range $name, $value := . }}
            - {name: {{ quote $name }}, value: {{ quote $value }}}
            {{- end }}
          {{- end }}
          ports:
            - {name: webhook, containerPort: 8443}
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9090}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 2}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 5}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: config, mountPath: /etc/admitd/config, readOnly: true}
            - {name: tls, mountPath: /etc/admitd/tls, readOnly: true}
      volumes:
        - {name: config, configMap: {name: {{ .Release.Name | quote }}}}
        - {name: tls, secret: {secretName: {{ .Values.tls.existingSecret | default .Release.Name | quote }}}}
