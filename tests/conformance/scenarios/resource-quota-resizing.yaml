about: "What a Pod counts for while its status differs from its spec."
state:
  - {apiVersion: v1, kind: Node, metadata: {name: a}, status: {allocatable: {cpu: "64", memory: 64Gi}}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: default}, spec: {hard: &hard {requests.cpu: "1", limits.cpu: "1"}}, status: {hard: *hard, used: *hard}}
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: traded, namespace: default}
    spec: &spec {nodeName: a, containers: [&a {name: a, image: "app:1", resources: &one {requests: {cpu: "1"}, limits: {cpu: "1"}}}, {<<: *a, name: b, resources: &three {requests: {cpu: "3"}, limits: {cpu: "3"}}}]}
    status: {containerStatuses: &traded [&was {name: a, image: "app:1", imageID: i, ready: true, restartCount: 0, resources: *three}, {<<: *was, name: b, resources: *one}]}
  - {<<: *pod, metadata: {name: infeasible, namespace: default}, status: {conditions: [{type: PodResizePending, status: "True", reason: Infeasible}], containerStatuses: [*was]}}
  - {<<: *pod, metadata: {name: allocated, namespace: default}, status: {containerStatuses: [{<<: *was, resources: null, allocatedResources: {cpu: "3"}}]}}
  - {<<: *pod, metadata: {name: started, namespace: default}, spec: {nodeName: a, containers: [*a], initContainers: [{<<: *a, name: setup}]}, status: {initContainerStatuses: [{<<: *was, name: setup}]}}
  - {<<: *pod, since: "1.36", metadata: {name: totals, namespace: default}, status: {allocatedResources: {cpu: "6"}, resources: {requests: {cpu: "5"}, limits: {cpu: "5"}}}}
requests:
  - &resize {name: two containers trade amounts, verb: patch, subresource: resize, target: *pod, object: {spec: {containers: [{name: a, resources: *three}]}}}
  - {<<: *resize, name: beyond what both hold, object: {spec: {containers: [{name: a, resources: &five {requests: {cpu: "5"}, limits: {cpu: "5"}}}]}}}
  - {<<: *resize, name: infeasible and a container without status, target: {<<: *pod, metadata: {name: infeasible}}, object: {spec: {containers: [{name: b, resources: *five}]}}}
  - {<<: *resize, name: allocated but not yet running, target: {<<: *pod, metadata: {name: allocated}}}
  - {<<: *resize, name: an init container's status, target: {<<: *pod, metadata: {name: started}}}
  - {<<: *resize, since: "1.36", name: the Pod's own status, target: {<<: *pod, metadata: {name: totals}}}
