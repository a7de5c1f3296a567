# Valid storage objects, model-written, with every source of a PersistentVolume.
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: copy}, spec: {accessModes: [ReadWriteOnce, ReadOnlyMany], volumeAttributesClassName: gold, selector: {matchLabels: {a: b}}, dataSource: {kind: PersistentVolumeClaim, name: disk}, resources: {requests: {storage: 1Gi}, limits: {storage: 2Gi}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: filled, annotations: {volume.beta.kubernetes.io/storage-class: fast}}, spec: {accessModes: [ReadWriteMany], dataSourceRef: {apiGroup: example.com, kind: Backup, name: a}, resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: local}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: local, persistentVolumeReclaimPolicy: Delete, claimRef: {name: a, namespace: b}, local: {path: /mnt/a}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: In, values: [linux]}]}]}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: csi}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], volumeAttributesClassName: gold, csi: {driver: a.example.com, volumeHandle: a, controllerPublishSecretRef: {name: a, namespace: b}, nodeStageSecretRef: {name: a, namespace: b}, nodeExpandSecretRef: {name: a, namespace: b}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: host}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], persistentVolumeReclaimPolicy: Recycle, hostPath: {path: /a, type: Directory}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: nfs}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], mountOptions: [hard], nfs: {server: a, path: /a}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: gce}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], gcePersistentDisk: {pdName: a}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: aws}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], awsElasticBlockStore: {volumeID: a}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: gluster}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], glusterfs: {endpoints: a, path: a, endpointsNamespace: a}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: rbd}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], rbd: {monitors: [a], image: a, secretRef: {name: a}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: ceph}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], cephfs: {monitors: [a]}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: iscsi}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], iscsi: {targetPortal: a, iqn: naa.0123456789ABCDEF0123456789ABCDEF, lun: 0, chapAuthDiscovery: true, secretRef: {name: a}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: cinder}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], cinder: {volumeID: a, secretRef: {name: a, namespace: b}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: fc}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], fc: {wwids: [a]}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: flex}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], flexVolume: {driver: a}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: azure-file}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], azureFile: {secretName: a, shareName: a, secretNamespace: a}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: scaleio}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], scaleIO: {gateway: a, system: a, volumeName: a, secretRef: {name: a}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: storageos}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageos: {volumeName: a, secretRef: {name: a, namespace: b}}}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: zonal}, provisioner: kubernetes.io/No-Provisioner, reclaimPolicy: Retain, allowedTopologies: [{matchLabelExpressions: [{key: failure-domain.beta.kubernetes.io/zone, values: [a, web]}]}]}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: a.example.com}, spec: {fsGroupPolicy: File, volumeLifecycleModes: [Persistent, Ephemeral], nodeAllocatableUpdatePeriodSeconds: 60, tokenRequests: [{audience: a, expirationSeconds: 600}]}}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, spec: {drivers: [{name: a.example.com, nodeID: a, topologyKeys: [example.com/zone], allocatable: {count: 1}}]}}
---
{apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: a}, storageClassName: fast, capacity: 1Gi, nodeTopology: {matchLabels: {a: b}}}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: a}, spec: {attacher: a.example.com, nodeName: node-1, source: {persistentVolumeName: a}}}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: gold}, driverName: a.example.com, parameters: {a: b}}
