about: "Changes without a gate: failures in the audit annotation, repeated list keys, params, reviews, and missing namespaces."
hooks: {review: [{warnings: [seen]}]}
state:
  - &map {apiVersion: v1, kind: ConfigMap, metadata: {name: stray, namespace: gone}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: param, namespace: default}, data: {a: b}}
  - &policy
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: many}
    spec:
      matchConstraints: {resourceRules: &maps [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}], objectSelector: {matchLabels: {try: many}}}
      validations: [&no {expression: "false", message: "a < b"}, {expression: "true"}, {expression: object.data.gone == ""}, &more {expression: "!has(object.data.more)"},
                    *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more,
                    *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more, *more]
  - &binding {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: many}, spec: {policyName: many, validationActions: [Audit]}}
  - <<: *policy
    metadata: {name: param}
    spec:
      paramKind: &paramKind {apiVersion: v1, kind: ConfigMap}
      matchConstraints: &param {resourceRules: *maps, objectSelector: {matchLabels: {try: param}}}
      validations: [{expression: "false", messageExpression: &type "params.?kind.orValue('no kind') + ' ' + params.?apiVersion.orValue('no version')"}]
  - {<<: *binding, metadata: {name: param}, spec: {policyName: param, validationActions: [Warn], paramRef: &paramRef {name: param, parameterNotFoundAction: Deny}}}
  - &mutating
    apiVersion: admissionregistration.k8s.io/v1beta1
    kind: MutatingAdmissionPolicy
    metadata: {name: param}
    spec: {paramKind: *paramKind, matchConstraints: *param, reinvocationPolicy: Never, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'kind': params.?kind.orValue('no kind')}}"}}]}
  - &mutatingBinding {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: param}, spec: {policyName: param, paramRef: *paramRef}}
  - <<: *mutating
    metadata: {name: env}
    spec:
      matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [podtemplates]}]}
      reinvocationPolicy: Never
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: >-
              Object{template: Object.template{spec: Object.template.spec{containers: [Object.template.spec.containers{name: "app",
              env: object.metadata.labels.set.split("-").map(name, Object.template.spec.containers.env{name: name, value: "set"})}]}}}
  - {<<: *mutatingBinding, metadata: {name: env}, spec: {policyName: env}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: review}
    webhooks:
      - name: review.example.com
        clientConfig: {url: "https://WEBHOOK_HOST/review", caBundle: WEBHOOK_CA}
        admissionReviewVersions: [v1]
        sideEffects: None
        matchConditions: [{name: outside, expression: "request.userInfo.username != 'system:apiserver'"}]
        rules: [{apiGroups: [authentication.k8s.io, authorization.k8s.io], apiVersions: ["*"], operations: [CREATE], resources: ["*"]}]
requests:
  - {name: an update in a namespace that does not exist, verb: patch, target: *map, object: {data: {a: b}}}
  - {name: two audited failures, verb: create, object: {<<: *map, metadata: &many {name: c, namespace: default, labels: {try: many}}, data: {a: b}}}
  - {name: more than fifty audited failures, verb: create, object: {<<: *map, metadata: *many, data: {more: b}}}
  - {name: the type of a built-in param, verb: create, object: {<<: *map, metadata: {name: c, namespace: default, labels: {try: param}}}}
  - name: a new key beside a repeated one
    verb: create
    object: &template
      apiVersion: v1
      kind: PodTemplate
      metadata: {name: t, namespace: default, labels: {set: NEW}}
      template: {spec: {containers: [{name: app, image: "app:1", env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: B, value: "2"}, {name: A, value: "3"}, {name: C, value: "4"}]}]}}
  - {name: the repeated key is set, verb: create, object: {<<: *template, metadata: {name: t, namespace: default, labels: {set: A}}}}
  - {name: the repeated key is set after a later one, verb: create, object: {<<: *template, metadata: {name: t, namespace: default, labels: {set: C-NEW-A}}}}
  - {name: the repeated key is set before a later one, verb: create, object: {<<: *template, metadata: {name: t, namespace: default, labels: {set: A-NEW-C}}}}
  - {name: the key between the repeated ones is set, until: "1.36", verb: create, object: {<<: *template, metadata: {name: t, namespace: default, labels: {set: B}}}}
  - {name: the configuration repeats a key, verb: create, object: {<<: *template, metadata: {name: t, namespace: default, labels: {set: NEW-NEW}}}}
  - {name: an access review and a webhook, verb: create, object: {apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview, spec: {user: u, nonResourceAttributes: {path: /, verb: get}}}}
  - {name: a token review and a webhook, verb: create, object: {apiVersion: authentication.k8s.io/v1, kind: TokenReview, spec: {token: t}}}
