about: OwnerReferencesPermissionEnforcement maps kinds as discovery does, honours bootstrap roles, and passes on RBAC's reasons.
flags: [--enable-admission-plugins=OwnerReferencesPermissionEnforcement]
state:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: gadgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Gadget, plural: gadgets}
      versions: [{name: v1, served: true, storage: true, schema: &schema {openAPIV3Schema: {type: object}}}, {name: v2, served: false, storage: false, schema: *schema}]
  - &role {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: writer, namespace: default}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [create, patch]}]}
  - {<<: *role, metadata: {name: finalizer, namespace: default}, rules: [{apiGroups: [apps, example.com], resources: [deployments/finalizers, gadgets/finalizers, statefulsets/*], verbs: [update]}]}
  - {<<: *role, metadata: {name: anything, namespace: default}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]}
  - &binding {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: writer, namespace: default}, roleRef: {kind: Role, name: writer}, subjects: [{kind: Group, name: "system:authenticated"}]}
  - {<<: *binding, metadata: {name: finalizer, namespace: default}, roleRef: {kind: Role, name: finalizer}, subjects: [{kind: User, name: ann}, {kind: ServiceAccount, name: robot}]}
  - {<<: *binding, metadata: {name: anything, namespace: default}, roleRef: {kind: Role, name: anything}, subjects: [{kind: User, name: eve}]}
  - {<<: *binding, metadata: {name: dangling, namespace: default}, roleRef: {kind: Role, name: gone}, subjects: [{kind: User, name: bob}, {kind: User, name: cat}]}
  - {<<: *binding, metadata: {name: dangling-too, namespace: default}, roleRef: {kind: Role, name: gone}, subjects: [{kind: User, name: bob}]}
  - {<<: *binding, kind: ClusterRoleBinding, metadata: {name: dangling}, roleRef: {kind: ClusterRole, name: lost}, subjects: [{kind: User, name: cat}]}
  - {<<: *binding, metadata: {name: boss, namespace: default}, roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: dan}]}
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: free, namespace: default}}
requests:
  - {name: a custom owner, verb: create, user: &ann {username: ann}, object: &gadget {<<: *map, metadata: &new {name: c, namespace: default, ownerReferences: [&owner {apiVersion: example.com/v1, kind: Gadget, name: o, uid: o, blockOwnerDeletion: true}]}}}
  - {name: a custom owner at an unserved version, verb: create, user: *ann, object: {<<: *map, metadata: {<<: *new, ownerReferences: [{<<: *owner, apiVersion: example.com/v2}]}}}
  - {name: a kind in lower case, verb: create, user: *ann, object: {<<: *map, metadata: {<<: *new, ownerReferences: [{<<: *owner, apiVersion: apps/v1, kind: deployment}]}}}
  - {name: a kind in upper case, verb: create, user: *ann, object: {<<: *map, metadata: {<<: *new, ownerReferences: [{<<: *owner, apiVersion: apps/v1, kind: DEPLOYMENT}]}}}
  - {name: a list kind, verb: create, user: *ann, object: {<<: *map, metadata: {<<: *new, ownerReferences: [{<<: *owner, apiVersion: apps/v1, kind: DeploymentList}]}}}
  - {name: a subresource's kind, verb: create, user: *ann, object: {<<: *map, metadata: {<<: *new, ownerReferences: [{<<: *owner, apiVersion: autoscaling/v1, kind: Scale}]}}}
  - {name: an unknown core kind, verb: create, user: *ann, object: &unknown {<<: *map, metadata: {<<: *new, ownerReferences: [{<<: *owner, apiVersion: v1}]}}}
  - {name: a star for the subresource is no wildcard, verb: create, user: *ann, object: {<<: *map, metadata: {<<: *new, ownerReferences: [{<<: *owner, apiVersion: apps/v1, kind: StatefulSet}]}}}
  - {name: every right in the namespace does not cover an unknown kind, verb: create, user: {username: eve}, object: *unknown}
  - {name: a service account of the binding's namespace, verb: create, user: {username: "system:serviceaccount:default:robot"}, object: *gadget}
  - {name: a service account of another namespace, verb: create, user: {username: "system:serviceaccount:kube-system:robot"}, object: *gadget}
  - {name: a missing role twice, verb: create, user: {username: bob}, object: *gadget}
  - {name: two missing roles, verb: patch, user: {username: cat}, target: *map, object: &adopt {metadata: {ownerReferences: [*owner]}}}
  - {name: a binding to cluster-admin, verb: patch, user: {username: dan}, target: *map, object: *adopt}
  - {name: a controller and its own kind, verb: create, user: &controller {username: "system:serviceaccount:kube-system:replicaset-controller"}, object: {<<: *map, metadata: {<<: *new, ownerReferences: [{<<: *owner, apiVersion: apps/v1, kind: ReplicaSet}]}}}
  - {name: a controller and another kind, verb: create, user: *controller, object: *gadget}
