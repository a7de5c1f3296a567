about: The older configuration kind, and limited scopes, which hold whatever resource their entry names.
admissionConfig:
  apiVersion: apiserver.config.k8s.io/v1
  kind: AdmissionConfiguration
  plugins:
    - name: ResourceQuota
      configuration:
        apiVersion: resourcequota.admission.k8s.io/v1beta1
        kind: Configuration
        limitedResources:
          - {resource: secrets, matchScopes: [{scopeName: Terminating}]}
          - {resource: persistentvolumeclaims, matchScopes: [{scopeName: VolumeAttributesClass, operator: In, values: [fast]}]}
          - {resource: configmaps, matchContains: [""]}
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: bare}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: granted}}
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: fast, namespace: granted}
    spec: {hard: {persistentvolumeclaims: "5"}, scopes: [VolumeAttributesClass]}
    status: {hard: {persistentvolumeclaims: "5"}, used: {persistentvolumeclaims: "0"}}
  - &stored {apiVersion: v1, kind: Pod, metadata: {name: stored, namespace: bare}, spec: {containers: [&app {name: app, image: "app:1"}]}}
requests:
  - {name: a scope listed under another resource, verb: create, object: {apiVersion: v1, kind: Pod, metadata: {name: p, namespace: bare}, spec: {activeDeadlineSeconds: 5, containers: [*app]}}}
  - {name: an update into a limited scope that uses no more, verb: patch, target: *stored, object: {spec: {activeDeadlineSeconds: 5}}}
  - {name: a kind without scopes, verb: create, object: {apiVersion: v1, kind: Secret, metadata: {name: s, namespace: bare}}}
  - {name: an empty fragment matches every name, verb: create, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: bare}}}
  - name: a limited attributes class without a quota
    verb: create
    object: &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c, namespace: bare}, spec: {accessModes: [ReadWriteOnce], volumeAttributesClassName: fast, resources: {requests: {storage: 1Gi}}}}
  - {name: a limited attributes class with a quota, verb: create, object: {<<: *claim, metadata: {name: c, namespace: granted}}}
