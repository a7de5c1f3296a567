about: "The plugins for gang scheduling, which is off by default."
since: "1.36"
serverFlags: [&gates "--feature-gates=GenericWorkload=true,GangScheduling=true,WorkloadAwarePreemption=true,WorkloadWithJob=true", --runtime-config=scheduling.k8s.io/v1alpha2=true]
flags: [*gates]
rewrite:
  "1.37":
    "GangScheduling=true,WorkloadAwarePreemption=true": "PodGroupPreemptionPolicy=true,CompositePodGroup=true,TopologyAwareWorkloadScheduling=true"
    v1alpha2=true: "v1alpha3=true,scheduling.k8s.io/v1beta1=true"
    v1alpha2: v1beta1
state:
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100, preemptionPolicy: Never}
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 5, globalDefault: true}
  - {apiVersion: scheduling.k8s.io/v1alpha2, kind: Workload, metadata: {name: w, namespace: default}, spec: {podGroupTemplates: [{name: t, schedulingPolicy: &gang {gang: {minCount: 2}}}]}}
  - &job {until: "1.36", apiVersion: batch/v1, kind: Job, metadata: {name: owner, namespace: default}, spec: {template: {spec: &podSpec {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}}}
  - {<<: *job, metadata: {name: alone, namespace: default}}
  - {<<: *job, metadata: {name: member, namespace: default}, spec: {template: {spec: {<<: *podSpec, schedulingGroup: {podGroupName: gang}}}}}
  - {<<: *job, metadata: {name: loose, namespace: default}, spec: {template: {spec: {<<: *podSpec, schedulingGroup: {podGroupName: basic}}}}}
  - {until: "1.36", apiVersion: scheduling.k8s.io/v1alpha2, kind: PodGroup, metadata: {name: gang, namespace: default, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: owner, uid: UID_OF(Job/owner), controller: true}]}, spec: {schedulingPolicy: *gang}}
  - {until: "1.36", apiVersion: scheduling.k8s.io/v1alpha2, kind: PodGroup, metadata: {name: basic, namespace: default}, spec: {schedulingPolicy: {basic: {}}}}
requests:
  - {name: a group gets a finalizer and the default priority, verb: create, object: &group {apiVersion: scheduling.k8s.io/v1alpha2, kind: PodGroup, metadata: {name: g, namespace: default}, spec: &spec {schedulingPolicy: *gang}}}
  - {name: a finalizer is not repeated, verb: create, object: {<<: *group, metadata: {name: g, namespace: default, finalizers: [scheduling.k8s.io/podgroup-protection]}}}
  - {name: a named class, verb: create, object: {<<: *group, spec: {<<: *spec, priorityClassName: high}}}
  - {name: a missing class, verb: create, object: {<<: *group, spec: {<<: *spec, priorityClassName: gone}}}
  - {name: a priority of its own, verb: create, object: {<<: *group, spec: {<<: *spec, priority: 7}}}
  - {name: a preemption policy of its own, since: "1.37", verb: create, object: {<<: *group, spec: {<<: *spec, preemptionPolicy: Never}}}
  - {name: a composite group, since: "1.37", verb: create, object: &composite {<<: *group, apiVersion: scheduling.k8s.io/v1alpha3, kind: CompositePodGroup, spec: &compositeSpec {workloadRef: {workloadName: w, templateName: t}, schedulingPolicy: {basic: {}}}}}
  - {name: a composite group with a priority of its own, since: "1.37", verb: create, object: {<<: *composite, spec: {<<: *compositeSpec, priority: 7}}}
  - {name: a template of a Workload, until: "1.36", verb: create, object: {<<: *group, spec: {<<: *spec, podGroupTemplateRef: {workload: {workloadName: w, podGroupTemplateName: t}}}}}
  - {name: a missing template, until: "1.36", verb: create, object: {<<: *group, spec: {<<: *spec, podGroupTemplateRef: {workload: {workloadName: w, podGroupTemplateName: gone}}}}}
  - {name: a missing Workload, until: "1.36", verb: create, object: {<<: *group, spec: {<<: *spec, podGroupTemplateRef: {workload: {workloadName: gone, podGroupTemplateName: t}}}}}
  - &scale {name: the parallelism of a Job that owns a gang, until: "1.36", verb: patch, target: *job, object: {spec: {parallelism: 3}}}
  - {<<: *scale, name: the parallelism of a Job in a gang, target: {<<: *job, metadata: {name: member}}}
  - {<<: *scale, name: the parallelism of a Job in a basic group, target: {<<: *job, metadata: {name: loose}}}
  - {<<: *scale, name: the parallelism of a Job in no group, target: {<<: *job, metadata: {name: alone}}}
  - {<<: *scale, name: another change to a Job that owns a gang, object: {spec: {backoffLimit: 3}}}
