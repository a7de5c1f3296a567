# yaml-language-server: $schema=../../docs/test-suite.schema.json
# A policy written in place, which looks at the user and at a subresource.
apiVersion: admitd/v1
kind: TestSuite
state:
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: exec-on-call}
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}
      matchConditions:
        - {name: in-production, expression: "request.namespace == 'production'"}
      validations:
        - {expression: "'on-call' in request.userInfo.groups", message: only who is on call may exec}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: exec-on-call}
    spec: {policyName: exec-on-call, validationActions: [Deny]}
cases:
  - name: a developer may not exec in production
    operation: CONNECT
    request: &production {resource: pods/exec, namespace: production, name: web}
    object: &shell {apiVersion: v1, kind: PodExecOptions, command: [sh]}
    user: {username: developer}
    expect: {verdict: denied, by: exec-on-call}

  - name: who is on call may
    operation: CONNECT
    request: *production
    object: *shell
    user: {username: developer, groups: [on-call]}
    expect: {verdict: admitted}

  - name: anyone may exec in staging
    operation: CONNECT
    request: {resource: pods/exec, namespace: staging, name: web}
    object: *shell
    user: {username: developer}
    expect: {verdict: admitted}
