# A proxy to this cluster's API server: Envoy, with admitd beside it on a unix socket.
apiVersion: v1
kind: ServiceAccount
metadata: {name: api-proxy}
---
# admitd reads the stored object of each update, patch and delete that it judges, whatever its kind.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: admitd-api-proxy}
rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: admitd-api-proxy}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admitd-api-proxy}
subjects: [{kind: ServiceAccount, name: api-proxy}]
---
apiVersion: v1
kind: Service
metadata: {name: api-proxy}
spec:
  selector: {app.kubernetes.io/name: api-proxy}
  ports: [{name: https, port: 443, targetPort: https}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api-proxy}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: api-proxy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: api-proxy}
    spec:
      serviceAccountName: api-proxy
      # One user for both containers, so that both may use the socket.
      securityContext: {runAsNonRoot: true, runAsUser: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      initContainers:
        # A sidecar: it is ready before Envoy starts, and stops after it.
        - name: admitd
          image: admitd:0.2.0
          restartPolicy: Always
          args:
            - serve
            - --in-cluster
            - --ext-proc=kubernetes
            - --listen=unix:/run/admitd/admitd.sock
            - --metrics-listen=:9090
            - --state=/etc/admitd/state
            - --log-format=json
          ports: [{name: metrics, containerPort: 9090}]
          startupProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 1, failureThreshold: 300}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}}
          resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 768Mi}}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: socket, mountPath: /run/admitd}
            - {name: state, mountPath: /etc/admitd/state, readOnly: true}
      containers:
        - name: envoy
          image: envoyproxy/envoy:distroless-v1.40.2
          args: [--config-path, /etc/envoy/config/envoy.yaml, --disable-hot-restart]
          ports: [{name: https, containerPort: 8443}]
          readinessProbe: {tcpSocket: {port: https}}
          resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 512Mi}}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: socket, mountPath: /run/admitd}
            - {name: config, mountPath: /etc/envoy/config, readOnly: true}
            - {name: tls, mountPath: /etc/envoy/tls, readOnly: true}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: state, configMap: {name: api-proxy-state}}
        - {name: config, configMap: {name: api-proxy}}
        - {name: tls, secret: {secretName: api-proxy}}
