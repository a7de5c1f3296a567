about: Only the exact value true marks a default class; a claim of that class may grow.
state:
  - &class {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: mixed, annotations: {storageclass.kubernetes.io/is-default-class: "false", storageclass.beta.kubernetes.io/is-default-class: "true"}}, provisioner: disk.example.com, allowVolumeExpansion: true}
  - {<<: *class, metadata: {name: capital, annotations: {storageclass.kubernetes.io/is-default-class: "True"}}}
  - {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: capital, annotations: {ingressclass.kubernetes.io/is-default-class: "True"}}, spec: {controller: example.com/proxy}}
  - &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: pending, namespace: default}, spec: &spec {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - &bound {<<: *claim, metadata: {name: bound, namespace: default}, spec: {<<: *spec, storageClassName: mixed, volumeName: v}, status: {phase: Bound}}
requests:
  - {name: the beta annotation is enough, verb: create, object: {<<: *claim, metadata: {name: c, namespace: default}}}
  - {name: an ingress class in another spelling is no default, verb: create, object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i, namespace: default}, spec: {rules: [{host: shop.example.com}]}}}
  - {name: growing by one byte, verb: patch, target: *bound, object: {spec: {resources: {requests: {storage: "1073741825"}}}}}
