about: "Every part of a HorizontalPodAutoscaler and of an Event, as policies see it at the other version and after a patch there."
state:
  - &v2
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: stored, namespace: default}
    spec: &bare {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 4}
  - &show
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: old}
    spec:
      matchConstraints:
        resourceRules: &old
          - {apiGroups: [autoscaling], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [horizontalpodautoscalers, horizontalpodautoscalers/status]}
          - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [events]}
      auditAnnotations: &annotations
        - {key: annotations, valueExpression: "'%s'.format([dyn(object.metadata.?annotations.orValue({}))])"}
        - {key: content, valueExpression: "'%s'.format([dyn(object.transformMap(key, value, key != 'metadata', value))])"}
  - <<: *show
    metadata: {name: new}
    spec:
      matchConstraints:
        resourceRules: &new
          - {apiGroups: [autoscaling], apiVersions: [v2], operations: [CREATE, UPDATE], resources: [horizontalpodautoscalers, horizontalpodautoscalers/status]}
          - {apiGroups: [events.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [events]}
      auditAnnotations: *annotations
  - &binding {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: old}, spec: {policyName: old, validationActions: [Audit]}}
  - {<<: *binding, metadata: {name: new}, spec: {policyName: new, validationActions: [Audit]}}
  - &webhooks
    apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: patch}
    webhooks:
      - &hook {name: old.example.com, clientConfig: {url: "https://WEBHOOK_HOST/old", caBundle: WEBHOOK_CA}, admissionReviewVersions: [v1], sideEffects: None, rules: *old, objectSelector: {matchLabels: {at: old}}}
      - {<<: *hook, name: new.example.com, clientConfig: {url: "https://WEBHOOK_HOST/new", caBundle: WEBHOOK_CA}, rules: *new, objectSelector: {matchLabels: {at: new}}}
