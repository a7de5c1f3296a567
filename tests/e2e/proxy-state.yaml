# What admitd does behind Envoy in the tests, by the user's group or the object's labels.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: guard}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"]}]
  validations:
    - {expression: "!('blocked' in request.userInfo.groups)", message: the user is blocked}
    - {expression: "!dyn(object).?metadata.labels.bad.hasValue()", message: the object is bad}
    - {expression: "object != null || !oldObject.?metadata.labels.keep.hasValue() || request.dryRun", message: the object is kept}
    - {expression: "dyn(object).?command.orValue([]) != ['rm', '-rf']", message: the command is bad}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: guard}
spec: {policyName: guard, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: echo}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]
  matchConditions: [{name: asked, expression: "dyn(object).?metadata.labels.echo.hasValue()"}]
  validations:
    - expression: "false"
      messageExpression: >-
        '"%s" by %s in %s: %s'.format([request.operation, request.userInfo.username, request.userInfo.groups.join('+'),
        object.?data.orValue({})])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: echo}
spec: {policyName: echo, validationActions: [Warn]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: sign}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: ["*"]}]
  matchConditions: [{name: signer, expression: "'signers' in request.userInfo.groups"}]
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: "Object{metadata: Object.metadata{annotations: {'writer': request.userInfo.username}}}"
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: sign}
spec: {policyName: sign}
