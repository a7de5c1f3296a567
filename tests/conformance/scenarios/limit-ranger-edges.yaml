about: LimitRanger with huge pages, several items, odd spellings, numbers past 64 bits, and resizes.
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: pages}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: items}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: cores}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: totals}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: claims}}
  - &range {apiVersion: v1, kind: LimitRange, metadata: {name: r, namespace: pages}, spec: {limits: [{type: Pod, max: {hugepages-2Mi: 8Mi}}]}}
  - <<: *range
    metadata: {name: r, namespace: items}
    spec: {limits: [{type: Container, default: {cpu: "1.500", example.com/gpu: "1"}, min: {memory: 1Mi}}]}
  - {<<: *range, metadata: {name: r, namespace: cores}, spec: {limits: [{type: Container, max: {cpu: "2"}}]}}
  - {<<: *range, metadata: {name: r, namespace: totals}, spec: {limits: [{type: Pod, max: {cpu: "2"}, maxLimitRequestRatio: {cpu: "1.1"}}]}}
  - {<<: *range, metadata: {name: r, namespace: claims}, spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1Gi}, min: {cpu: "1"}, maxLimitRequestRatio: {storage: "1"}}]}}
  - &running
    apiVersion: v1
    kind: Pod
    metadata: {name: running, namespace: totals}
    spec: {containers: [{name: app, image: "app:1", resources: {limits: {cpu: "1"}}}]}
    status:
      containerStatuses: [{name: app, image: "app:1", imageID: "", ready: true, restartCount: 0, state: {running: {}}, resources: {requests: {cpu: "3"}, limits: {cpu: "3"}}}]
requests:
  - name: pod-level huge pages
    verb: create
    object: &pod
      apiVersion: v1
      kind: Pod
      metadata: {name: p, namespace: pages}
      spec: {resources: {limits: {memory: 1Gi, hugepages-2Mi: 16Mi}}, containers: [&app {name: app, image: "app:1", resources: {limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}}]}
  - {name: huge pages are summed, verb: create, object: {<<: *pod, spec: {containers: [*app, {<<: *app, name: b}, {<<: *app, name: c}]}}}
  - {name: defaults keep their spelling and a minimum is a default request, verb: create, object: {<<: *pod, metadata: {name: p, namespace: items}, spec: {containers: [&bare {name: app, image: "app:1"}]}}}
  - {name: a generated name in a denial, verb: create, object: {<<: *pod, metadata: {generateName: p-, namespace: cores}, spec: {containers: [{<<: *bare, resources: {limits: {cpu: "2"}}}]}}}
  - {name: a spelling that looks canonical is printed as it is, verb: create, object: &cores {<<: *pod, metadata: {name: p, namespace: cores}, spec: {containers: [{<<: *bare, resources: {limits: {cpu: "+2.500"}}}]}}}
  - {name: too large for thousandths, verb: create, object: {<<: *cores, spec: {containers: [{<<: *bare, resources: {limits: {cpu: 9E}}}]}}}
  - {name: too large for 64 bits with a suffix, verb: create, object: {<<: *cores, spec: {containers: [{<<: *bare, resources: {limits: {cpu: 10E}}}]}}}
  - {name: too large for 64 bits with an exponent, verb: create, object: {<<: *cores, spec: {containers: [{<<: *bare, resources: {limits: {cpu: "1e30"}}}]}}}
  - {name: too large for 64 bits in digits, verb: create, object: {<<: *cores, spec: {containers: [{<<: *bare, resources: {limits: {cpu: "18446744073709551619"}}}]}}}
  - {name: too large for 64 bits in giga, verb: create, object: {<<: *cores, spec: {containers: [{<<: *bare, resources: {limits: {cpu: 20000000001G}}}]}}}
  - {name: a ratio on the bound in floating point, verb: create, object: &totals {<<: *pod, metadata: {name: p, namespace: totals}, spec: {containers: [{<<: *bare, resources: {requests: {cpu: "1"}, limits: {cpu: 1100m}}}]}}}
  - {name: a pod-level request replaces the total in a ratio, verb: create, object: {<<: *totals, spec: {resources: {requests: {cpu: "1"}, limits: {cpu: "2"}}, containers: [*bare]}}}
  - {name: one total keeps its spelling, verb: create, object: {<<: *totals, spec: {containers: [{<<: *bare, resources: {limits: {cpu: "2.500"}}}]}}}
  - {name: a sidecar alone, verb: create, object: {<<: *totals, spec: {initContainers: [{<<: *bare, name: side, restartPolicy: Always, resources: {limits: {cpu: "3e0"}}}], containers: [*bare]}}}
  - {name: a resize ignores what is still allocated, verb: patch, target: *running, subresource: resize, object: {spec: {containers: [{name: app, resources: {requests: {cpu: "2"}, limits: {cpu: "2"}}}]}}}
  - name: a claim is held to a minimum of another resource and to no ratio
    verb: create
    object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c, namespace: claims}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
