about: Which validating denial is told, what counts as a change, patches at an equivalent version, and unusable CA bundles.
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - &stored {apiVersion: v1, kind: ConfigMap, metadata: {name: stored, namespace: shop}, data: {a: "1"}}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: kites.toys.example.com}
    spec:
      group: toys.example.com
      scope: Namespaced
      names: {plural: kites, kind: Kite}
      versions:
        - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {colour: {type: string}, tail: {type: integer, default: 1}}}}}}}
        - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {colour: {type: string}, tail: {type: integer}, line: {type: integer, default: 2}}}}}}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: mutators}
    webhooks:
      - &hook {name: opener.example.com, clientConfig: {url: "https://WEBHOOK_HOST/opener", caBundle: WEBHOOK_CA}, admissionReviewVersions: [v1], sideEffects: None, rules: [{apiGroups: ["", toys.example.com], apiVersions: [v1], operations: ["*"], resources: [configmaps, pods, kites]}]}
      - {<<: *hook, name: witness.example.com, clientConfig: {url: "https://WEBHOOK_HOST/witness", caBundle: WEBHOOK_CA}, reinvocationPolicy: IfNeeded}
      - {<<: *hook, name: choosy.example.com, clientConfig: {url: "https://WEBHOOK_HOST/choosy", caBundle: WEBHOOK_CA}, reinvocationPolicy: IfNeeded, objectSelector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}}
      - {<<: *hook, name: late.example.com, clientConfig: {url: "https://WEBHOOK_HOST/late", caBundle: WEBHOOK_CA}, reinvocationPolicy: IfNeeded, objectSelector: {matchLabels: {late: "true"}}}
      - {<<: *hook, name: patcher.example.com, clientConfig: {url: "https://WEBHOOK_HOST/patcher", caBundle: WEBHOOK_CA}}
      - {<<: *hook, name: no-roots.example.com, clientConfig: {url: "https://WEBHOOK_HOST/no-roots", caBundle: Cg==}, failurePolicy: Ignore, rules: &secrets [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: validators}
    webhooks:
      - {<<: *hook, name: first.example.com, clientConfig: {url: "https://WEBHOOK_HOST/first", caBundle: WEBHOOK_CA}}
      - {<<: *hook, name: second.example.com, clientConfig: {url: "https://WEBHOOK_HOST/second", caBundle: WEBHOOK_CA}}
      - {<<: *hook, name: no-roots.example.com, clientConfig: {url: "https://WEBHOOK_HOST/no-roots", caBundle: Cg==}, rules: *secrets}
hooks: {opener: [{}], witness: [{}], choosy: [{}], late: [{}], patcher: [{}], no-roots: [{}], first: [{}], second: [{}]}
requests:
  - name: the denial that arrives first is told and the slow webhook is still heard
    verb: create
    object: &map {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}, data: {a: "1"}}
    hooks: {first: [{delay: 1, allowed: false, warnings: [slow]}], second: [{allowed: false}]}
  - {name: a CA bundle without a certificate is a failed call, verb: create, object: {apiVersion: v1, kind: Secret, metadata: {name: s, namespace: shop}}}
  - {name: a webhook that no longer matches is not reinvoked, verb: create, object: *map, hooks: {patcher: [{patch: [{op: add, path: /metadata/labels, value: {skip: "true"}}]}]}}
  - {name: a webhook that only matches in the second pass is not called, verb: create, object: *map, hooks: {patcher: [{patch: [{op: add, path: /metadata/labels, value: {late: "true"}}]}]}}
  - {name: a patch that replaces the whole object, verb: create, object: *map, hooks: {patcher: [{patch: [{op: replace, path: "", value: {apiVersion: v1, kind: ConfigMap, metadata: {name: d, namespace: shop}}}]}]}}
  - {name: a patch that makes the object a list, verb: create, object: *map, hooks: {patcher: [{patch: [{op: replace, path: "", value: []}]}]}}
  # The first patch of a built-in object always counts as a change, so `opener` patches first.
  - name: a test alone is no change
    verb: create
    object: *map
    hooks: {opener: &open [{patch: [{op: add, path: /metadata/finalizers, value: [example.com/opened]}]}], patcher: [{patch: [{op: test, path: /data/a, value: "1"}]}]}
  - name: zero values of plain fields are no change
    verb: create
    object: &pod {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}, spec: {automountServiceAccountToken: false, containers: [{name: app, image: "app:1"}]}}
    hooks: {opener: *open, patcher: [{patch: [{op: add, path: /spec/hostNetwork, value: false}, {op: remove, path: /spec/containers/0/resources}, {op: add, path: /spec/volumes, value: []}, {op: add, path: /metadata/creationTimestamp, value: null}]}]}
  - {name: a removed empty pointer comes back but is a change, verb: create, object: *pod, hooks: {opener: *open, patcher: [{patch: [{op: remove, path: /spec/securityContext}]}]}}
  - {name: a default set to its zero value comes back but is a change, verb: create, object: *pod, hooks: {opener: *open, patcher: [{patch: [{op: replace, path: /spec/restartPolicy, value: ""}]}]}}
  - {name: a bad quantity in a patch, verb: create, object: *pod, hooks: {patcher: [{patch: [{op: add, path: /spec/overhead, value: {cpu: lots}}]}]}}
  - name: an empty result still gets the defaults of the webhook's version
    verb: create
    object: &kite {apiVersion: toys.example.com/v2, kind: Kite, metadata: {name: k, namespace: shop}, spec: {colour: red}}
    hooks: {patcher: [{patch: [{op: test, path: /spec/colour, value: red}]}]}
  - {name: a default of the request's version does not come back, verb: create, object: *kite, hooks: {patcher: [{patch: [{op: remove, path: /spec/line}]}]}}
  - {name: a patch that removes the kind of a custom resource, verb: create, object: *kite, hooks: {patcher: [{patch: [{op: remove, path: /kind}]}]}}
