about: ClusterTrustBundleAttest asks for attest on a bundle's signer, unless only the garbage collector's fields change.
serverFlags: [--feature-gates=ClusterTrustBundle=true, --runtime-config=certificates.k8s.io/v1beta1=true]
rewrite: {"1.37": {certificates.k8s.io/v1beta1: certificates.k8s.io/v1}}
flags: [--feature-gates=ClusterTrustBundle=true]
state:
  - &role {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: writer}, rules: [{apiGroups: [certificates.k8s.io], resources: [clustertrustbundles], verbs: ["*"]}]}
  - {<<: *role, metadata: {name: one}, rules: [&rule {apiGroups: [certificates.k8s.io], resources: [signers], resourceNames: [example.com/web], verbs: [attest]}]}
  - {<<: *role, metadata: {name: domain}, rules: [{<<: *rule, resourceNames: [example.com/*]}]}
  - {<<: *role, metadata: {name: signer}, rules: [{<<: *rule, verbs: [sign, approve]}]}
  - &binding {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: writer}, roleRef: {kind: ClusterRole, name: writer}, subjects: [{kind: Group, name: "system:authenticated"}]}
  - {<<: *binding, metadata: {name: one}, roleRef: {kind: ClusterRole, name: one}, subjects: [{kind: User, name: ann}]}
  - {<<: *binding, metadata: {name: domain}, roleRef: {kind: ClusterRole, name: domain}, subjects: [{kind: User, name: bob}]}
  - {<<: *binding, metadata: {name: signer}, roleRef: {kind: ClusterRole, name: signer}, subjects: [{kind: User, name: cat}]}
  - &bundle
    apiVersion: certificates.k8s.io/v1beta1
    kind: ClusterTrustBundle
    metadata: {name: "example.com:web:old"}
    spec: &spec
      signerName: example.com/web
      trustBundle: &pem |
        -----BEGIN CERTIFICATE-----
        MIIBMjCB5aADAgECAhQ4M0tVLk2BuNlUH+wSRcW9bv+PRjAFBgMrZXAwDzENMAsG
        A1UEAwwEcm9vdDAeFw0yNjEyMjUwNjU4MjFaFw0zNjEyMjIwNjU4MjFaMA8xDTAL
        BgNVBAMMBHJvb3QwKjAFBgMrZXADIQCgov4mz3YUn9Kb+d+afcwV6NlORsZ54vUT
        Ou7GF7QX/6NTMFEwHQYDVR0OBBYEFLL268iUL4pH4UjAKXyxsGMMm3ZgMB8GA1Ud
        IwQYMBaAFLL268iUL4pH4UjAKXyxsGMMm3ZgMA8GA1UdEwEB/wQFMAMBAf8wBQYD
        K2VwA0EAjEHU4RoEcg9fg4lyk8LEVrCHqCyvwDFVHLLSs+txXb6OH09WTUZfPS3h
        6u4dXrnWY02PlyB+oZ6NDicWhi2ACQ==
        -----END CERTIFICATE-----
requests:
  - {name: attest on the signer, verb: create, user: &ann {username: ann}, object: &web {<<: *bundle, metadata: {name: "example.com:web:new"}}}
  - {name: attest on another signer, verb: create, user: *ann, object: &mail {<<: *bundle, metadata: {name: "example.com:mail:new"}, spec: {<<: *spec, signerName: example.com/mail}}}
  - {name: attest on the domain, verb: create, user: {username: bob}, object: *mail}
  - {name: sign and approve are not attest, verb: create, user: &cat {username: cat}, object: *web}
  - {name: a bundle without a signer, verb: create, user: *cat, object: {<<: *bundle, metadata: {name: plain}, spec: {trustBundle: *pem}}}
  - {name: labels with attest, verb: patch, user: *ann, target: *bundle, object: &label {metadata: {labels: {a: b}}}}
  - {name: labels without attest, verb: patch, user: *cat, target: *bundle, object: *label}
  - {name: finalizers and owners without attest, verb: patch, user: *cat, target: *bundle, object: {metadata: {finalizers: [example.com/keep], ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: a}]}}}
  - {name: an update that changes nothing, verb: patch, user: *cat, target: *bundle, object: {}}
  - {name: a delete, verb: delete, user: *cat, target: *bundle}
