about: How the body of a webhook's reply is decoded. Scripted bodies go to v1beta1 webhooks, whose uid is not checked.
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: mutators}
    webhooks:
      - &hook {name: beta.example.com, clientConfig: {url: "https://WEBHOOK_HOST/beta", caBundle: WEBHOOK_CA}, admissionReviewVersions: [v1beta1], sideEffects: None, rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}
      - {<<: *hook, name: stable.example.com, clientConfig: {url: "https://WEBHOOK_HOST/stable", caBundle: WEBHOOK_CA}, admissionReviewVersions: [v1]}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: validators}
    webhooks:
      - {<<: *hook, name: check.example.com, clientConfig: {url: "https://WEBHOOK_HOST/check", caBundle: WEBHOOK_CA}, admissionReviewVersions: [v1]}
hooks: {beta: [{}], stable: [{}], check: [{}]}
requests:
  - name: a patch as an array of bytes
    verb: create
    object: &map {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: shop}, data: {a: "1"}}
    hooks: {beta: [{body: '{"response":{"allowed":true,"patch":[91,123,34,111,112,34,58,34,114,101,109,111,118,101,34,44,34,112,97,116,104,34,58,34,47,100,97,116,97,34,125,93]}}'}]}
  - {name: a byte out of range, verb: create, object: *map, hooks: {beta: [{body: '{"response":{"allowed":true,"patch":[91,349]}}'}]}}
  - {name: base64 with line breaks, verb: create, object: *map, hooks: {beta: [{body: '{"response":{"allowed":true,"patch":"W3sib3AiOiJyZW1vdmUi\r\nLCJwYXRoIjoiL2RhdGEifV0=\n"}}'}]}}
  - {name: base64 with stray bits in its last digit, verb: create, object: *map, hooks: {beta: [{body: '{"response":{"allowed":true,"patch":"W11="}}'}]}}
  - {name: base64 without padding, verb: create, object: *map, hooks: {beta: [{body: '{"response":{"allowed":true,"patch":"W10"}}'}]}}
  - {name: a patch of null is empty, verb: create, object: *map, hooks: {stable: [{patch: null}]}}
  - {name: a null operation, verb: create, object: *map, hooks: {stable: [{patch: [null]}]}}
  - {name: an operation that is no object, verb: create, object: *map, hooks: {stable: [{patch: [add]}]}}
  - {name: an empty patchType, verb: create, object: *map, hooks: {stable: [{patch: [], patchType: ""}]}}
  - {name: an empty patchType from a validating webhook, verb: create, object: *map, hooks: {check: [{patchType: ""}]}}
  - {name: a patchType of the wrong type in v1beta1, verb: create, object: *map, hooks: {beta: [{patchType: 1}]}}
  - {name: a uid of the wrong type in v1beta1, verb: create, object: *map, hooks: {beta: [{uid: 1}]}}
  - {name: nulls are zero values, verb: create, object: *map, hooks: {check: [{status: null, patchType: null, warnings: [null, kept], auditAnnotations: {empty: null}}]}}
  - {name: allowed null is a denial, verb: create, object: *map, hooks: {check: [{allowed: null}]}}
  - {name: an empty response is a denial, verb: create, object: *map, hooks: {beta: [{body: '{"response":{}}'}]}}
  - {name: a response that is a list, verb: create, object: *map, hooks: {beta: [{body: '{"response":["",true]}'}]}}
  - {name: the last of two equal keys counts, verb: create, object: *map, hooks: {beta: [{body: '{"response":{"allowed":true,"allowed":false}}'}]}}
  - {name: text after the review, verb: create, object: *map, hooks: {beta: [{body: '{"response":{"allowed":true}} {}'}]}}
  - {name: a reply in YAML, verb: create, object: *map, hooks: {beta: [{body: "response:\n  allowed: false\n  status: {message: in yaml}\n"}]}}
  - {name: another kind, verb: create, object: *map, hooks: {beta: [{body: '{"kind":"Review","response":{"allowed":true}}'}]}}
  - {name: a Status with HTTP 200, verb: create, object: *map, hooks: {beta: [{body: '{"apiVersion":"v1","kind":"Status","status":"Success"}'}]}}
  - {name: a warning that is no string, verb: create, object: *map, hooks: {check: [{warnings: [1]}]}}
  - {name: warnings that are no list, verb: create, object: *map, hooks: {check: [{warnings: careful}]}}
  - {name: an audit annotation that is no string, verb: create, object: *map, hooks: {check: [{auditAnnotations: {n: 1}}]}}
  - {name: a status that is a string although the request is allowed, verb: create, object: *map, hooks: {check: [{status: fine}]}}
  - {name: a code in quotes, verb: create, object: *map, hooks: {check: [{allowed: false, status: {code: "403"}}]}}
  - {name: a code past 32 bits, verb: create, object: *map, hooks: {check: [{allowed: false, status: {code: 4294967699}}]}}
  - {name: a negative code, verb: create, object: *map, hooks: {check: [{allowed: false, status: {code: -1, status: Success}}]}}
  - {name: details of the wrong type, verb: create, object: *map, hooks: {check: [{allowed: false, status: {details: {causes: [bad]}}}]}}
  - {name: a denial with details, verb: create, object: *map, hooks: {check: [{allowed: false, status: {code: 422, reason: Invalid, details: {kind: ConfigMap, causes: [{field: data, message: bad}]}}}]}}
  - {name: HTTP 203 is a success, verb: create, object: *map, hooks: {check: [{httpStatus: 203}]}}
  - {name: HTTP 300 is a failure, verb: create, object: *map, hooks: {check: [{httpStatus: 300}]}}
  - {name: HTTP 429 without Retry-After is not tried again, verb: create, object: *map, hooks: {check: [{httpStatus: 429}, {}]}}
