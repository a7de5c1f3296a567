image:
  # No image is published: build deploy/Dockerfile, and push it to a registry of your own.
  repository: admitd
  # The chart's appVersion if empty.
  tag: ""
  pullSecrets: []

# Plugins to switch on, such as AlwaysPullImages. The webhook runs just these, and gRPC runs them with the defaults.
plugins: []
# The `plugins` of an AdmissionConfiguration, each with an inline `configuration`.
pluginConfiguration: []
# Policies, bindings and other objects to lay over the cluster's. A change needs no restart.
state: []
# Further flags of `admitd serve`, and variables such as OTEL_EXPORTER_OTLP_ENDPOINT.
extraArgs: []
env: {}
# Further permissions, such as list and watch on a policy's paramKind.
extraRules: []

webhook:
  enabled: true
  failurePolicy: Fail
  timeoutSeconds: 10
  # Never sent to admitd, besides its own namespace, kube-system, kube-node-lease and all leases.
  # Add the namespaces of whatever admitd's Pods need in order to start, such as the network plugin.
  exemptNamespaces: []
  # Other cluster-scoped resources are left out, so that Nodes can join while admitd is down.
  rules:
    - {apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"], scope: Namespaced}
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [namespaces]}
  # For both configurations, such as cert-manager.io/inject-ca-from.
  annotations: {}

grpc:
  # Clients need a certificate from the Secret's authority. The chart makes one, in the Secret RELEASE-client.
  enabled: false
  # For gateways that have no API server behind them to charge quota.
  chargeQuota: false

tls:
  # A Secret with tls.crt, tls.key and, for gRPC, ca.crt. If empty, the chart makes one, which upgrades keep.
  existingSecret: ""
  # That Secret's authority as PEM, unless an annotation has it injected.
  caBundle: ""

# The least number of replicas, if the autoscaler is on.
replicas: 2
autoscaling:
  enabled: true
  maxReplicas: 10
  cpuUtilization: 70

resources:
  requests: {cpu: 100m, memory: 64Mi}
  limits: {memory: 768Mi}
priorityClassName: ""
nodeSelector: {}
tolerations: []
