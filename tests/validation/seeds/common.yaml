# Valid objects, model-written, from which mutants.py derives its cases.
apiVersion: v1
kind: Pod
metadata: {name: full, labels: {app.kubernetes.io/name: web}, annotations: {example.com/owner: shop}}
spec:
  restartPolicy: Always
  serviceAccountName: web
  hostname: web
  subdomain: shop
  nodeSelector: {disk: ssd}
  activeDeadlineSeconds: 600
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.53], searches: [shop.example.com], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 192.0.2.7, hostnames: [db.local]}]
  securityContext: {runAsUser: 1000, fsGroup: 2000, supplementalGroups: [3000], seccompProfile: {type: Localhost, localhostProfile: web.json}, sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]}
  tolerations: [{key: pool, operator: Equal, value: web, effect: NoExecute, tolerationSeconds: 30}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]
  affinity:
    nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: arch, operator: In, values: [amd64]}]}]}}
    podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 50, podAffinityTerm: {topologyKey: host, labelSelector: {matchExpressions: [{key: app, operator: Exists}]}}}]}
  initContainers: [{name: proxy, image: "proxy:2", restartPolicy: Always, startupProbe: {tcpSocket: {port: 15000}}}]
  containers:
    - name: app
      image: "web:1"
      ports: [{name: http, containerPort: 8080}, {name: dns, containerPort: 53, hostPort: 5353, protocol: UDP}]
      env:
        - {name: MODE, value: fast}
        - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        - {name: CORES, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
        - {name: KEY, valueFrom: {secretKeyRef: {name: keys, key: api}}}
      envFrom: [{prefix: APP_, configMapRef: {name: settings}}]
      resources: {requests: {cpu: 100m, memory: 64Mi, example.com/gpu: "1"}, limits: {cpu: "1", memory: 128Mi, example.com/gpu: "1"}}
      livenessProbe: {httpGet: {path: /live, port: http, httpHeaders: [{name: X-Probe, value: a}]}, periodSeconds: 5}
      readinessProbe: {grpc: {port: 9090}}
      lifecycle: {preStop: {sleep: {seconds: 5}}}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: settings, mountPath: /etc/app, subPath: app.yaml}, {name: scratch, mountPath: /tmp}, {name: token, mountPath: /token}]
      volumeDevices: [{name: disk, devicePath: /dev/data}]
  volumes:
    - {name: settings, configMap: {name: settings, items: [{key: a, path: app.yaml, mode: 256}]}}
    - {name: scratch, emptyDir: {sizeLimit: 1Gi}}
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
    - {name: logs, hostPath: {path: /var/log, type: Directory}}
    - {name: token, projected: {sources: [{serviceAccountToken: {path: token, expirationSeconds: 3600}}, {downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  minReadySeconds: 10
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "web:1", ports: [{containerPort: 80}]}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "db:1", volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}
  selector: {matchExpressions: [{key: app, operator: In, values: [agent]}]}
  template: {metadata: {labels: {app: agent}}, spec: {hostNetwork: true, containers: [{name: agent, image: "agent:1", ports: [{containerPort: 9100, hostPort: 9100}]}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 2
  backoffLimit: 3
  podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {containerName: run, operator: In, values: [2, 3]}}]}
  template: {spec: {restartPolicy: Never, containers: [{name: run, image: "tool:1"}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "15 3 * * 1-5"
  timeZone: Europe/Oslo
  concurrencyPolicy: Forbid
  jobTemplate: {spec: {template: {spec: {restartPolicy: OnFailure, containers: [{name: run, image: "tool:1"}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, sessionAffinity: ClientIP, ports: [{name: http, port: 80, targetPort: http, appProtocol: http}, {name: tls, port: 443, targetPort: 8443}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: edge}, spec: {type: LoadBalancer, externalTrafficPolicy: Cluster, loadBalancerSourceRanges: [192.0.2.0/24], selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: outside}, spec: {type: ExternalName, externalName: db.example.com}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  ingressClassName: edge
  tls: [{hosts: [shop.example.com], secretName: shop}]
  rules: [{host: "*.example.com", http: {paths: [{path: /api, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{namespaceSelector: {matchLabels: {team: shop}}}], ports: [{protocol: TCP, port: 8000, endPort: 8080}]}]
  egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.128/25]}}]}]
---
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: edge}, spec: {controller: example.com/edge, parameters: {apiGroup: example.com, kind: Edge, name: main}}}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: outside-1}, addressType: IPv4, ports: [{name: http, port: 80}], endpoints: [{addresses: [192.0.2.9]}]}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, immutable: true, data: {app.yaml: "a: 1"}, binaryData: {logo: AAEC}}
---
{apiVersion: v1, kind: Secret, metadata: {name: shop}, type: kubernetes.io/tls, stringData: {tls.crt: a, tls.key: b}}
---
{apiVersion: v1, kind: Secret, metadata: {name: registry}, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}"}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web, finalizers: [example.com/hold]}, imagePullSecrets: [{name: registry}]}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: disk}, spec: {storageClassName: fast, accessModes: [ReadWriteOncePod], resources: {requests: {storage: 5Gi}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {capacity: {storage: 5Gi}, accessModes: [ReadWriteOnce], csi: {driver: disk.example.com, volumeHandle: d1}}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: disk.example.com, parameters: {tier: ssd}, volumeBindingMode: WaitForFirstConsumer}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: shop}}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: bounds}, spec: {limits: [{type: Container, min: {cpu: 10m}, defaultRequest: {cpu: 100m}, default: {cpu: 500m}, max: {cpu: "2"}}]}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: share}, spec: {hard: {pods: "10", requests.cpu: "4"}, scopes: [NotTerminating]}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: runsc, overhead: {podFixed: {cpu: 50m}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 50%, selector: {matchLabels: {app: web}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 5
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]
  behavior: {scaleDown: {stabilizationWindowSeconds: 60, policies: [{type: Pods, value: 1, periodSeconds: 30}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: prober}, rules: [{nonResourceURLs: [/metrics], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}, subjects: [{kind: Group, name: devs}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: prober}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: prober}, subjects: [{kind: ServiceAccount, name: web, namespace: default}]}
