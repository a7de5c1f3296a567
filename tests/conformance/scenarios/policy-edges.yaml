about: How policies, bindings, params and faults bear on each other. A label switches each policy on.
state:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: one, namespace: default, labels: {param: "yes"}}, data: {v: ok}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: two, namespace: default, labels: {param: "yes"}}, data: {v: bad}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: scientific}
    spec:
      matchConstraints: {resourceRules: [&maps {apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [configmaps]}], objectSelector: {matchLabels: {scientific: "on"}}}
      auditAnnotations:
        - {key: default, valueExpression: "[0.0, -1.5, 1234567.891, 1e-7, 9.9999999].map(v, '%e'.format([v])).join(' ')"}
        - {key: precision, valueExpression: "[1.5, 1e100].map(v, '%.2e %.20e'.format([v, v])).join(' ')"}
        - {key: special, valueExpression: "'%f %f %e %e'.format([double('Inf'), double('-Inf'), double('NaN'), double('Inf')])"}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: scientific-0}, spec: {policyName: scientific, validationActions: [Audit]}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: optional-test}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {optional-test: "on"}}}
      validations: [{expression: "size(object.data) > 5 ? false : has(object.?data.a)"}]
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: optional-test-0}, spec: {policyName: optional-test, validationActions: [Deny]}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: twice-audited}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {twice-audited: "on"}}}
      validations: [{expression: "false", message: one}, {expression: "object.data.absent == ''"}]
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: twice-audited-0}, spec: {policyName: twice-audited, validationActions: [Audit, Warn]}}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: twice-audited-1}, spec: {policyName: twice-audited, validationActions: [Audit]}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: condition-fails}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {condition-fails: "on"}}}
      matchConditions: [{name: a, expression: "object.data.x == ''"}, {name: b, expression: "object.data.y == ''"}]
      validations: [{expression: "true"}]
      auditAnnotations: [{key: k, valueExpression: "'v'"}]
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: condition-fails-0}, spec: {policyName: condition-fails, validationActions: [Warn]}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: annotation-fails}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {annotation-fails: "on"}}}
      validations: [{expression: "false", reason: Forbidden}]
      auditAnnotations: [{key: k, valueExpression: "string(object.data.absent)"}]
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: annotation-fails-0}, spec: {policyName: annotation-fails, validationActions: [Warn]}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: each-param}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {each-param: "on"}}}
      paramKind: {apiVersion: v1, kind: ConfigMap}
      validations: [{expression: "params.data.v == 'ok'", messageExpression: "string(params.metadata.name)"}]
      auditAnnotations: [{key: k, valueExpression: "has(params.kind) ? 'typed' : 'bare'"}]
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: each-param-0}, spec: {policyName: each-param, validationActions: [Warn], paramRef: {selector: {matchLabels: {param: "yes"}}, parameterNotFoundAction: Deny}}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: no-ref}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {no-ref: "on"}}}
      paramKind: {apiVersion: v1, kind: ConfigMap}
      validations: [{expression: "params != null"}]
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: no-ref-0}, spec: {policyName: no-ref, validationActions: [Deny]}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: a-marks}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {a-marks: "on"}}}
      reinvocationPolicy: Never
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'b-follows': 'on', 'c-again': 'on'}}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: a-marks-0}, spec: {policyName: a-marks}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: b-follows}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {b-follows: "on"}}}
      reinvocationPolicy: Never
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'b': 'ran'}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: b-follows-0}, spec: {policyName: b-follows}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: c-again}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {c-again: "on"}}}
      reinvocationPolicy: IfNeeded
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'c': object.data.?c.orValue('') + 'x'}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: c-again-0}, spec: {policyName: c-again}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: d-half}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {d-half: "on"}}}
      reinvocationPolicy: Never
      failurePolicy: Ignore
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'first': '1'}}"}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'second': object.data.absent}}"}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'third': '3'}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: d-half-0}, spec: {policyName: d-half}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: e-fails}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {e-fails: "on"}}}
      reinvocationPolicy: Never
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'first': object.data.x}}"}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'second': object.data.y}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: e-fails-0}, spec: {policyName: e-fails}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: f-variable}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {f-variable: "on"}}}
      reinvocationPolicy: Never
      variables: [{name: count, expression: "string(size(object.data))"}]
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'before': variables.count}}"}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'after': variables.count}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: f-variable-0}, spec: {policyName: f-variable}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: g-params}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {g-params: "on"}}}
      reinvocationPolicy: Never
      paramKind: {apiVersion: v1, kind: ConfigMap}
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {params.metadata.name: params.data.v}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: g-params-0}, spec: {policyName: g-params, paramRef: {selector: {matchLabels: {param: "yes"}}, parameterNotFoundAction: Deny}}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: g-params-1}, spec: {policyName: g-params, paramRef: {name: absent, parameterNotFoundAction: Allow}}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: h-missing}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {h-missing: "on"}}}
      reinvocationPolicy: Never
      paramKind: {apiVersion: v1, kind: ConfigMap}
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'h': '1'}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: h-missing-0}, spec: {policyName: h-missing, paramRef: {name: absent, parameterNotFoundAction: Deny}}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: i-renames}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {i-renames: "on"}}}
      reinvocationPolicy: Never
      mutations:
        - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'replace', path: '/metadata/name', value: 'renamed'}]"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: i-renames-0}, spec: {policyName: i-renames}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: tells-name}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {tells-name: "on"}}}
      validations: [{expression: "false", messageExpression: "request.name + ' ' + string(object.metadata.name)"}]
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: tells-name-0}, spec: {policyName: tells-name, validationActions: [Warn]}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: j-wrong-type}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {j-wrong-type: "on"}}}
      reinvocationPolicy: Never
      failurePolicy: Ignore
      mutations:
        - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/data/n', value: 1}]"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: j-wrong-type-0}, spec: {policyName: j-wrong-type}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: k-null}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {k-null: "on"}}}
      reinvocationPolicy: Never
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'a': null}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: k-null-0}, spec: {policyName: k-null}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: l-namespace}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {l-namespace: "on"}}}
      reinvocationPolicy: Never
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'n': namespaceObject.metadata.name + ' ' + request.operation + ' ' + string(authorizer.requestResource.check('create').allowed())}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: l-namespace-0}, spec: {policyName: l-namespace}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: m-empty}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {m-empty: "on"}}}
      reinvocationPolicy: Never
      mutations:
        - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'remove', path: '/data/a'}]"}}
        - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/data/b', value: '2'}]"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: m-empty-0}, spec: {policyName: m-empty}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: n-unselects}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {n-unselects: "on"}}}
      reinvocationPolicy: IfNeeded
      mutations:
        - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'remove', path: '/metadata/labels'}]"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: n-unselects-0}, spec: {policyName: n-unselects}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: o-later}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {o-later: "on"}}}
      reinvocationPolicy: Never
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'o': 'ran'}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: o-later-0}, spec: {policyName: o-later}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: p-condition}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {p-condition: "on"}}}
      reinvocationPolicy: IfNeeded
      matchConditions: [{name: later, expression: "has(object.data.q)"}]
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'p': 'ran'}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: p-condition-0}, spec: {policyName: p-condition}}
  - apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: q-enables}
    spec:
      matchConstraints: {resourceRules: [*maps], objectSelector: {matchLabels: {q-enables: "on"}}}
      reinvocationPolicy: Never
      mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'q': 'ran'}}"}}
  - {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: q-enables-0}, spec: {policyName: q-enables}}
