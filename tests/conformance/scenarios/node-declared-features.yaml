about: "NodeDeclaredFeatureValidator with features that are off by default."
since: "1.35"
serverFlags: &gates ["--feature-gates=NodeDeclaredFeatures=true,InPlacePodLevelResourcesVerticalScaling=true"]
flags: *gates
rewrite: {"1.37": {NodeDeclaredFeatures=true: "NodeDeclaredFeatures=true,InPlacePodVerticalScalingMemoryBackedVolumes=true"}}
state:
  - {apiVersion: v1, kind: Node, metadata: {name: plain}, status: &room {allocatable: {cpu: "4", memory: 4Gi}}}
  - {apiVersion: v1, kind: Node, metadata: {name: able}, status: {<<: *room, declaredFeatures: [GuaranteedQoSPodCPUResize]}}
  - &pod {apiVersion: v1, kind: Pod, metadata: {name: guaranteed, namespace: default}, spec: &spec {nodeName: plain, containers: [{name: app, image: "app:1", resources: {limits: {cpu: "1", memory: 64Mi}}}]}}
  - {<<: *pod, metadata: {name: able, namespace: default}, spec: {<<: *spec, nodeName: able}}
  - {<<: *pod, metadata: {name: own, namespace: default}, spec: {<<: *spec, resources: {limits: {cpu: "2", memory: 1Gi}}}}
  - {<<: *pod, metadata: {name: volume, namespace: default}, spec: {<<: *spec, volumes: [{name: v, emptyDir: {medium: Memory, sizeLimit: 8Mi}}]}}
requests:
  - &resize {name: the CPU of a guaranteed Pod, verb: patch, subresource: resize, target: *pod, object: {spec: {containers: [{name: app, resources: {requests: {cpu: "2"}, limits: {cpu: "2"}}}]}}}
  - {<<: *resize, name: the same on a node that declares it, target: {<<: *pod, metadata: {name: able}}}
  - {<<: *resize, name: the memory of a guaranteed Pod, object: {spec: {containers: [{name: app, resources: {requests: {memory: 1Gi}, limits: {memory: 1Gi}}}]}}}
  - {<<: *resize, name: the Pod's own limit, target: {<<: *pod, metadata: {name: own}}, object: {spec: {resources: {limits: {cpu: "3"}}}}}
  - {<<: *resize, since: "1.37", name: a volume in memory, target: {<<: *pod, metadata: {name: volume}}, object: {spec: {volumes: [{name: v, emptyDir: {sizeLimit: 16Mi}}]}}}
