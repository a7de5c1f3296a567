about: PodNodeSelector with malformed annotations and configuration, and without a namespace.
flags: [--enable-admission-plugins=PodNodeSelector, "--disable-admission-plugins=NamespaceLifecycle,ServiceAccount"]
admissionConfig:
  apiVersion: apiserver.config.k8s.io/v1
  kind: AdmissionConfiguration
  plugins:
    - name: PodNodeSelector
      configuration:
        comment: unknown fields are ignored
        podNodeSelectorPluginConfig: {clusterDefaultNodeSelector: "", typo: zone, open: "", blank: "zone="}
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: typo}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: open}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: blank}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-bad-key, annotations: {scheduler.alpha.kubernetes.io/node-selector: 'a b=c'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-key-with-an-empty-prefix, annotations: {scheduler.alpha.kubernetes.io/node-selector: '/a=c'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-bad-value, annotations: {scheduler.alpha.kubernetes.io/node-selector: 'a=b c'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: an-empty-value, annotations: {scheduler.alpha.kubernetes.io/node-selector: 'a='}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: an-empty-key, annotations: {scheduler.alpha.kubernetes.io/node-selector: '=a'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-trailing-comma, annotations: {scheduler.alpha.kubernetes.io/node-selector: 'a=b,'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: only-a-space, annotations: {scheduler.alpha.kubernetes.io/node-selector: ' '}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: an-inequality, annotations: {scheduler.alpha.kubernetes.io/node-selector: 'a!=b'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-long-value, annotations: {scheduler.alpha.kubernetes.io/node-selector: 'a=xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'}}}
requests:
  - {name: an empty cluster default, verb: create, object: &pod {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: default}, spec: &spec {automountServiceAccountToken: false, containers: [&app {name: app, image: "nginx:1.27"}]}}}
  - {name: a missing namespace, verb: create, object: {<<: *pod, metadata: {name: web, namespace: gone}}}
  - {name: a malformed whitelist, verb: create, object: {<<: *pod, metadata: {name: web, namespace: typo}}}
  - {name: an empty whitelist allows all, verb: create, object: {<<: *pod, metadata: {name: web, namespace: open}, spec: {<<: *spec, nodeSelector: {zone: a}}}}
  - {name: an empty value is whitelisted only under its key, verb: create, object: {<<: *pod, metadata: {name: web, namespace: blank}, spec: {<<: *spec, nodeSelector: {rack: ""}}}}
  - {name: an annotation with a bad key, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-bad-key}}}
  - {name: an annotation with a key with an empty prefix, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-key-with-an-empty-prefix}}}
  - {name: an annotation with a bad value, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-bad-value}}}
  - {name: an annotation with an empty value, verb: create, object: {<<: *pod, metadata: {name: web, namespace: an-empty-value}}}
  - {name: an annotation with an empty key, verb: create, object: {<<: *pod, metadata: {name: web, namespace: an-empty-key}}}
  - {name: an annotation with a trailing comma, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-trailing-comma}}}
  - {name: an annotation with only a space, verb: create, object: {<<: *pod, metadata: {name: web, namespace: only-a-space}}}
  - {name: an annotation with an inequality, verb: create, object: {<<: *pod, metadata: {name: web, namespace: an-inequality}}}
  - {name: an annotation with a long value, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-long-value}}}
