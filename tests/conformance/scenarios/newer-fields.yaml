about: "The fields that each release defaults, keeps or drops before validators see an object."
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: idle}}
  - {apiVersion: v1, kind: Node, metadata: {name: a, labels: {topology.kubernetes.io/zone: z, topology.kubernetes.io/region: r}}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: idle}, spec: {hard: {pods: "0"}, scopes: [BestEffort]}, status: {hard: {pods: "0"}, used: {pods: "0"}}}
  - &pod {apiVersion: v1, kind: Pod, metadata: &meta {name: p, namespace: default}, spec: &spec {automountServiceAccountToken: false, containers: [&app {name: app, image: "app:1"}]}}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: show}
    spec:
      matchConstraints: {resourceRules: [{apiGroups: ["", apps, batch, autoscaling, storage.k8s.io, resource.k8s.io], apiVersions: ["*"], operations: [CREATE], resources: [pods, statefulsets, jobs, horizontalpodautoscalers, csidrivers, resourceclaims]}]}
      auditAnnotations:
        - {key: spec, valueExpression: "'%s'.format([dyn(object.?spec.template.orValue(null) == null ? object.spec : [object.spec.?updateStrategy.orValue(0), object.spec.?scheduling.orValue(0)])])"}
        - {key: class, valueExpression: "string(object.?status.qosClass.orValue('none'))"}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: show}, spec: {policyName: show, validationActions: [Audit]}}
requests:
  - {name: a Pod on a node gets its zone and region, verb: create, object: {<<: *pod, metadata: &new {name: q, namespace: default}, spec: {<<: *spec, nodeName: a}}}
  - {name: a Binding gets them too, verb: create, subresource: binding, target: *pod, object: {apiVersion: v1, kind: Binding, metadata: *meta, target: {kind: Node, name: a}}}
  - name: the fields that 1.35 switched on
    since: "1.35"
    verb: create
    object:
      <<: *pod
      metadata: *new
      spec:
        <<: *spec
        hostnameOverride: h
        volumes: [{name: image, image: {reference: "data:1"}}, {name: latest, image: {reference: data}}, {name: env, emptyDir: {}}]
        containers:
          - <<: *app
            restartPolicy: Never
            restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [3]}}]
            env: [{name: A, valueFrom: {fileKeyRef: {volumeName: env, path: f, key: A}}}]
  - {name: a workload reference, since: "1.35", until: "1.35", verb: create, object: {<<: *pod, metadata: *new, spec: {<<: *spec, workloadRef: {name: w, podGroup: g}}}}
  - {name: a scheduling group, since: "1.36", verb: create, object: {<<: *pod, metadata: *new, spec: {<<: *spec, schedulingGroup: {podGroupName: g}}}}
  - name: certificates and trust bundles
    verb: create
    object: {<<: *pod, metadata: *new, spec: {<<: *spec, volumes: [{name: v, projected: {sources: [{podCertificate: {signerName: example.com/s, keyType: ED25519, credentialBundlePath: b}}, {clusterTrustBundle: {name: t, path: t}}]}}]}}
  - name: the alpha fields of 1.37
    since: "1.37"
    verb: create
    object:
      <<: *pod
      metadata: *new
      spec:
        <<: *spec
        evictionResponders: [{name: example.com/r, priority: 1}]
        volumes:
          - {name: a, emptyDir: {mode: 448}}
          - {name: b, configMap: {name: c, defaultUser: 5, items: [{key: k, path: p, user: 6}]}}
          - {name: c, secret: {secretName: c, defaultUser: 5, items: [{key: k, path: p, user: 6}]}}
          - {name: d, downwardAPI: {defaultUser: 5, items: &down [{path: p, user: 6, fieldRef: {fieldPath: metadata.name}}]}}
          - {name: e, projected: {defaultUser: 5, sources: [{serviceAccountToken: {path: t, user: 6}}, {downwardAPI: {items: *down}}, {secret: {name: s, items: [{key: k, path: s, user: 6}]}}]}}
        containers:
          - <<: *app
            volumeMounts: [{name: a, mountPath: /a, bindMountOptions: [noexec]}]
            livenessProbe: {httpGet: {port: 80, protocol: HTTP2}}
            readinessProbe: {grpc: {port: 80, mode: TLS}}
  - {name: the Pod's own limits, verb: create, object: {<<: *pod, metadata: *new, spec: {<<: *spec, resources: {limits: {cpu: "2", memory: 1Gi}}, containers: [{<<: *app, resources: {requests: {cpu: "1"}}}]}}}
  - {name: the Pod's own request and the containers' limits, verb: create, object: {<<: *pod, metadata: *new, spec: {<<: *spec, resources: {requests: {cpu: "3"}}, containers: [{<<: *app, resources: {limits: {cpu: "1", memory: 1Gi}}}]}}}
  - {name: a container without a limit, verb: create, object: {<<: *pod, metadata: *new, spec: {<<: *spec, resources: {requests: {cpu: "3"}}, initContainers: [{<<: *app, name: setup}], containers: [{<<: *app, resources: {limits: {cpu: "1", memory: 1Gi, hugepages-2Mi: 2Mi}}}]}}}
  - {name: empty resources and the class, verb: create, object: {<<: *pod, metadata: {name: q, namespace: idle}, spec: {<<: *spec, resources: {}, containers: [{<<: *app, resources: {requests: {cpu: "1"}}}]}}}
  - {name: a StatefulSet's maxUnavailable, verb: create, object: &set {apiVersion: apps/v1, kind: StatefulSet, metadata: *new, spec: &setSpec {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: *spec}}}}
  - {name: a StatefulSet that names its strategy, verb: create, object: {<<: *set, spec: {<<: *setSpec, updateStrategy: {type: RollingUpdate}}}}
  - {name: a StatefulSet that gives maxUnavailable, verb: create, object: {<<: *set, spec: {<<: *setSpec, updateStrategy: {rollingUpdate: {maxUnavailable: 2}}}}}
  - {name: an autoscaler's tolerance, verb: create, object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: *new, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}, maxReplicas: 2, behavior: {scaleUp: {tolerance: 50m}}}}}
  - {name: a driver's defaults, verb: create, object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: d}, spec: {nodeAllocatableUpdatePeriodSeconds: 60}}}
  - {name: a claim's capacity and tolerations, verb: create, object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: *new, spec: {devices: {requests: [{name: r, exactly: {deviceClassName: c, capacity: {requests: {memory: 1Gi}}, tolerations: [{key: k, value: v}]}}]}}}}
