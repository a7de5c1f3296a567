about: NodeRestriction holds a PodCertificateRequest to a running pod of the node, and keeps such volumes out of mirror pods.
serverFlags: ["--feature-gates=PodCertificateRequest=true", --runtime-config=certificates.k8s.io/v1alpha1=true]
rewrite: {"1.35": {v1alpha1: v1beta1}, "1.37": {certificates.k8s.io/v1beta1: certificates.k8s.io/v1}}
flags: [--enable-admission-plugins=NodeRestriction, --disable-admission-plugins=ServiceAccount, --feature-gates=PodCertificateRequest=true]
state:
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: creator}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: [create]}]}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: nodes}, roleRef: {kind: ClusterRole, name: creator}, subjects: [{kind: Group, name: "system:nodes"}]}
  - {apiVersion: v1, kind: Node, metadata: {name: a}}
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: app, namespace: default}}
  - &pod {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: default}, spec: &spec {nodeName: a, serviceAccountName: app, containers: &containers [{name: app, image: "app:1"}]}}
  - {<<: *pod, metadata: {name: theirs, namespace: default}, spec: {<<: *spec, nodeName: b}}
  - {<<: *pod, metadata: {name: orphan, namespace: default}, spec: {<<: *spec, serviceAccountName: gone}}
  - {<<: *pod, metadata: {name: mirror, namespace: default, annotations: &mirror {kubernetes.io/config.mirror: abc}}}
requests:
  - name: another node's name
    verb: create
    user: {username: "system:node:b", group: "system:nodes"}
    object: &request
      apiVersion: certificates.k8s.io/v1alpha1
      kind: PodCertificateRequest
      metadata: {name: r, namespace: default}
      spec: &asked {signerName: example.com/web, nodeName: a, nodeUID: UID_OF(Node/a), podName: web, podUID: UID_OF(Pod/web), serviceAccountName: app, serviceAccountUID: UID_OF(ServiceAccount/app)}
  - {name: an unregistered node, verb: create, user: {username: "system:node:b", group: "system:nodes"}, object: {<<: *request, spec: {<<: *asked, nodeName: b}}}
  - {name: a stale node uid, verb: create, user: &kubelet {username: "system:node:a", group: "system:nodes"}, object: {<<: *request, spec: {<<: *asked, nodeUID: stale}}}
  - {name: a missing pod, verb: create, user: *kubelet, object: {<<: *request, spec: {<<: *asked, podName: gone}}}
  - {name: a stale pod uid, verb: create, user: *kubelet, object: {<<: *request, spec: {<<: *asked, podUID: stale}}}
  - {name: a pod on another node, verb: create, user: *kubelet, object: {<<: *request, spec: {<<: *asked, podName: theirs, podUID: UID_OF(Pod/theirs)}}}
  - {name: a mirror pod, verb: create, user: *kubelet, object: {<<: *request, spec: {<<: *asked, podName: mirror, podUID: UID_OF(Pod/mirror)}}}
  - {name: another service account, verb: create, user: *kubelet, object: {<<: *request, spec: {<<: *asked, serviceAccountName: default}}}
  - {name: a missing service account, verb: create, user: *kubelet, object: {<<: *request, spec: {<<: *asked, podName: orphan, podUID: UID_OF(Pod/orphan), serviceAccountName: gone}}}
  - {name: a stale service account uid, verb: create, user: *kubelet, object: {<<: *request, spec: {<<: *asked, serviceAccountUID: stale}}}
  - name: a mirror pod with a certificate volume
    verb: create
    user: *kubelet
    object:
      <<: *pod
      metadata: {name: p, namespace: default, annotations: *mirror, ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: UID_OF(Node/a), controller: true}]}
      spec: {nodeName: a, containers: *containers, volumes: [{name: v, projected: {sources: [{podCertificate: {signerName: example.com/web, keyType: ED25519, credentialBundlePath: b}}]}}]}
