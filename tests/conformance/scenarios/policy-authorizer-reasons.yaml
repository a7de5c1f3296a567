about: RBAC's reasons, for each kind of binding and subject and for the bootstrap policy; each warning shows one.
state:
  - &role {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: writer}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [create]}]}
  - {<<: *role, metadata: {name: reader}, rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}, {nonResourceURLs: ["/logs*"], verbs: ["*"]}]}
  - &binding {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: writer}, roleRef: {kind: ClusterRole, name: writer}, subjects: [{kind: Group, name: "system:authenticated"}]}
  - {<<: *binding, metadata: {name: wide}, roleRef: &reader {kind: ClusterRole, name: reader}, subjects: [{kind: Group, name: ops}, {kind: User, name: ann}, {kind: ServiceAccount, name: far, namespace: kube-public}]}
  - {<<: *binding, kind: RoleBinding, metadata: {name: local, namespace: default}, roleRef: *reader, subjects: [{kind: User, name: ann}, {kind: ServiceAccount, name: near}]}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: reasons}
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}
      validations:
        - {expression: "{'': true}[authorizer.group('').resource('secrets').namespace('default').check('get').reason()]"}
        - {expression: "{'': true}[authorizer.path('/logs/a').check('put').reason()]"}
        - {expression: "{'': true}[authorizer.group('authorization.k8s.io').resource('selfsubjectaccessreviews').check('create').reason()]"}
        - {expression: "{'': true}[authorizer.path('/openapi/v3').check('get').reason()]"}
        - {expression: "{'': true}[authorizer.group('').resource('configmaps').namespace('kube-public').name('cluster-info').check('update').reason()]"}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: reasons}, spec: {policyName: reasons, validationActions: [Warn]}}
requests:
  - {name: a cluster binding comes before a namespace's, verb: create, user: {username: ann}, object: &map {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default}}}
  - {name: the first subject that fits is named, verb: create, user: {username: ann, group: ops}, object: *map}
  - {name: a service account with a namespace, verb: create, user: {username: "system:serviceaccount:kube-public:far"}, object: *map}
  - {name: a namespace's binding gives no path, verb: create, user: {username: "system:serviceaccount:default:near"}, object: *map}
  - {name: a bootstrap Role, verb: create, user: {username: "system:serviceaccount:kube-system:bootstrap-signer"}, object: *map}
