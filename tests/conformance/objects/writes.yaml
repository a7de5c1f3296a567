# Objects to create, each with merge patches to send after it. record_objects.py records them.
- create:
    apiVersion: v1
    kind: Pod
    metadata: {name: plain, generation: 7, labels: &labels {app: web}}
    spec: &pod {containers: [{name: app, image: "web:1"}]}
    status: {phase: Running}
  then:
    - &label {metadata: {labels: {a: b}, generation: 9}}
    - {spec: {activeDeadlineSeconds: 5}, status: {phase: Failed}}
    - {subresource: status, metadata: &touch {labels: {c: d}, annotations: {c: d}, finalizers: [a.io/b]}, spec: {activeDeadlineSeconds: 4},
       status: {phase: Running, qosClass: null, podIP: 10.1.1.1, observedGeneration: 1}}
    - {subresource: status, status: {observedGeneration: null}}
    - {subresource: ephemeralcontainers, metadata: {labels: {e: f}}, spec: {activeDeadlineSeconds: 3, ephemeralContainers: [{name: debug, image: sh}]}}
- create:
    apiVersion: v1
    kind: Pod
    metadata: {generateName: guaranteed-}
    spec: {containers: [{name: app, image: web, resources: {limits: {cpu: 1, memory: 1Gi}}}]}
  then:
    - {subresource: resize, metadata: {labels: {e: f}}, spec: {containers: [{name: app, image: other, resources: {limits: {cpu: 2, memory: 1Gi}}}]}}
- create: {apiVersion: v1, kind: Pod, metadata: {name: burstable}, spec: {<<: *pod, initContainers: [{name: init, image: web, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}
- create: {apiVersion: v1, kind: Pod, metadata: {name: zero}, spec: {containers: [{name: app, image: web, resources: {limits: {cpu: 0, ephemeral-storage: 1}}}]}}
- create: {apiVersion: v1, kind: Pod, metadata: {name: pod-level}, spec: {<<: *pod, resources: {limits: {cpu: 1, memory: 1Gi}}}}
- create: {apiVersion: v1, kind: Pod, metadata: {name: pod-level-empty}, spec: {resources: {}, containers: [{name: app, image: web, resources: {limits: {cpu: 1}}}]}}
- create:
    apiVersion: v1
    kind: Pod
    metadata:
      name: scheduling
      labels: {app: web, tier: front}
      annotations:
        container.apparmor.security.beta.kubernetes.io/a: localhost/strict
        container.apparmor.security.beta.kubernetes.io/b: runtime/default
        container.apparmor.security.beta.kubernetes.io/c: unconfined
        pod.beta.kubernetes.io/init-containers: "[]"
    spec:
      securityContext: {appArmorProfile: {type: RuntimeDefault}}
      containers: [{name: a, image: web}, {name: b, image: web}, {name: c, image: web}]
      schedulingGates: [{name: wait}]
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [app, absent]}
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [&term {topologyKey: zone, labelSelector: {}, matchLabelKeys: [app], mismatchLabelKeys: [tier]}]
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: *term}]
- create:
    apiVersion: v1
    kind: Pod
    metadata: {name: gated}
    spec: &gated
      hostnameOverride: other
      hostUsers: false
      os: {name: linux}
      volumes:
        - {name: image, image: {reference: "data:1"}}
        - {name: scratch}
        - {name: trust, projected: {sources: [{clusterTrustBundle: {name: a, path: a}}, {podCertificate: {signerName: a.io/b, keyType: ED25519, keyPath: k}}]}}
      containers:
        - name: app
          image: web
          lifecycle: {stopSignal: SIGUSR1}
          restartPolicy: Never
          restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1, -2]}}]
          volumeMounts: [{name: scratch, mountPath: /scratch}]
- create: {apiVersion: v1, kind: PodTemplate, metadata: {name: web}, template: &template {metadata: {labels: *labels}, spec: *pod}}
  then: [*label, {template: {spec: {hostname: a}}}]
- create: {apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {template: *template}, status: {replicas: 2}}
  then: &scalable
    - *label
    - {metadata: {annotations: {a: b}}}
    - {spec: {minReadySeconds: 3}, status: {observedGeneration: 5}}
    - {subresource: status, metadata: *touch, spec: {minReadySeconds: 4}, status: {observedGeneration: 1}}
    - {subresource: scale, spec: {replicas: 3}}
- create: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: &workload {selector: {matchLabels: *labels}, template: *template}}
  then: *scalable
- create: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}, spec: *workload}
  then: *scalable
