# Valid Pods, model-written, that between them use every volume source and most fields.
apiVersion: v1
kind: Pod
metadata: {name: volumes}
spec:
  containers: [{name: app, image: "web:1"}]
  volumes:
    - {name: git, gitRepo: {repository: "https://git.example.com/a", directory: src}}
    - {name: gce, gcePersistentDisk: {pdName: d, partition: 1}}
    - {name: aws, awsElasticBlockStore: {volumeID: v, partition: 2}}
    - {name: keys, secret: {secretName: keys, defaultMode: 256, items: [{key: a, path: a/b, mode: 256}]}}
    - {name: nfs, nfs: {server: nfs.example.com, path: /share}}
    - {name: iscsi, iscsi: {targetPortal: "192.0.2.1:3260", iqn: "iqn.2001-04.com.example:disk", lun: 1, chapAuthSession: true, secretRef: {name: chap}, initiatorName: "eui.0123456789ABCDEF"}}
    - {name: gluster, glusterfs: {endpoints: gluster, path: vol}}
    - {name: flocker, flocker: {datasetName: a}}
    - {name: rbd, rbd: {monitors: ["192.0.2.1:6789"], image: a}}
    - {name: cinder, cinder: {volumeID: v, secretRef: {name: a}}}
    - {name: ceph, cephfs: {monitors: ["192.0.2.1:6789"]}}
    - {name: quobyte, quobyte: {registry: "a.example.com:7861", volume: v, tenant: t}}
    - {name: fc, fc: {targetWWNs: [500a0982991b8dc5], lun: 2}}
    - {name: flex, flexVolume: {driver: example.com/lvm, options: {size: "1"}}}
    - {name: azure-file, azureFile: {secretName: a, shareName: b}}
    - {name: vsphere, vsphereVolume: {volumePath: a.vmdk}}
    - {name: photon, photonPersistentDisk: {pdID: a}}
    - {name: portworx, portworxVolume: {volumeID: a}}
    - {name: azure-disk, azureDisk: {diskName: a, diskURI: "https://a.example.com/a.vhd"}}
    - {name: azure-managed, azureDisk: {diskName: a, kind: Managed, diskURI: /subscriptions/a}}
    - {name: storageos, storageos: {volumeName: a, volumeNamespace: b, secretRef: {name: a}}}
    - {name: scaleio, scaleIO: {gateway: "https://a.example.com", system: a, volumeName: a, secretRef: {name: a}}}
---
apiVersion: v1
kind: Pod
metadata: {name: projections, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: a1, controller: true}], finalizers: [example.com/hold]}
spec:
  serviceAccountName: web
  containers:
    - name: app
      image: "web:1"
      securityContext: {privileged: true}
      env: [{name: A, value: a}, {name: A, value: $(A)b}, {name: L, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}, {name: C, valueFrom: {configMapKeyRef: {name: a, key: b}}}, {name: M, valueFrom: {resourceFieldRef: {resource: requests.memory, divisor: 1Mi}}}]
      envFrom: [{secretRef: {name: keys}}]
      volumeMounts:
        - {name: csi, mountPath: /csi, mountPropagation: Bidirectional}
        - {name: down, mountPath: /down, readOnly: true, recursiveReadOnly: IfPossible}
        - {name: all, mountPath: /all, subPathExpr: $(A)}
      volumeDevices: [{name: own, devicePath: /dev/own}]
  volumes:
    - {name: csi, csi: {driver: secrets.example.com, nodePublishSecretRef: {name: a}, volumeAttributes: {a: b}}}
    - {name: down, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: "metadata.annotations['a']"}}, {path: b, mode: 256, resourceFieldRef: {containerName: app, resource: limits.hugepages-2Mi, divisor: 1Ki}}]}}
    - name: all
      projected:
        defaultMode: 256
        sources: [{secret: {name: a, items: [{key: a, path: a}]}}, {configMap: {name: a, items: [{key: a, path: web}]}}, {downwardAPI: {items: [{path: c, fieldRef: {fieldPath: metadata.uid}}]}}, {serviceAccountToken: {path: t}}]
    - {name: own, ephemeral: {volumeClaimTemplate: {metadata: {labels: {a: b}}, spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}}}}}
    - {name: memory, emptyDir: {medium: Memory}}
---
# Fields whose gates are off in some releases.
apiVersion: v1
kind: Pod
metadata: {name: newer}
spec:
  hostnameOverride: web.example.com
  serviceAccountName: web
  os: {name: linux}
  restartPolicy: Never
  initContainers: [{name: setup, image: "tool:1", restartPolicy: Never}]
  containers:
    - name: app
      image: "web:1"
      restartPolicy: Never
      restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
      lifecycle: {stopSignal: SIGUSR1, postStart: {exec: {command: [a]}}}
      env: [{name: F, valueFrom: {fileKeyRef: {volumeName: files, path: a.env, key: F}}}]
      volumeMounts: [{name: model, mountPath: /model}]
  volumes:
    - {name: files, emptyDir: {}}
    - {name: model, image: {reference: "model:1", pullPolicy: Always}}
    - name: trust
      projected:
        sources:
          - {clusterTrustBundle: {signerName: example.com/a, labelSelector: {matchLabels: {a: b}}, path: a}}
          - {clusterTrustBundle: {name: "example.com:a:b", path: b}}
          - {podCertificate: {signerName: example.com/a, keyType: ED25519, maxExpirationSeconds: 3600, keyPath: k, certificateChainPath: c}}
