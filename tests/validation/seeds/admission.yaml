# The kinds of admissionregistration.k8s.io. They match nothing that exists. Model-written.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
  - name: inject.example.com
    admissionReviewVersions: [v1, v1beta1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    timeoutSeconds: 5
    clientConfig: {service: {name: inject, namespace: default, path: /a/b, port: 8443}}
    rules: [{operations: [CREATE, UPDATE], apiGroups: [none.example.com], apiVersions: [v1], resources: [things, "things/*"], scope: Namespaced}]
    objectSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}
    matchConditions: [{name: not-admin, expression: "request.userInfo.username != 'admin'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
  - name: guard.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {url: "https://127.0.0.1:1/guard"}
    rules: [{operations: ["*"], apiGroups: [none.example.com], apiVersions: ["*"], resources: ["*", "*/status"]}]
    namespaceSelector: {matchLabels: {team: web}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: limits}
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{operations: [CREATE], apiGroups: [none.example.com], apiVersions: [v1], resources: [things], resourceNames: [a]}]
    excludeResourceRules: [{operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]
  matchConditions: [{name: has-spec, expression: has(object.spec) && params != null}]
  variables: [{name: count, expression: size(object.spec.items)}, {name: many, expression: variables.count > 3}]
  validations:
    - {expression: "!variables.many", messageExpression: "'has ' + string(variables.count)", reason: Forbidden}
    - {expression: "authorizer.path('/a').check('get').allowed()", message: not allowed}
  auditAnnotations: [{key: count, valueExpression: string(variables.count)}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: limits}
spec:
  policyName: limits
  validationActions: [Deny, Audit]
  paramRef: {name: limits, namespace: default, parameterNotFoundAction: Allow}
  matchResources: {namespaceSelector: {matchLabels: {team: web}}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: label}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{operations: [CREATE], apiGroups: [none.example.com], apiVersions: [v1], resources: [things]}]
  variables: [{name: team, expression: "'web'"}]
  mutations:
    - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{team: variables.team}}"}}
    - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/a', value: 1}]"}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: label}
spec:
  policyName: label
  paramRef: {selector: {matchLabels: {team: web}}, parameterNotFoundAction: Deny}
  matchResources:
    resourceRules: [{operations: [UPDATE], apiGroups: [none.example.com], apiVersions: [v1], resources: [things]}]