requests:
  - name: every kind of metric and a behavior
    verb: create
    object: &full
      <<: *v2
      metadata: &meta {name: h, namespace: default}
      spec:
        <<: *bare
        metrics:
          - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 60}}}
          - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
          - {type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 500m}}}
          - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 90}}}
          - {type: ContainerResource, containerResource: {name: cpu, container: app, target: {type: Utilization, averageUtilization: 50}}}
          - {type: Pods, pods: {metric: &metric {name: "a<b", selector: {matchLabels: {b: c, a: b}, matchExpressions: [{key: k, operator: In, values: [v]}]}}, target: {type: AverageValue, averageValue: 1k}}}
          - {type: Object, object: {describedObject: &ingress {apiVersion: networking.k8s.io/v1, kind: Ingress, name: main}, metric: *metric, target: {type: Value, value: "10"}}}
          - {type: Object, object: {describedObject: *ingress, metric: {name: m}, target: {type: AverageValue, averageValue: "10"}}}
          - {type: External, external: {metric: *metric, target: {type: Value, value: "3"}}}
          - {type: External, external: {metric: {name: m}, target: {type: AverageValue, averageValue: "3"}}}
        behavior: {scaleDown: {stabilizationWindowSeconds: 60, policies: [{type: Pods, value: 1, periodSeconds: 30}]}}
  - {name: a patch at v1 of all that, since: "1.36", verb: create, object: {<<: *full, metadata: &atOld {name: h, namespace: default, labels: {at: old}}}, hooks: {old: [{patch: [{op: add, path: /spec/targetCPUUtilizationPercentage, value: 33}]}]}}
  - {name: a tolerance, verb: create, object: &tolerant {<<: *v2, metadata: *meta, spec: {<<: *bare, behavior: {scaleUp: {tolerance: 50m}}}}}
  - {name: a patch at v1 keeps a tolerance, verb: create, object: {<<: *tolerant, metadata: *atOld}, hooks: {old: [{patch: [{op: add, path: /spec/maxReplicas, value: 3}]}]}}
  - {name: no CPU metric, verb: create, object: {<<: *v2, metadata: *meta, spec: {<<: *bare, metrics: [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}}]}}}
  - {name: v1 without a target, verb: create, object: &v1 {<<: *v2, apiVersion: autoscaling/v1, metadata: *meta}}
  - name: v1 with annotations
    verb: create
    object:
      <<: *v1
      metadata:
        <<: *meta
        annotations:
          own: kept
          autoscaling.alpha.kubernetes.io/metrics: '[{"type": "Pods", "pods": {"targetAverageValue": "0.5", "metricName": "m", "odd": 1}}]'
          autoscaling.alpha.kubernetes.io/behavior: '{"scaleUp": {"selectPolicy": "Min", "policies": [{"type": "Pods", "value": 1, "periodSeconds": 30}]}}'
      spec: {<<: *bare, targetCPUUtilizationPercentage: 70}
  - {name: v1 with annotations that cannot be read, verb: create, object: {<<: *v1, metadata: {<<: *meta, annotations: {autoscaling.alpha.kubernetes.io/metrics: '{"a": 1}', autoscaling.alpha.kubernetes.io/behavior: "{}", autoscaling.alpha.kubernetes.io/conditions: nope}}}}
  - name: a patch at v2 of v1
    verb: create
    object: {<<: *v1, metadata: &atNew {name: h, namespace: default, labels: {at: new}}}
    hooks: {new: [{patch: [{op: add, path: /spec/metrics/-, value: {type: Pods, pods: {metric: {name: m}, target: {type: AverageValue, averageValue: 1}}}}, {op: add, path: /spec/behavior, value: {}}]}]}
  - name: a status
    verb: patch
    patchType: merge
    subresource: status
    target: *v2
    object:
      status:
        desiredReplicas: 2
        conditions: [{type: AbleToScale, status: "True", reason: Ready, lastTransitionTime: "2030-01-01T00:00:00Z"}, {type: ScalingActive, status: "False"}]
        currentMetrics:
          - {type: Resource, resource: {name: cpu, current: {averageUtilization: 10, averageValue: 100m}}}
          - {type: Resource, resource: {name: cpu, current: {averageUtilization: 20}}}
          - {type: ContainerResource, containerResource: {name: cpu, container: app, current: {averageValue: 100m}}}
          - {type: Pods, pods: {metric: *metric, current: {averageValue: "1"}}}
          - {type: Object, object: {describedObject: *ingress, metric: *metric, current: {averageValue: "1"}}}
          - {type: External, external: {metric: *metric, current: {value: "1", averageValue: "2"}}}
  - {name: a status at v1, verb: patch, patchType: merge, subresource: status, target: {<<: *v2, apiVersion: autoscaling/v1}, object: {status: {currentReplicas: 1, currentCPUUtilizationPercentage: 10}}}
  - name: a whole core Event
    verb: create
    object: &core {apiVersion: v1, kind: Event, metadata: *meta, involvedObject: &web {kind: Pod, name: web, namespace: default}, related: *web, reason: Up, message: hello, type: Normal, count: 2,
             source: {component: c, host: h}, firstTimestamp: "2030-01-01T00:00:00Z", lastTimestamp: "2030-01-02T00:00:00Z", series: {}}
  - {name: a patch of a core Event at the new version, verb: create, object: {<<: *core, metadata: *atNew}, hooks: {new: [{patch: [{op: add, path: /note, value: changed}, {op: remove, path: /deprecatedCount}]}]}}
  - name: a patch of a new Event at the core version
    verb: create
    object: {apiVersion: events.k8s.io/v1, kind: Event, metadata: *atOld, regarding: *web, reason: Up, type: Normal, action: Start, eventTime: &now "2030-01-01T00:00:00.000000Z",
             reportingController: example.com/c, reportingInstance: c1, series: {count: 2, lastObservedTime: *now}}
    hooks: {old: [{patch: [{op: add, path: /message, value: changed}, {op: add, path: /reportingComponent, value: example.com/d}]}]}