- create:
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: web}
    spec:
      <<: *workload
      updateStrategy: {rollingUpdate: {maxUnavailable: 2}}
      volumeClaimTemplates: [{metadata: {name: data}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  then: *scalable
- create: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: web}, spec: *workload}
  then: [*label, {spec: {minReadySeconds: 3}}, {spec: {template: {spec: {hostname: a}}}}, {subresource: status, metadata: *touch, status: {numberReady: 1}}]
- create: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: web}, revision: 1, data: {a: 1}}
- create: {apiVersion: batch/v1, kind: Job, metadata: {name: bare}, spec: &job {template: {spec: {<<: *pod, restartPolicy: Never}}}, status: {active: 1}}
  then: [*label, {spec: {parallelism: 2}}, {subresource: status, metadata: *touch, status: {active: 1}}]
- create: {apiVersion: batch/v1, kind: Job, metadata: {generateName: inherits-}, spec: &labelled {template: {metadata: {labels: *labels}, spec: {<<: *pod, restartPolicy: Never}}}}
- create: {apiVersion: batch/v1, kind: Job, metadata: {name: labelled, labels: {own: label}}, spec: *labelled}
- create: {apiVersion: batch/v1, kind: Job, metadata: {name: manual}, spec: {<<: *labelled, manualSelector: true, selector: {matchLabels: *labels}}}
- create: {apiVersion: batch/v1, kind: CronJob, metadata: {name: web}, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
  then: [*label, {spec: {suspend: true}}, {subresource: status, metadata: *touch, status: {lastScheduleTime: "2020-01-01T00:00:00Z"}}]
- create: {apiVersion: v1, kind: Service, metadata: {name: allocated}, spec: {ports: [{port: 80}]}}
  then: [{spec: {clusterIP: null, clusterIPs: null, ipFamilies: null, ipFamilyPolicy: null}}, {spec: {type: ExternalName, externalName: a.io}}, {spec: {type: NodePort}}]
- create: {apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None}}
- create: {apiVersion: v1, kind: Service, metadata: {name: selecting}, spec: {clusterIP: None, selector: *labels}}
- create: {apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName, externalName: a.io}}
- create: {apiVersion: v1, kind: Service, metadata: {name: local}, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}}
- create: {apiVersion: v1, kind: Service, metadata: {name: portless}, spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{port: 80}]}}
- create:
    apiVersion: v1
    kind: Service
    metadata: {name: balanced}
    spec: {type: LoadBalancer, clusterIP: 10.96.0.9, externalTrafficPolicy: Local, healthCheckNodePort: 30002, ports: [{port: 80, nodePort: 30001}]}
  then:
    - {subresource: status, metadata: *touch, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}
    - {spec: {healthCheckNodePort: null, ports: [{port: 81}]}}
    - {spec: {type: ClusterIP}}
- create: {apiVersion: v1, kind: Endpoints, metadata: {name: web}, subsets: [{addresses: [{ip: 10.1.1.2}, {ip: 10.1.1.1}], ports: [{port: 80}]}]}
- create: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: web}, addressType: IPv4, endpoints: [{addresses: [10.1.1.1], deprecatedTopology: {a: b}}]}
  then: [*label, {metadata: {annotations: {a: b}}}, {ports: [{port: 80}]}]
- create: {apiVersion: v1, kind: Namespace, metadata: {generateName: shop-}, status: {phase: Terminating}}
  then: [{subresource: finalize, spec: {finalizers: [a.io/b]}}, {spec: {finalizers: []}}, {subresource: status, metadata: *touch, spec: {finalizers: []}}]
- create: {apiVersion: v1, kind: Node, metadata: {name: node}, spec: {podCIDR: 10.1.0.0/24, configSource: {configMap: {name: a}}}, status: {capacity: {cpu: 1}}}
  then: [{spec: {unschedulable: true}, status: {phase: Running}}, {subresource: status, metadata: *touch, spec: {unschedulable: false}, status: {phase: Running}}]
- create: {apiVersion: v1, kind: ConfigMap, metadata: {name: web, generation: 4}, data: {a: b}, binaryData: {b: YQ==, c: ""}}
  then: [{data: {a: c}}]
- create: {apiVersion: v1, kind: Secret, metadata: {name: web}, data: {a: YQ==}, stringData: {a: b, c: ""}}
- create: {apiVersion: v1, kind: ServiceAccount, metadata: {name: web}, secrets: [{name: a, namespace: b, kind: Secret}]}
- create: {apiVersion: v1, kind: ResourceQuota, metadata: {name: web}, spec: {hard: {pods: 1}}, status: {hard: {pods: 1}}}
  then: [{spec: {hard: {pods: 2}}}, {subresource: status, metadata: *touch, status: {used: {pods: 1}}}]
