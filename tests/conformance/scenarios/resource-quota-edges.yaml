about: ResourceQuota with pod-level huge pages, overhead, resizes under way, ignored kinds, attributes classes and device claims.
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: none}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: unknown}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: idle}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: classed}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: unclassed}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: others}}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: sandbox, overhead: {podFixed: {cpu: 250m, memory: 128Mi, ephemeral-storage: 1Gi}}}
  - &quota
    apiVersion: v1
    kind: ResourceQuota
    metadata: {name: q, namespace: none}
    spec:
      hard: &none
        {requests.cpu: "0", limits.cpu: "0", requests.ephemeral-storage: "0", limits.ephemeral-storage: "0", hugepages-2Mi: "0",
         requests.example.com/gpu: "0", requests.example.kubernetes.io/x: "0", requests.deviceclass.resource.kubernetes.io/gpu: "0",
         count/bindings: "0", count/events.events.k8s.io: "0", count/localsubjectaccessreviews.authorization.k8s.io: "0",
         count/endpoints: "0", count/podtemplates: "0", count/limitranges: "0", count/roles.rbac.authorization.k8s.io: "0",
         count/resourceclaimtemplates.resource.k8s.io: "0", count/resourceclaims.resource.k8s.io: "0", gpu.deviceclass.resource.k8s.io/devices: "0",
         count/services: "0", services.loadbalancers: "0", services.nodeports: "0", count/persistentvolumeclaims: "0", count/secrets: "0"}
    status: {hard: *none, used: *none}
  - <<: *quota
    metadata: {name: q, namespace: unknown}
    spec:
      hard: &unknown
        {pods: "9", count/pods: "9", requests.hugepages-2Mi: 1Gi, hugepages-1Gi: 1Gi, requests.example.com/gpu: "1", limits.example.com/gpu: "1",
         requests.example.kubernetes.io/x: "1", requests.deviceclass.resource.kubernetes.io/gpu: "1", requests.storage: 1Gi,
         gold.storageclass.storage.k8s.io/persistentvolumeclaims: "1", services: "1", services.nodeports: "1",
         count/resourceclaims.resource.k8s.io: "1", gpu.deviceclass.resource.k8s.io/devices: "1"}
    status: {hard: *unknown}
  - {<<: *quota, metadata: {name: q, namespace: idle}, spec: {hard: &pods {pods: "0"}, scopes: [BestEffort]}, status: {hard: *pods, used: *pods}}
  - {<<: *quota, metadata: {name: q, namespace: classed}, spec: {hard: &claims {persistentvolumeclaims: "0"}, scopes: [VolumeAttributesClass]}, status: &full {hard: *claims, used: *claims}}
  - {<<: *quota, metadata: {name: q, namespace: unclassed}, spec: {hard: *claims, scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: DoesNotExist}]}}, status: *full}
  - {<<: *quota, metadata: {name: q, namespace: others}, spec: {hard: &bytes {requests.storage: "0"}, scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: NotIn, values: [fast]}]}}, status: {hard: *bytes, used: *bytes}}
  - &stuck
    apiVersion: v1
    kind: Pod
    metadata: {name: stuck, namespace: none}
    spec: {containers: [&two {name: app, image: "app:1", resources: {limits: {cpu: "2"}}}]}
    status:
      conditions: [{type: PodResizePending, status: "True", reason: Infeasible}]
      containerStatuses: [&one {name: app, image: "app:1", imageID: "", ready: true, restartCount: 0, state: {running: {}}, allocatedResources: {cpu: "1"}, resources: {requests: {cpu: "1"}, limits: {cpu: "1"}}}]
  - &sided
    <<: *stuck
    metadata: {name: sided, namespace: none}
    spec: {initContainers: [{name: side, image: "app:1", restartPolicy: Always, resources: {limits: {cpu: 500m}}}], containers: [*two]}
    status: {initContainerStatuses: [{<<: *one, name: side, allocatedResources: {cpu: 1500m}}]}
  - &loose {apiVersion: v1, kind: Pod, metadata: {name: loose, namespace: none}, spec: {containers: [&bare {name: app, image: "app:1"}]}}
  - &uncounted {<<: *loose, metadata: {name: loose, namespace: unknown}}
  - &service {apiVersion: v1, kind: Service, metadata: {name: s, namespace: unknown}, spec: {ports: [{port: 80}]}}
  - &claim
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: stored, namespace: unknown}
    spec: &spec {accessModes: [ReadWriteOnce], volumeName: pv, resources: {requests: {storage: 1Gi}}}
    status: {phase: Bound, capacity: {storage: 1Gi}}
  - &moving
    <<: *claim
    metadata: {name: moving, namespace: others}
    spec: {<<: *spec, volumeAttributesClassName: fast, storageClassName: gold}
    status: {phase: Bound, capacity: {storage: 1Gi}, currentVolumeAttributesClassName: fast, modifyVolumeStatus: {targetVolumeAttributesClassName: slow, status: Pending}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: gold}, provisioner: disk.example.com, allowVolumeExpansion: true}
  - &devices {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: stored, namespace: unknown}, spec: &gpu {devices: {requests: [{name: a, exactly: {deviceClassName: gpu}}]}}}