requests:
  - {name: scientific notation, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {scientific: "on"}}, data: {a: "1"}}}
  - {name: has with an optional step as a branch, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {optional-test: "on"}}, data: {a: "1"}}}
  - {name: several failures under several auditing bindings, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {twice-audited: "on"}}, data: {a: "1"}}}
  - {name: two conditions fail under Warn, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {condition-fails: "on"}}, data: {a: "1"}}}
  - {name: one condition fails and one is false, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {condition-fails: "on"}}, data: {y: "1"}}}
  - {name: an annotation fails under Warn, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {annotation-fails: "on"}}, data: {a: "1"}}}
  - {name: a selector picks two params, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {each-param: "on"}}, data: {a: "1"}}}
  - {name: a paramKind without a paramRef, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {no-ref: "on"}}, data: {a: "1"}}}
  - {name: a label that one policy adds selects others, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {a-marks: "on"}}, data: {a: "1"}}}
  - {name: a policy that appends runs twice, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {c-again: "on"}}, data: {a: "1"}}}
  - {name: selected from the start and marked too, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {a-marks: "on", b-follows: "on", c-again: "on"}}, data: {a: "1"}}}
  - {name: an ignored fault between two mutations, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {d-half: "on"}}, data: {a: "1"}}}
  - {name: two faults in one policy, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {e-fails: "on"}}, data: {a: "1"}}}
  - {name: an ignored fault and one that counts, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {d-half: "on", e-fails: "on"}}, data: {a: "1"}}}
  - {name: a variable is read by two mutations, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {f-variable: "on"}}, data: {a: "1"}}}
  - {name: a mutation for each param, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {g-params: "on"}}, data: {a: "1"}}}
  - {name: a missing param, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {h-missing: "on"}}, data: {a: "1"}}}
  - {name: a missing param after a fault, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {e-fails: "on", h-missing: "on"}}, data: {a: "1"}}}
  - {name: a policy renames the object, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {i-renames: "on", tells-name: "on"}}, data: {a: "1"}}}
  - {name: a patch of the wrong type under Ignore, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {j-wrong-type: "on"}}, data: {a: "1"}}}
  - {name: an apply configuration with a null entry, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {k-null: "on"}}, data: {a: "1"}}}
  - {name: a mutation reads the namespace and the authorizer, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {l-namespace: "on"}}, data: {a: "1"}}}
  - {name: a map that became empty is gone for the next mutation, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {m-empty: "on"}}, data: {a: "1"}}}
  - {name: a policy removes the label that selects a later one, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: default, labels: {n-unselects: "on", o-later: "on"}}, data: {a: "1"}}}
