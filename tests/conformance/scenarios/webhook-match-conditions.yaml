about: A webhook's matchConditions see earlier patches, run again in the second pass, and fail before any validating webhook is called.
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: mutators}
    webhooks:
      - &hook {name: picky.example.com, clientConfig: {url: "https://WEBHOOK_HOST/picky", caBundle: WEBHOOK_CA}, admissionReviewVersions: [v1], sideEffects: None, rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}], matchConditions: [{name: early, expression: "object.data.early == 'yes'"}]}
      - {<<: *hook, name: patcher.example.com, clientConfig: {url: "https://WEBHOOK_HOST/patcher", caBundle: WEBHOOK_CA}, matchConditions: []}
      - {<<: *hook, name: follower.example.com, clientConfig: {url: "https://WEBHOOK_HOST/follower", caBundle: WEBHOOK_CA}, failurePolicy: Ignore, matchConditions: [{name: patched, expression: "object.data.patched == 'yes'"}]}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: validators}
    webhooks:
      - {<<: *hook, name: lenient.example.com, clientConfig: {url: "https://WEBHOOK_HOST/lenient", caBundle: WEBHOOK_CA}, failurePolicy: Ignore, matchConditions: [{name: absent, expression: "object.data.absent == 'yes'"}]}
      - {<<: *hook, name: always.example.com, clientConfig: {url: "https://WEBHOOK_HOST/always", caBundle: WEBHOOK_CA}, failurePolicy: Ignore, matchConditions: []}
      - {<<: *hook, name: strict.example.com, clientConfig: {url: "https://WEBHOOK_HOST/strict", caBundle: WEBHOOK_CA}, matchConditions: [{name: late, expression: "object.data.late == 'yes'"}, {name: may, expression: "authorizer.requestResource.check('create').allowed()"}]}
hooks: {picky: [{}], patcher: [{}], follower: [{}], lenient: [{}], always: [{}], strict: [{}]}
requests:
  - name: a condition sees the patches before it
    verb: create
    object: &map {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}, data: {early: "yes", late: "yes"}}
    hooks: {patcher: [{patch: [{op: add, path: /data/patched, value: "yes"}]}]}
  - {name: a condition fails in the second pass although its webhook is not due, verb: create, object: *map, hooks: {patcher: [{patch: [{op: remove, path: /data/early}]}]}}
  - {name: a failed condition comes before every validating call, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}, data: {early: "no"}}}
  - {name: a failed condition has no name for a generated one, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {generateName: c-, namespace: shop}, data: {late: "no"}}}
  - {name: a webhook left out by its condition has no failed-open index, verb: create, object: *map, hooks: {always: [{httpStatus: 500}]}}