requests:
  - name: pod-level huge pages replace the containers'
    verb: create
    object: &pod
      apiVersion: v1
      kind: Pod
      metadata: {name: p, namespace: none}
      spec: {resources: {limits: {cpu: "1", memory: 1Gi, hugepages-2Mi: 16Mi}}, containers: [{<<: *bare, resources: {limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}}]}
  - {name: overhead is not added to a limit that is zero or absent, verb: create, object: {<<: *pod, spec: {runtimeClassName: sandbox, containers: [{<<: *bare, resources: {limits: {cpu: "0"}}}]}}}
  - {name: overhead is added to pod-level resources, verb: create, object: {<<: *pod, spec: {runtimeClassName: sandbox, resources: {limits: {cpu: "1"}}, containers: [*bare]}}}
  - {name: empty pod-level resources excuse nothing, verb: create, object: {<<: *pod, spec: {resources: {}, containers: [*bare]}}}
  - {name: a name in the kubernetes.io domain is no extended resource, verb: create, object: {<<: *pod, spec: {containers: [{<<: *bare, resources: {limits: {cpu: "0", example.kubernetes.io/x: "1", deviceclass.resource.kubernetes.io/gpu: "1"}}}]}}}
  - {name: one amount keeps its spelling, verb: create, object: {<<: *pod, spec: {containers: [{<<: *bare, resources: {limits: {cpu: "1.500"}}}]}}}
  - {name: a sum past 64 bits, verb: create, object: {<<: *pod, spec: {containers: [{<<: *bare, resources: {limits: {cpu: 9E}}}, {<<: *bare, name: b, resources: {limits: {cpu: 9000000000000000001}}}]}}}
  - {name: a resize after an infeasible one, verb: patch, target: *stuck, subresource: resize, object: {spec: {containers: [{name: app, resources: {requests: {cpu: "3"}, limits: {cpu: "3"}}}]}}}
  - {name: a sidecar's resize is measured from its status, verb: patch, target: *sided, subresource: resize, object: {spec: {initContainers: [{name: side, resources: {requests: {cpu: "2"}, limits: {cpu: "2"}}}]}}}
  - {name: setting a deadline must specify too, verb: patch, target: *loose, object: {spec: {activeDeadlineSeconds: 5}}}
  - {name: a pod's status is not checked, verb: patch, target: *uncounted, subresource: status, object: {status: {phase: Running}}}
  - {name: the names that belong to pods, verb: create, object: {<<: *pod, metadata: {name: p, namespace: unknown}, spec: {containers: [*bare]}}}
  - {name: overhead leaves a pod best effort, verb: create, object: &idle {<<: *pod, metadata: {name: p, namespace: idle}, spec: {runtimeClassName: sandbox, containers: [*bare]}}}
  - {name: a zero pod-level request is best effort, verb: create, object: {<<: *idle, spec: {resources: {requests: {cpu: "0"}}, containers: [{<<: *bare, resources: {requests: {memory: 1Mi}}}]}}}
  - {name: empty pod-level resources and a container's request, verb: create, object: {<<: *idle, spec: {resources: {}, containers: [{<<: *bare, resources: {requests: {memory: 1Mi}}}]}}}
  - {name: a limit alone is not best effort, verb: create, object: {<<: *idle, spec: {containers: [{<<: *bare, resources: {requests: {memory: "0"}, limits: {memory: 1Mi}}}]}}}
  - {name: bindings, verb: create, object: {apiVersion: v1, kind: Binding, metadata: {name: loose, namespace: none}, target: {kind: Node, name: node}}}
  - name: events of the newer group
    verb: create
    object: {apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: e, namespace: none}, eventTime: "2025-01-01T00:00:00.000000Z", type: Normal, action: a, reason: r, reportingController: example.com/c, reportingInstance: i, regarding: {kind: Pod, namespace: none, name: p}}
  - {name: endpoints, verb: create, object: {apiVersion: v1, kind: Endpoints, metadata: {name: e, namespace: none}}}
  - {name: roles, verb: create, object: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r, namespace: none}}}
  - {name: a claim template is counted but its devices are not, verb: create, object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: t, namespace: none}, spec: {spec: *gpu}}}
  - {name: a device claim under both names, verb: create, object: {<<: *devices, metadata: {name: c, namespace: none}}}
  - {name: an update of a device claim, verb: patch, target: *devices, patchType: merge, object: {metadata: {labels: {a: b}}}}
  - {name: a device claim's status, verb: patch, target: *devices, patchType: merge, subresource: status, object: {status: {}}}
  - {name: a load balancer under every name, verb: create, object: {<<: *service, metadata: {name: b, namespace: none}, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}}}
  - {name: an update of a service, verb: patch, target: *service, object: {metadata: {labels: {a: b}}}}
  - {name: a service's status, verb: patch, target: *service, subresource: status, object: {status: {conditions: []}}}
  - {name: an update of a claim that changes no usage, verb: patch, target: *claim, object: {metadata: {labels: {a: b}}}}
  - {name: a claim's status with a new size, verb: patch, target: *claim, subresource: status, object: {status: {allocatedResources: {storage: 2Gi}}}}
  - {name: a claim's status with a new class, verb: patch, target: *claim, subresource: status, object: {status: {currentVolumeAttributesClassName: fast}}}
  - {name: a claim's status with neither, verb: patch, target: *claim, subresource: status, object: {status: {phase: Lost}}}
  - {name: any attributes class, verb: create, object: &classed {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c, namespace: classed}, spec: {<<: *spec, volumeAttributesClassName: fast}}}
  - {name: an empty attributes class is none, verb: create, object: {<<: *classed, spec: {<<: *spec, volumeAttributesClassName: ""}}}
  - {name: DoesNotExist matches a claim without a class, verb: create, object: {<<: *classed, metadata: {name: c, namespace: unclassed}, spec: *spec}}
  - {name: DoesNotExist does not match a claim with one, verb: create, object: {<<: *classed, metadata: {name: c, namespace: unclassed}}}
  - {name: NotIn matches a claim without a class, verb: create, object: {<<: *classed, metadata: {name: c, namespace: others}, spec: *spec}}
  - {name: NotIn does not match a listed class, verb: create, object: {<<: *classed, metadata: {name: c, namespace: others}}}
  - {name: NotIn matches if any of a claim's classes does, verb: patch, target: *moving, object: {spec: {resources: {requests: {storage: 3Gi}}}}}
  - {name: a status that brings a claim into scope may exceed the quota, verb: patch, target: *moving, subresource: status, object: {status: {allocatedResources: {storage: 9Gi}}}}