---
apiVersion: v1
kind: Pod
metadata:
  name: placed
  labels: {app: web, a: b}
  annotations: {controller.kubernetes.io/pod-deletion-cost: "5", scheduler.alpha.kubernetes.io/tolerations: '[{"key":"a","operator":"Exists"}]'}
spec:
  schedulingGates: [{name: example.com/wait}]
  readinessGates: [{conditionType: example.com/ready}]
  priorityClassName: urgent
  preemptionPolicy: Never
  runtimeClassName: sandbox
  imagePullSecrets: [{name: registry}]
  nodeSelector: {beta.kubernetes.io/os: linux}
  tolerations: [{operator: Exists}, {key: a, effect: NoSchedule}]
  topologySpreadConstraints:
    - {maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, matchLabelKeys: [a], labelSelector: {matchLabels: {app: web}}}
    - {maxSkew: 2, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-1]}], matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]}]}
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: node-role.kubernetes.io/master, operator: Exists}, {key: a, operator: NotIn, values: [b]}]}}]
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, namespaces: [shop], namespaceSelector: {matchLabels: {a: b}}, matchLabelKeys: [a], mismatchLabelKeys: [web], labelSelector: {matchExpressions: [{key: app, operator: In, values: [db]}]}}]
  containers: [{name: app, image: "web:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: sized}
spec:
  nodeName: node-1
  resources: {requests: {cpu: "1", memory: 256Mi}, limits: {cpu: "2", memory: 512Mi, hugepages-2Mi: 8Mi}}
  resourceClaims: [{name: gpu, resourceClaimName: gpu}, {name: nic, resourceClaimTemplateName: nic}]
  initContainers: [{name: setup, image: "tool:1", resources: {requests: {cpu: 100m}}}]
  containers:
    - name: app
      image: "web:1"
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: RestartContainer}]
      resources: {claims: [{name: gpu, request: a}, {name: nic}], requests: {cpu: 100m, memory: 64Mi, ephemeral-storage: 1Gi}, limits: {memory: 128Mi, hugepages-2Mi: 4Mi}}
---
apiVersion: v1
kind: Pod
metadata: {name: resized}
spec:
  initContainers: [{name: setup, image: "tool:1", resources: {limits: {cpu: 100m, memory: 64Mi}}}, {name: proxy, image: "proxy:1", restartPolicy: Always, resources: {limits: {cpu: 100m, memory: 64Mi}}, lifecycle: {preStop: {httpGet: {port: 80}}}}]
  containers:
    - {name: app, image: "web:1", resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: "1", memory: 128Mi}}, ports: [{containerPort: 80, hostPort: 80, hostIP: 192.0.2.1}], readinessProbe: {exec: {command: [a]}}}
    - {name: web, image: "web:1", ports: [{name: web, containerPort: 81}], startupProbe: {httpGet: {port: 81, scheme: HTTPS}, terminationGracePeriodSeconds: 5}}
---
apiVersion: v1
kind: Pod
metadata:
  name: confined
  annotations:
    container.apparmor.security.beta.kubernetes.io/app: localhost/web
    container.seccomp.security.alpha.kubernetes.io/app: localhost/a.json
    seccomp.security.alpha.kubernetes.io/pod: runtime/default
spec:
  hostUsers: false
  shareProcessNamespace: true
  securityContext: {runAsGroup: 1, fsGroupChangePolicy: Always, supplementalGroupsPolicy: Strict, seLinuxChangePolicy: Recursive, seccompProfile: {type: RuntimeDefault}, appArmorProfile: {type: RuntimeDefault}, sysctls: [{name: kernel.shm_rmid_forced, value: "1"}, {name: net/ipv4/ip_forward, value: "1"}]}
  containers:
    - name: app
      image: "web:1"
      securityContext: {procMount: Unmasked, runAsUser: 1, allowPrivilegeEscalation: true, capabilities: {add: [CAP_SYS_ADMIN]}, appArmorProfile: {type: Localhost, localhostProfile: web}, seccompProfile: {type: Localhost, localhostProfile: a.json}}
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  hostNetwork: true
  securityContext: {windowsOptions: {hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM', gmsaCredentialSpecName: web}}
  containers: [{name: app, image: "web:1", ports: [{containerPort: 80}], securityContext: {windowsOptions: {hostProcess: true, runAsUserName: web, gmsaCredentialSpec: "{}"}}}]
---
{apiVersion: v1, kind: Pod, metadata: {name: mirror, annotations: {kubernetes.io/config.mirror: a}}, spec: {nodeName: node-1, hostPID: true, hostIPC: true, containers: [{name: app, image: "web:1"}]}}
---
{apiVersion: v1, kind: PodTemplate, metadata: {name: web}, template: {metadata: {labels: {app: web}, annotations: {a: b}}, spec: {containers: [{name: app, image: "web:1"}]}}}
