about: "From 1.37 a node asks only for the signers that a Pod mounts, or that it is allowed."
since: "1.37"
flags: [--enable-admission-plugins=NodeRestriction]
state:
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: creator}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: [create]}, {apiGroups: [certificates.k8s.io], resources: ["example.com:granted"], resourceNames: [default], verbs: [request-serviceaccounts-podcertificate-signer]}]}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: nodes, namespace: default}, roleRef: {kind: ClusterRole, name: creator}, subjects: [{kind: Group, name: "system:nodes"}]}
  - {apiVersion: v1, kind: Node, metadata: {name: a}}
  - {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: default}, spec: {nodeName: a, serviceAccountName: default, containers: [{name: app, image: "app:1"}], volumes: [{name: v, projected: {sources: [{podCertificate: {signerName: example.com/mounted, keyType: ED25519, credentialBundlePath: b}}]}}]}}
requests:
  - &create
    name: a signer that the Pod mounts
    verb: create
    user: {username: "system:node:a", group: "system:nodes"}
    object: &request
      apiVersion: certificates.k8s.io/v1
      kind: PodCertificateRequest
      metadata: {name: r, namespace: default}
      spec: &asked
        {signerName: example.com/mounted, nodeName: a, nodeUID: UID_OF(Node/a), podName: web, podUID: UID_OF(Pod/web), serviceAccountName: default, serviceAccountUID: UID_OF(ServiceAccount/default),
         stubPKCS10Request: MH8wMwIBADAAMCowBQYDK2VwAyEAD/WcDfj78fbV2bTQBF1ErDNb5UwlcxxMoPuXkSYbNnqgADAFBgMrZXADQQDIJEGgfLxXow220keglzZvTIKYl/0stwoDsk56hhIg5HlOK0WC9I06air39xM83iqlGD39AhgNFSPlRNxFpqYE}
  - {<<: *create, name: a signer that the node is allowed, object: {<<: *request, spec: {<<: *asked, signerName: example.com/granted}}}
  - {<<: *create, name: another signer, object: {<<: *request, spec: {<<: *asked, signerName: example.com/other}}}
