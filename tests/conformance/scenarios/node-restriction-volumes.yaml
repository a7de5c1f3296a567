about: NodeRestriction follows in-tree volumes to their CSI drivers, knows each volume of a mirror pod, and compares claims by value.
flags: [--enable-admission-plugins=NodeRestriction, --disable-admission-plugins=ServiceAccount]
state:
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: writer}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: [create, update, patch, delete]}]}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: writer}, roleRef: {kind: ClusterRole, name: writer}, subjects: [{kind: Group, name: "system:nodes"}]}
  - &node {apiVersion: v1, kind: Node, metadata: {name: a}, spec: {taints: [{key: k, effect: NoExecute, timeAdded: "2026-01-01T00:00:00Z"}]}}
  - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: ebs.csi.aws.com}, spec: {tokenRequests: [{audience: aws}, {audience: ""}]}}
  - &volume {apiVersion: v1, kind: PersistentVolume, metadata: {name: ebs}, spec: {<<: &size {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}, awsElasticBlockStore: &ebs {volumeID: vol-1}}}
  - {<<: *volume, metadata: {name: nfs}, spec: {<<: *size, nfs: &nfs {server: s, path: /p}}}
  - {<<: *volume, metadata: {name: blob}, spec: {<<: *size, azureDisk: &blob {diskName: d, diskURI: "https://a.blob.example.com/c/d.vhd"}}}
  - &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ebs, namespace: default}, spec: &claimSpec {accessModes: [ReadWriteOnce], volumeName: ebs, resources: {requests: {storage: 1Gi}}}}
  - {<<: *claim, metadata: {name: nfs, namespace: default}, spec: {<<: *claimSpec, volumeName: nfs}}
  - {<<: *claim, metadata: {name: blob, namespace: default}, spec: {<<: *claimSpec, volumeName: blob}}
  - {<<: *claim, metadata: {name: unbound, namespace: default}, spec: {<<: *claimSpec, volumeName: ""}}
  - &pod {apiVersion: v1, kind: Pod, metadata: {name: inline, namespace: default}, spec: &running {<<: &spec {nodeName: a, containers: [&app {name: app, image: "app:1"}]}, serviceAccountName: default, volumes: [{name: v, awsElasticBlockStore: *ebs}]}}
  - {<<: *pod, metadata: {name: claimed, namespace: default}, spec: {<<: *running, volumes: [{name: v, persistentVolumeClaim: {claimName: ebs}}]}}
  - {<<: *pod, metadata: {name: shared, namespace: default}, spec: {<<: *running, volumes: [{name: v, persistentVolumeClaim: {claimName: nfs}}, {name: w, nfs: *nfs}]}}
  - {<<: *pod, metadata: {name: waiting, namespace: default}, spec: {<<: *running, volumes: [{name: v, persistentVolumeClaim: {claimName: unbound}}, {name: w, persistentVolumeClaim: {claimName: unbound}}]}}
  - {<<: *pod, metadata: {name: blob, namespace: default}, spec: {<<: *running, volumes: [{name: v, azureDisk: *blob}, {name: w, persistentVolumeClaim: {claimName: blob}}]}}
  - {<<: *pod, metadata: {name: odd, namespace: default}, spec: {<<: *running, volumes: [{name: v, awsElasticBlockStore: {volumeID: "aws://zone/disk-1"}}]}}
  - <<: *pod
    metadata: {name: every, namespace: default}
    spec:
      <<: *running
      volumes:
        - {name: a, gcePersistentDisk: {pdName: d}}
        - {name: b, cinder: {volumeID: d}}
        - {name: c, azureDisk: {diskName: d, diskURI: /subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/disks/d, kind: Managed}}
        - {name: d, azureFile: {secretName: s, shareName: d}}
        - {name: e, vsphereVolume: {volumePath: d}}
        - {name: f, portworxVolume: {volumeID: d}}
        - {name: g, rbd: &rbd {monitors: [m], image: d}}
