# Valid workloads and their autoscalers, model-written.
{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}, spec: {replicas: 2, minReadySeconds: 1, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "web:1"}]}}}}
---
{apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {replicas: 2, minReadySeconds: 1, selector: {app: web}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "web:1"}]}}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web.v2}, spec: {strategy: {type: Recreate}, revisionHistoryLimit: 1, progressDeadlineSeconds: 100, selector: {matchExpressions: [{key: app, operator: Exists}]}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "web:1"}]}}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: queue}
spec:
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  revisionHistoryLimit: 2
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0, maxUnavailable: 10%}}
  selector: {matchLabels: {app: queue}}
  template: {metadata: {labels: {app: queue}}, spec: {volumes: [{name: data, emptyDir: {}}], containers: [{name: app, image: "queue:1", volumeDevices: [{name: data, devicePath: /dev/a}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: surge}, spec: {minReadySeconds: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}, selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: "a:1"}]}}}}
---
{apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: web-1}, revision: 1, data: {a: b}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: shards}
spec:
  completionMode: Indexed
  completions: 10
  parallelism: 10
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  activeDeadlineSeconds: 100
  ttlSecondsAfterFinished: 10
  managedBy: example.com/queue
  podReplacementPolicy: Failed
  successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 2}]}
  podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: NotIn, values: [1, 7]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
  template: {spec: {restartPolicy: Never, containers: [{name: run, image: "tool:1"}]}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: held}, spec: {suspend: true, manualSelector: true, selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {nodeSelector: {a: b}, restartPolicy: OnFailure, containers: [{name: run, image: "tool:1", resources: {requests: {cpu: "1"}}}]}}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: often}, spec: {schedule: "*/5 1-3,7 ? jan-JUN sun", startingDeadlineSeconds: 10, successfulJobsHistoryLimit: 1, jobTemplate: {metadata: {labels: {a: b}}, spec: {completions: 2, completionMode: Indexed, template: {spec: {restartPolicy: Never, containers: [{name: run, image: "tool:1"}]}}}}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: every}, spec: {schedule: "@every 1h30m", timeZone: Etc/UTC, jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: run, image: "tool:1"}]}}}}}}
---
{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: old}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5, targetCPUUtilizationPercentage: 50}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: many}
spec:
  scaleTargetRef: {apiVersion: v1, kind: ReplicationController, name: web}
  maxReplicas: 5
  metrics:
    - {type: Pods, pods: {metric: {name: a}, target: {type: AverageValue, averageValue: "1"}}}
    - {type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: web}, metric: {name: a, selector: {matchLabels: {a: b}}}, target: {type: Value, value: "1"}}}
    - {type: External, external: {metric: {name: a}, target: {type: Value, value: "1"}}}
    - {type: ContainerResource, containerResource: {name: memory, container: app, target: {type: AverageValue, averageValue: 1Gi}}}
  behavior: {scaleUp: {selectPolicy: Min, tolerance: 50m, policies: [{type: Percent, value: 10, periodSeconds: 60}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db}, spec: {maxUnavailable: 1, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchExpressions: [{key: app, operator: In, values: [db]}]}}}
