image:
  # No image is published: make one with tools/package or deploy/Dockerfile, and push it to a registry of your own.
  repository: admitd
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: ""
  pullSecrets: []

# Plugins to switch on, such as AlwaysPullImages. The webhook runs just these, and gRPC runs them with the defaults.
plugins: []
# The `plugins` of an AdmissionConfiguration, each with an inline `configuration`.
pluginConfiguration: []
# Policies, bindings and other objects to lay over the cluster's. A change needs no restart.
state: []
# Candidates to lay over `state`. They change no answer, and what they would change is logged and counted.
# Through the webhook they see only the requests that its rules match.
shadowState: []

# Each is the flag of that name of `admitd serve`, and has that flag's default if it is empty.
kubernetesVersion: ""
featureGates: {}
validate: ""
maxConnectionAge: ""
showSecretMessages: false
# To standard output.
decisionLog: false
# Further flags.
extraArgs: []
# Variables, as `NAME: value` or as `NAME: {valueFrom: {secretKeyRef: ...}}`.
env: {}
# For files that a plugin's configuration or a flag names.
extraVolumes: []
extraVolumeMounts: []
# Further permissions, such as list and watch on a policy's paramKind.
extraRules: []

webhook:
  enabled: true
  # The Pods' port. The control plane of a private GKE cluster reaches only 443 and 10250.
  port: 8443
  failurePolicy: Fail
  timeoutSeconds: 10
  # Never sent to admitd, besides its own namespace, kube-system, kube-node-lease and all leases.
  # Add the namespaces of whatever admitd's Pods need in order to start, such as the network plugin.
  exemptNamespaces: []
  # If empty, what `plugins` and the policies in `state` can act on, among namespaced resources and Namespaces.
  # Other cluster-scoped resources are left out, so that Nodes can join while admitd is down.
  rules: []
  # For both configurations, such as cert-manager.io/inject-ca-from.
  annotations: {}

grpc:
  # Clients need a certificate from the Secret's authority. The chart makes one, in the Secret RELEASE-client.
  enabled: false
  # The Pods' port, and that of the Service RELEASE-headless.
  port: 50051
  # For gateways that have no API server behind them to charge quota.
  chargeQuota: false

# State that gateways push, and the ledger of grpc.chargeQuota, in an etcd of your own.
store:
  # etcd://HOST:PORT/PREFIX. It needs `webhook.enabled: false` or `webhook.rules`, since the chart cannot see its policies.
  url: ""
  # Secrets with ca.crt, which switches TLS on; with tls.crt and tls.key; and with the password of `user`, as `password`.
  caSecret: ""
  clientSecret: ""
  user: ""
  passwordSecret: ""

# StateService, on the Service's port 50052. It needs grpc.enabled.
admin:
  enabled: false
  port: 50052
  # A Secret with the ca.crt of those who may change the state. If empty, every gRPC client may.
  clientCaSecret: ""

metrics:
  port: 9090
  # For the Prometheus Operator.
  serviceMonitor:
    enabled: false
    labels: {}
    interval: ""

hooks:
  # Two Jobs. One fails an install or upgrade whose state does not load. The other activates the webhooks once
  # admitd answers. Without them nothing is checked, and the webhooks are active at once, ready or not.
  enabled: true
  # Keep it a minute below Helm's --timeout.
  timeoutSeconds: 240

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
affinity: {}
podAnnotations: {}
podLabels: {}
# For a control plane that cannot reach Pods' addresses, as on EKS with another network plugin. The ports must be free on the nodes.
hostNetwork: false