- create: {apiVersion: v1, kind: LimitRange, metadata: {name: web}, spec: {limits: [{type: Container, max: {cpu: 1}, min: {memory: 1Mi}}]}}
- create: {apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}}
  then: [*label, {subresource: status, metadata: *touch, status: {phase: Available}}, {subresource: status, status: {lastPhaseTransitionTime: null}}]
- create: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: clone}, spec: {<<: *claim, dataSource: {kind: PersistentVolumeClaim, name: a}}}
  then: [{spec: {dataSourceRef: null}}, {subresource: status, metadata: *touch, status: {phase: Bound}}]
- create: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: dropped}, spec: {<<: *claim, dataSource: &filler {apiGroup: a.io, kind: Filler, name: a}}}
- create: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: filled}, spec: {<<: *claim, dataSourceRef: *filler}}
- create: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: foreign}, spec: {<<: *claim, dataSourceRef: {<<: *filler, namespace: other}}}
- create: {apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: web}, eventTime: "2020-01-02T03:04:05.678901Z", action: a, reason: a, type: Normal,
           reportingController: a.io/b, reportingInstance: a, regarding: {namespace: default}}
- create:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: second}
    spec: {scaleTargetRef: &target {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 2, behavior: {scaleUp: {tolerance: 0.1}}}
  then: [{spec: {maxReplicas: 3}}, {subresource: status, metadata: *touch, status: {desiredReplicas: 1}}]
- create: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: first}, spec: {scaleTargetRef: *target, maxReplicas: 2}}
- create: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1}}
  then: [*label, {spec: {minAvailable: 50%}}, {subresource: status, metadata: *touch, status: {expectedPods: 1}}]
- create: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: [{host: a.io}]}}
  then: [*label, {spec: {ingressClassName: a}}, {subresource: status, metadata: *touch}]
- create: {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: web}, spec: {controller: a.io/b}}
  then: [{spec: {parameters: {kind: A, name: a}}}]
- create: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web}, spec: {egress: [{}]}}
  then: [*label, {spec: {ingress: [{}]}}]
- create: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: more}, spec: {cidrs: [10.97.0.0/24]},
           status: {conditions: [&condition {type: A, status: "True", reason: A, message: a, lastTransitionTime: "2020-01-01T00:00:00Z"}]}}
  then: [*label, {subresource: status, metadata: *touch}]
- create: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 10.97.0.1}, spec: {parentRef: {resource: services, name: a}}}
- create: {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: web}, spec: {holderIdentity: a, strategy: OldestEmulationVersion, preferredHolder: b}}
- create: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: web}, handler: a, overhead: {podFixed: {cpu: "0.0001"}}}
  then: [*label]
- create: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: web}, value: 1}
  then: [{description: a}]
- create: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web}, roleRef: {kind: Role, name: a}, subjects: [{kind: User, name: a}]}
- create: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: web}, provisioner: a.io/b}
- create: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: a.io}, spec: {nodeAllocatableUpdatePeriodSeconds: 60}}
  then: [*label, {spec: {requiresRepublish: true}}]
- create: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: web}, spec: {attacher: a.io, nodeName: a, source: {persistentVolumeName: a}}, status: {attached: true}}
  then: [{subresource: status, metadata: *touch, status: {attached: true}}]
- create: {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, metadata: {name: web}, spec: {priorityLevelConfiguration: {name: exempt}}}
- create: {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, metadata: {name: web}, spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}}
  then: [{spec: {limited: {lendablePercent: 1}}}, {subresource: status, metadata: *touch}]
- create: {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {extendedResourceName: a.io/gpu}}
  then: [{spec: {selectors: [{cel: {expression: "true"}}]}}]
- create:
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: gpu}
    spec: &devices
      devices:
        requests:
          - {name: a, exactly: {deviceClassName: gpu, tolerations: [{key: a}], capacity: {requests: {memory: 1}}}}
          - {name: b, firstAvailable: [{name: a, deviceClassName: gpu, tolerations: [{key: a}], capacity: {requests: {memory: 1}}}]}
  then: [{subresource: status, metadata: *touch}]
- create: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: gpu}, spec: {spec: *devices}}
- until: "1.35"  # later releases keep sharedCounters and devices in slices of their own
  create:
    apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: gpu}
    spec:
      driver: a.io
      nodeName: node
      pool: {name: a, resourceSliceCount: 1}
      sharedCounters: [{name: a, counters: {a: {value: 1}}}]
      devices:
        - {name: a, taints: [{key: a, effect: NoSchedule}], consumesCounters: [{counterSet: a, counters: {a: {value: 1}}}], bindsToNode: true,
           bindingConditions: [A], bindingFailureConditions: [B], allowMultipleAllocations: true, capacity: {memory: {value: 2, requestPolicy: {default: 1}}}}
  then: [{spec: {pool: {generation: 2}}}]
