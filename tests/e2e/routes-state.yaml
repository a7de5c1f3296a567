# The state of test_envoy_routes.py.
apiVersion: v1
kind: Namespace
metadata: {name: north}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: parcels.post.example.com}
spec:
  group: post.example.com
  scope: Namespaced
  names: {kind: Parcel, plural: parcels}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                id: {x-kubernetes-int-or-string: true}
                depot: {type: string}
                kilos: {type: number, minimum: 0}
                heavy: {type: boolean}
                speed: {type: string, default: slow}
                to: {type: object, properties: {city: {type: string}, zip: {type: string}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: mark}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [post.example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [parcels]}]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          object.spec.kilos > 5.0 ? [JSONPatch{op: 'add', path: '/spec/heavy', value: true}] :
          object.spec.speed == 'labelled' ? [JSONPatch{op: 'add', path: '/metadata/labels', value: {'a': 'b'}}] :
          object.spec.speed == 'renamed' ? [JSONPatch{op: 'add', path: '/spec/id', value: 'other'}] : []
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: mark}
spec: {policyName: mark}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: guard}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [post.example.com], apiVersions: [v1], operations: ["*"], resources: [parcels]}]
  validations:
    - {expression: object == null || object.spec.kilos < 20.0, message: too heavy}
    - {expression: "object != null || oldObject.spec.speed != 'keep'", message: it must be kept}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: guard}
spec: {policyName: guard, validationActions: [Deny]}
---
# Tells the caller what was judged.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: echo}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [post.example.com], apiVersions: [v1], operations: ["*"], resources: [parcels]}]
  validations:
    - expression: "false"
      messageExpression: >-
        request.namespace + '/' + request.name + ': ' + request.operation + ' by ' + request.userInfo.username +
        (oldObject == null ? '' : ' from ' + string(oldObject.spec.kilos))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: echo}
spec: {policyName: echo, validationActions: [Warn]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: updater, namespace: north}
rules: [{apiGroups: [post.example.com], resources: [parcels], verbs: [update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: updater, namespace: north}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: updater}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: ann}]
