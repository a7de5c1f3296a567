about: PodTolerationRestriction with malformed annotations, a stated QoS class, and without a namespace.
flags: [--enable-admission-plugins=PodTolerationRestriction, "--disable-admission-plugins=NamespaceLifecycle,ServiceAccount,DefaultTolerationSeconds"]
admissionConfig:
  apiVersion: apiserver.config.k8s.io/v1
  kind: AdmissionConfiguration
  plugins:
    - name: PodTolerationRestriction
      configuration:
        apiVersion: podtolerationrestriction.admission.k8s.io/v1alpha1
        kind: Configuration
        comment: unknown fields are ignored
        default: [{key: shared, operator: Exists}]
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: only-null, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: 'null'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: an-object, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '{"key":"a"}'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-string, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '"a"'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-number-for-an-item, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[1]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-number-for-a-key, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key":1}]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-boolean-for-an-effect, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"Effect":true}]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-string-for-seconds, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"tolerationSeconds":"1"}]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-fraction-for-seconds, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"tolerationSeconds":1.5}]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-repeated-field, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key":"b","KEY":"a","operator":"Exists"}]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: two-wrong-types, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"value":1,"key":2}]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-bare-word, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: 'gpu'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-word-like-a-literal, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: 'none'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: bare-keys, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{key: a}]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-trailing-comma, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key":"a"},]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: a-missing-comma, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key":"a" "value":"b"}]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: no-end, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key":"a"'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: only-a-space, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: ' '}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: text-after-the-end, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[] x'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: single-quotes, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{''key'':''a''}]'}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: yaml, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '- key: a'}}}
requests:
  - {name: the cluster's defaults, verb: create, object: &pod {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: default}, spec: &spec {automountServiceAccountToken: false, containers: [&app {name: app, image: "nginx:1.27"}]}}}
  - {name: a missing namespace, verb: create, object: {<<: *pod, metadata: {name: web, namespace: gone}}}
  - {name: a best-effort pod that states another class, verb: create, object: {<<: *pod, status: {qosClass: Guaranteed}}}
  - {name: a burstable pod that states it is best-effort, verb: create, object: {<<: *pod, spec: {<<: *spec, containers: [{<<: *app, resources: {requests: {cpu: 1}}}]}, status: {qosClass: BestEffort}}}
  - {name: empty pod-level resources beside a container's, verb: create, object: {<<: *pod, spec: {<<: *spec, resources: {}, containers: [{<<: *app, resources: {requests: {cpu: 1}}}]}}}
  - {name: an annotation with only null, verb: create, object: {<<: *pod, metadata: {name: web, namespace: only-null}}}
  - {name: an annotation with an object, verb: create, object: {<<: *pod, metadata: {name: web, namespace: an-object}}}
  - {name: an annotation with a string, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-string}}}
  - {name: an annotation with a number for an item, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-number-for-an-item}}}
  - {name: an annotation with a number for a key, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-number-for-a-key}}}
  - {name: an annotation with a boolean for an effect, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-boolean-for-an-effect}}}
  - {name: an annotation with a string for seconds, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-string-for-seconds}}}
  - {name: an annotation with a fraction for seconds, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-fraction-for-seconds}}}
  - {name: an annotation with a repeated field, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-repeated-field}}}
  - {name: an annotation with two wrong types, verb: create, object: {<<: *pod, metadata: {name: web, namespace: two-wrong-types}}}
  - {name: an annotation with a bare word, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-bare-word}}}
  - {name: an annotation with a word like a literal, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-word-like-a-literal}}}
  - {name: an annotation with bare keys, verb: create, object: {<<: *pod, metadata: {name: web, namespace: bare-keys}}}
  - {name: an annotation with a trailing comma, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-trailing-comma}}}
  - {name: an annotation with a missing comma, verb: create, object: {<<: *pod, metadata: {name: web, namespace: a-missing-comma}}}
  - {name: an annotation with no end, verb: create, object: {<<: *pod, metadata: {name: web, namespace: no-end}}}
  - {name: an annotation with only a space, verb: create, object: {<<: *pod, metadata: {name: web, namespace: only-a-space}}}
  - {name: an annotation with text after the end, verb: create, object: {<<: *pod, metadata: {name: web, namespace: text-after-the-end}}}
  - {name: an annotation with single quotes, verb: create, object: {<<: *pod, metadata: {name: web, namespace: single-quotes}}}
  - {name: an annotation with YAML, verb: create, object: {<<: *pod, metadata: {name: web, namespace: yaml}}}
