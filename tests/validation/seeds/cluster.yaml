# Valid configuration and cluster objects, model-written.
apiVersion: v1
kind: Node
metadata: {name: node-1, labels: {a: b}, annotations: {scheduler.alpha.kubernetes.io/taints: '[{"key":"a","effect":"NoSchedule"}]'}}
spec: {podCIDR: 10.1.0.0/24, podCIDRs: [10.1.0.0/24, "2001:db8::/64"], providerID: "a://b", taints: [{key: a, value: b, effect: NoSchedule}, {key: web, effect: NoExecute}]}
status: {capacity: {cpu: "2", pods: "10"}, addresses: [{type: InternalIP, address: 192.0.2.1}]}
---
{apiVersion: v1, kind: Namespace, metadata: {name: held}, spec: {finalizers: [example.com/hold]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: open, finalizers: [orphan], ownerReferences: [{apiVersion: v1, kind: Pod, name: a, uid: a1}]}, data: {a: b, web: c}, binaryData: {b: AAEC}}
---
{apiVersion: v1, kind: Secret, metadata: {name: fixed}, immutable: true, data: {a: AAEC}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, type: kubernetes.io/basic-auth, stringData: {username: a}}
---
{apiVersion: v1, kind: Secret, metadata: {name: ssh}, type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: a}}
---
{apiVersion: v1, kind: Secret, metadata: {name: docker}, type: kubernetes.io/dockercfg, stringData: {.dockercfg: "{}"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: token, annotations: {kubernetes.io/service-account.name: web}}, type: kubernetes.io/service-account-token}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: strict, annotations: {kubernetes.io/enforce-mountable-secrets: "true"}}, secrets: [{name: a}]}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: more}, spec: {limits: [{type: Pod, min: {cpu: 100m}, max: {cpu: "1", memory: 1Gi}, maxLimitRequestRatio: {cpu: "2"}}, {type: PersistentVolumeClaim, min: {storage: 1Gi}}, {type: Container, default: {example.com/gpu: "1"}}]}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: classes}, spec: {hard: {cpu: "1", limits.memory: 1Gi, count/pods: "1", requests.example.com/gpu: "1"}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [a]}, {scopeName: Terminating, operator: Exists}]}}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: counts}, spec: {hard: {services: "1", requests.storage: 1Gi, hugepages-2Mi: 2Mi}}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: meek}, value: -1, preemptionPolicy: Never}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: placed}, handler: a, scheduling: {nodeSelector: {beta.kubernetes.io/arch: amd64}, tolerations: [{key: a, operator: Exists}]}}
---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: leader}, spec: {holderIdentity: a, leaseDurationSeconds: 15, leaseTransitions: 1}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "shop:all"}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: "shop:view"}, roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: a}, {kind: ServiceAccount, name: a}]}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: shop}
spec:
  matchingPrecedence: 5000
  priorityLevelConfiguration: {name: workload-low}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects: [{kind: ServiceAccount, serviceAccount: {name: web, namespace: shop}}, {kind: User, user: {name: a}}, {kind: Group, group: {name: a}}]
      resourceRules: [{verbs: [get, list], apiGroups: [""], resources: ["*"], namespaces: [shop]}]
      nonResourceRules: [{verbs: ["*"], nonResourceURLs: [/healthz/*]}]
---
{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, metadata: {name: shop}, spec: {type: Limited, limited: {nominalConcurrencyShares: 1, lendablePercent: 10, borrowingLimitPercent: 10, limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4, queueLengthLimit: 10}}}}}
