about: A reinvoked webhook has the last word among mutators, so the Pod plugins check its work when they validate.
flags:
  - --enable-admission-plugins=AlwaysPullImages,PodNodeSelector,PodTolerationRestriction
  - --feature-gates=ImageVolume=true
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {scheduler.alpha.kubernetes.io/node-selector: zone=a, scheduler.alpha.kubernetes.io/tolerationsWhitelist: '[{"operator":"Exists","effect":"NoExecute"}]'}}}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: heavy}, handler: runc, overhead: {podFixed: {cpu: 100m}}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: late}
    webhooks:
      - name: late.example.com
        clientConfig: {url: "https://WEBHOOK_HOST/late", caBundle: WEBHOOK_CA}
        admissionReviewVersions: [v1]
        sideEffects: None
        reinvocationPolicy: IfNeeded
        rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
requests:
  - name: one pull policy
    verb: create
    object: &pod {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}, spec: &spec {automountServiceAccountToken: false, containers: [{name: app, image: "nginx:1.27"}]}}
    hooks: {late: [&never {patch: [{op: add, path: /spec/containers/0/imagePullPolicy, value: Never}]}, *never]}
  - name: an image volume is pulled too
    verb: create
    object: &volume {<<: *pod, spec: {<<: *spec, initContainers: [{name: init, image: "busybox:1.37"}], volumes: [{name: data, image: {reference: "data:1"}}]}}
    hooks: {late: [{}]}
  - name: several pull policies
    verb: create
    object: *volume
    hooks:
      late:
        - *never
        - patch:
            - {op: add, path: /spec/containers/0/imagePullPolicy, value: Never}
            - {op: add, path: /spec/initContainers/0/imagePullPolicy, value: IfNotPresent}
            - {op: add, path: /spec/volumes/0/image/pullPolicy, value: Never}
  - {name: no account, verb: create, object: *pod, hooks: {late: [*never, {patch: [{op: remove, path: /spec/serviceAccountName}, {op: remove, path: /spec/serviceAccount}]}]}}
  - {name: a missing account, verb: create, object: *pod, hooks: {late: [*never, {patch: [{op: add, path: /spec/serviceAccountName, value: gone}]}]}}
  - {name: another node selector, verb: create, object: *pod, hooks: {late: [*never, {patch: [{op: add, path: /spec/nodeSelector/zone, value: b}]}]}}
  - {name: no node selector, verb: create, object: *pod, hooks: {late: [*never, {patch: [{op: remove, path: /spec/nodeSelector}]}]}}
  - {name: another toleration, verb: create, object: *pod, hooks: {late: [*never, {patch: [{op: add, path: /spec/tolerations/-, value: {key: gpu, operator: Exists}}]}]}}
  - {name: a class without its overhead, verb: create, object: *pod, hooks: {late: [*never, {patch: [{op: add, path: /spec/runtimeClassName, value: heavy}]}]}}
  - {name: a missing class, verb: create, object: *pod, hooks: {late: [*never, {patch: [{op: add, path: /spec/runtimeClassName, value: gone}]}]}}