requests:
  - &token
    name: an audience of an inline in-tree volume's driver
    verb: create
    user: &kubelet {username: "system:node:a", group: "system:nodes"}
    target: {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}
    subresource: token
    object: &request {apiVersion: authentication.k8s.io/v1, kind: TokenRequest, spec: {audiences: [aws], boundObjectRef: &ref {apiVersion: v1, kind: Pod, name: inline, uid: UID_OF(Pod/inline)}}}
  - {<<: *token, name: a driver's default audience, object: {<<: *request, spec: {boundObjectRef: *ref}}}
  - {<<: *token, name: an audience of a claimed in-tree volume's driver, object: {<<: *request, spec: {audiences: [aws], boundObjectRef: {<<: *ref, name: claimed, uid: UID_OF(Pod/claimed)}}}}
  - {<<: *token, name: volumes without a driver, object: {<<: *request, spec: {audiences: [aws], boundObjectRef: {<<: *ref, name: shared, uid: UID_OF(Pod/shared)}}}}
  - {<<: *token, name: an unbound claim twice, object: {<<: *request, spec: {audiences: [aws], boundObjectRef: {<<: *ref, name: waiting, uid: UID_OF(Pod/waiting)}}}}
  - {<<: *token, name: an unmanaged Azure disk, object: {<<: *request, spec: {audiences: [aws], boundObjectRef: {<<: *ref, name: blob, uid: UID_OF(Pod/blob)}}}}
  - {<<: *token, name: a malformed EBS volume, object: {<<: *request, spec: {audiences: [aws], boundObjectRef: {<<: *ref, name: odd, uid: UID_OF(Pod/odd)}}}}
  - {<<: *token, name: the driver of each in-tree volume, object: {<<: *request, spec: {audiences: [aws], boundObjectRef: {<<: *ref, name: every, uid: UID_OF(Pod/every)}}}}
  - name: a mirror pod with volumes that name no object
    verb: create
    user: *kubelet
    object: &mirror
      <<: *pod
      metadata: {name: p, namespace: default, annotations: {kubernetes.io/config.mirror: ""}, ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: UID_OF(Node/a), controller: true}]}
      spec: {<<: *spec, volumes: [{name: a, rbd: *rbd}, {name: b, nfs: *nfs}, {name: c}, {name: d, projected: {}}, {name: e, flexVolume: {driver: a/b}}]}
  - {name: a mirror pod with a volume's secret, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, rbd: {<<: *rbd, secretRef: {name: s}}}]}}}
  - {name: a mirror pod with a CSI volume's secret, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, csi: {driver: d, nodePublishSecretRef: {name: s}}}]}}}
  - {name: a mirror pod with a secret in a variable, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, containers: [{<<: *app, env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]}]}}}
  - {name: a mirror pod with a projected config map, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, projected: {sources: [{configMap: {name: c}}]}}]}}}
  - {name: a mirror pod with an unnamed secret, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, secret: {}}]}}}
  - {name: a mirror pod with an unnamed config map, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, configMap: {}}]}}}
  - {name: a mirror pod with an unnamed Azure secret, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, azureFile: {shareName: s}}]}}}
  - {name: a mirror pod with an unnamed projected secret, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, projected: {sources: [{secret: {}}]}}]}}}
  - {name: a mirror pod with an unnamed projected config map, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, projected: {sources: [{configMap: {}}]}}]}}}
  - {name: a mirror pod with an unnamed pull secret, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, imagePullSecrets: [{}]}}}
  - {name: a mirror pod with a trust bundle, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, projected: {sources: [{clusterTrustBundle: {name: b, path: b}}]}}]}}}
  - {name: a mirror pod with an empty projection, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, projected: {sources: [{}]}}]}}}
  - {name: a mirror pod with the old service account field, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, serviceAccount: default}}}
  - {name: a claim's size in other units, verb: patch, user: *kubelet, target: *claim, subresource: status, object: {spec: {resources: {requests: {storage: "1073741824"}}}}}
  - {name: a claim's attributes class, verb: patch, user: *kubelet, target: *claim, subresource: status, object: {status: {currentVolumeAttributesClassName: fast}}}
  - {name: a taint's time in another zone, verb: patch, user: *kubelet, target: *node, object: {spec: {taints: [{key: k, effect: NoExecute, timeAdded: "2026-01-01T01:00:00+01:00"}]}}}
  - {name: registering with a generated name, verb: create, user: *kubelet, object: {<<: *node, metadata: {generateName: a}}}
  - {name: registering with an owner, verb: create, user: {username: "system:node:b", group: "system:nodes"}, object: {<<: *node, metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: Namespace, name: default, uid: x}]}}}
  - {name: resizing its own pod, verb: patch, user: *kubelet, target: *pod, subresource: resize, object: {}}
  - {name: owners are checked before labels, verb: patch, user: *kubelet, target: *node, object: {metadata: {labels: {k8s.io/x: "y"}, ownerReferences: [{apiVersion: v1, kind: Namespace, name: default, uid: x}]}}}
  - {name: taints are checked before owners, verb: patch, user: *kubelet, target: *node, object: {spec: {taints: null}, metadata: {ownerReferences: [{apiVersion: v1, kind: Namespace, name: default, uid: x}]}}}
  - {name: the name is checked before labels, verb: create, user: *kubelet, object: {<<: *node, metadata: {name: c, labels: {k8s.io/x: "y"}}}}
  - {name: labels of the kubelet's own domains, verb: patch, user: *kubelet, target: *node, object: {metadata: {labels: {a.kubelet.kubernetes.io/x: "y", a.node.kubernetes.io/x: "y", beta.kubernetes.io/arch: "y", beta.kubernetes.io/os: "y", beta.kubernetes.io/instance-type: "y", failure-domain.beta.kubernetes.io/region: "y", failure-domain.beta.kubernetes.io/zone: "y", notk8s.io/x: "y", kubernetes.io: "y"}}}}
  - {name: a mirror pod with a claim after a local projection, verb: create, user: *kubelet, object: {<<: *mirror, spec: {<<: *spec, volumes: [{name: a, projected: {sources: [{downwardAPI: {}}]}}, {name: b, persistentVolumeClaim: {claimName: ebs}}]}}}