- create:
    apiVersion: certificates.k8s.io/v1
    kind: CertificateSigningRequest
    metadata: {name: web}
    spec: {signerName: a.io/b, usages: [client auth], username: other, groups: [other], extra: {a: [b]}, request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTk1FRUNBUUF3RGpFTU1Bb0dBMVVFQXd3RGQyVmlNQ293QlFZREsyVndBeUVBVHVubXlBVTdMbGc0NjVjTgpkUEI0Tm1INFU3ZjE3aC9kZjdrUXp3cEthYmlnQURBRkJnTXJaWEFEUVFCTnJaSXEwbHlPeUh6VUt2TDAyZTIvCjl2TDhwaVRMM2txYzN4cVRzWUk0M09waFdTeWFhSU8wYTBhd3RCREU2Tk9Oc3FrZjFvOGpmc3AzajBDTGZGME4KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==}
    status: {conditions: [{type: Approved, status: "True"}]}
  then:
    - {spec: {signerName: a.io/c}}
    - {subresource: status, metadata: *touch, status: {conditions: [{type: Seen, status: "True"}]}}
    - {subresource: approval, metadata: {labels: {e: f}}, status: {conditions: [{type: Approved, status: "True"}]}}
- create: {apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.a.io}, spec: {group: a.io, version: v1, groupPriorityMinimum: 1, versionPriority: 1}}
  then: [{spec: {versionPriority: 2}}, {subresource: status, metadata: *touch}]
- create:
    apiVersion: admissionregistration.k8s.io/v1
    kind: MutatingWebhookConfiguration
    metadata: {name: web}
    webhooks: &webhooks
      - name: a.example.com
        sideEffects: None
        admissionReviewVersions: [v1]
        clientConfig: {service: {name: a, namespace: a}}
        rules: &rules [{apiGroups: [unused.io], apiVersions: [v1], operations: [CREATE], resources: [things]}]
- create: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: web}, webhooks: *webhooks}
- create: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: web},
           spec: {matchConstraints: {resourceRules: *rules}, validations: [{expression: "true"}]}}
- create: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: web},
           spec: {policyName: web, validationActions: [Deny], matchResources: {}, paramRef: {name: a, parameterNotFoundAction: Deny}}}
- create: {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicy, metadata: {name: web},
           spec: {matchConstraints: {resourceRules: *rules}, reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'test', path: ''}]"}}]}}
- create: {apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: web}, spec: {policyName: web, matchResources: {}}}
- create:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: trains.rail.example.com}
    spec:
      group: rail.example.com
      scope: Namespaced
      names: {kind: Train, plural: trains}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}, scale: {specReplicasPath: .spec.speed, statusReplicasPath: .status.speed}}
          schema:
            openAPIV3Schema:
              type: object
              properties:
                status: {type: object, default: {}, properties: {speed: {type: integer, default: 0}}}
                spec:
                  type: object
                  properties:
                    speed: {type: integer, default: 80, minimum: 1, enum: [80, 90, 100]}
                    name: {type: string}
                    note: {type: string, nullable: true, default: none}
                    cars: {type: array, items: &car {type: object, default: {}, properties: {seats: {type: integer, default: 40}}}}
                    spare: {type: object, additionalProperties: *car}
                    crew: {type: object, additionalProperties: {type: string}}
                    anything: {type: object, additionalProperties: true}
                    extras: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {car: *car}}
                    freight: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object, properties: {car: *car}}}
                    embedded: {type: object, x-kubernetes-embedded-resource: true, properties: {spec: *car}}
        - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
- create:
    apiVersion: rail.example.com/v1
    kind: Train
    metadata: {name: full, labels: {}, generation: 3}
    unknown: 1
    status: {speed: 5}
    spec:
      speed: null
      name: null
      note: null
      unknown: 1
      cars: [null, {}, {seats: null, unknown: 1}]
      spare: {a: null, b: {unknown: 1}}
      crew: {a: null, b: c}
      anything: {a: null, b: {c: 1}, d: [{e: 1}], f: 2.0}
      extras: {a: null, b: {c: 1}, car: {unknown: 1}}
      freight: [{a: 1, car: {unknown: 1}}]
      embedded: {apiVersion: v1, kind: A, metadata: {name: a, labels: {}}, unknown: 1}
  then: [*label, {spec: {speed: 90}, status: {speed: 1}}, {subresource: status, metadata: *touch, spec: {speed: 100}, status: {speed: 2}}, {subresource: scale, spec: {replicas: 100}}]
- create: {apiVersion: rail.example.com/v2, kind: Train, metadata: {generateName: open-}, status: {speed: 5}}
  then: [{status: {speed: 6}}]
