about: With its gate, PodTopologyLabels copies a node's zone and region to a Pod or a Binding.
flags: [--feature-gates=PodTopologyLabelsAdmission=true]
state:
  - apiVersion: v1
    kind: Node
    metadata:
      name: full
      labels:
        topology.k8s.io/zone: short-a
        topology.k8s.io/region: short
        topology.k8s.io/rack: r1
        topology.kubernetes.io/zone: long-a
        topology.kubernetes.io/region: long
        kubernetes.io/hostname: full
  - {apiVersion: v1, kind: Node, metadata: {name: bare}}
  - {apiVersion: v1, kind: Node, metadata: {name: blank, labels: {topology.k8s.io/zone: "", topology.kubernetes.io/zone: ""}}}
  - &waiting {apiVersion: v1, kind: Pod, metadata: {name: waiting, namespace: default}, spec: &spec {automountServiceAccountToken: false, containers: [{name: app, image: "nginx:1.27"}]}}
  - &placed {<<: *waiting, metadata: {name: placed, namespace: default}, spec: {<<: *spec, nodeName: full}}
requests:
  - {name: a pod created on a node, verb: create, object: &pod {<<: *placed, metadata: {name: web, namespace: default}}}
  - {name: a pod with a zone of its own, verb: create, object: {<<: *pod, metadata: {name: web, namespace: default, labels: &own {app: web, topology.k8s.io/zone: own, topology.kubernetes.io/zone: own}}}}
  - {name: a pod without a node, verb: create, object: {<<: *pod, spec: *spec}}
  - {name: a node without the labels, verb: create, object: {<<: *pod, spec: {<<: *spec, nodeName: bare}}}
  - {name: a node with an empty zone, verb: create, object: {<<: *pod, spec: {<<: *spec, nodeName: blank}}}
  - {name: a missing node, verb: create, object: {<<: *pod, spec: {<<: *spec, nodeName: gone}}}
  - {name: an update, verb: patch, target: *placed, object: {metadata: {labels: {app: web}}}}
  - {name: a binding, verb: create, target: *waiting, subresource: binding, object: &binding {apiVersion: v1, kind: Binding, metadata: {name: waiting, namespace: default}, target: {kind: Node, name: full}}}
  - {name: a binding with a zone of its own, verb: create, target: *waiting, subresource: binding, object: {<<: *binding, metadata: {name: waiting, namespace: default, labels: *own}}}
  - {name: a binding whose target has no kind, verb: create, target: *waiting, subresource: binding, object: {<<: *binding, target: {name: full}}}
  - {name: a binding to a missing node, verb: create, target: *waiting, subresource: binding, object: {<<: *binding, target: {kind: Node, name: gone}}}
  - {name: a binding posted to the bindings resource, verb: create, object: *binding}
