about: "The same quotas with DRAExtendedResource switched on where it is off by default."
until: "1.35"
serverFlags: &gates [--feature-gates=DRAExtendedResource=true]
flags: *gates
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: named}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: implicit}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: pending}}
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {extendedResourceName: example.com/gpu}}
  - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: nic}, spec: {}}
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: q, namespace: named}
    spec: {hard: &named {requests.example.com/gpu: "4", requests.example.com/other: "0"}}
    status: {hard: *named, used: {requests.example.com/gpu: "3", requests.example.com/other: "0"}}
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: q, namespace: implicit}
    spec: {hard: &implicit {requests.deviceclass.resource.kubernetes.io/gpu: "1", requests.deviceclass.resource.kubernetes.io/nic: "1", requests.deviceclass.resource.kubernetes.io/gone: "1"}}
    status: {hard: *implicit, used: {requests.deviceclass.resource.kubernetes.io/gpu: "0", requests.deviceclass.resource.kubernetes.io/nic: "0", requests.deviceclass.resource.kubernetes.io/gone: "0"}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: pending}, spec: {hard: *named}, status: {hard: *named}}
  - &pod {apiVersion: v1, kind: Pod, metadata: {name: owner, namespace: named}, spec: {containers: [{name: app, image: "app:1", resources: {limits: {example.com/gpu: "3"}}}]}}
  - {<<: *pod, metadata: {name: served, namespace: named}}
  - {<<: *pod, metadata: {name: settled, namespace: named}, status: {extendedResourceClaimStatus: {resourceClaimName: chosen, requestMappings: [{containerName: app, resourceName: example.com/gpu, requestName: r}]}}}
  - &claim
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: a-first, namespace: named, annotations: &marked {resource.kubernetes.io/extended-resource-claim: "true"}, ownerReferences: &served [{apiVersion: v1, kind: Pod, name: served, uid: UID_OF(Pod/served), controller: true}]}
    spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu, count: 3}}]}}
requests:
  - {name: a claim within the named resource, verb: create, object: {<<: *claim, metadata: {name: c, namespace: named}, spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu}}]}}}}
  - {name: a claim beyond the named resource, verb: create, object: {<<: *claim, metadata: {name: c, namespace: named}}}
  - {name: a claim beyond the implicit resource, verb: create, object: {<<: *claim, metadata: &inImplicit {name: c, namespace: implicit}}}
  - {name: a class without a named resource, verb: create, object: {<<: *claim, metadata: *inImplicit, spec: {devices: {requests: [{name: r, exactly: {deviceClassName: nic, count: 2}}]}}}}
  - {name: a class that does not exist, verb: create, object: {<<: *claim, metadata: *inImplicit, spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gone, count: 2}}]}}}}
  - {name: a claim before the quota has a status, verb: create, object: {<<: *claim, metadata: {name: c, namespace: pending}}}
  - name: what the owning Pod has paid is deducted
    verb: create
    object: &owned {<<: *claim, metadata: {name: c, namespace: named, annotations: *marked, ownerReferences: &owner [{apiVersion: v1, kind: Pod, name: owner, uid: UID_OF(Pod/owner), controller: true}]}}
  - {name: the rest is charged, verb: create, object: {<<: *owned, spec: {devices: {requests: [{name: r, exactly: {deviceClassName: gpu, count: 5}}]}}}}
  - {name: no deduction without the annotation, verb: create, object: {<<: *claim, metadata: {name: c, namespace: named, ownerReferences: *owner}}}
  - {name: no deduction for another Pod of that name, verb: create, object: {<<: *claim, metadata: {name: c, namespace: named, annotations: *marked, ownerReferences: [{apiVersion: v1, kind: Pod, name: owner, uid: other, controller: true}]}}}
  - {name: no deduction for a Pod's second claim, verb: create, object: {<<: *claim, metadata: {name: c, namespace: named, annotations: *marked, ownerReferences: *served}}}
  - {name: the claim that the Pod's status names, verb: create, object: {<<: *claim, metadata: {name: chosen, namespace: named, annotations: *marked, ownerReferences: &settled [{apiVersion: v1, kind: Pod, name: settled, uid: UID_OF(Pod/settled), controller: true}]}}}
  - {name: another than the Pod's status names, verb: create, object: {<<: *claim, metadata: {name: c, namespace: named, annotations: *marked, ownerReferences: *settled}}}
  - {name: a Pod beyond the implicit resource, verb: create, object: {<<: *pod, metadata: *inImplicit, spec: {containers: [{name: app, image: "app:1", resources: {limits: {deviceclass.resource.kubernetes.io/nic: "2"}}}]}}}
  - {name: a Pod's named resource under an implicit quota, verb: create, object: {<<: *pod, metadata: *inImplicit}}
