about: Odd names, classes and updates on the default Pod path, with two gates and a missing namespace.
rewrite: {"1.35": {--feature-gates=UserNamespacesPodSecurityStandards=true: ""}}
flags:
  - --disable-admission-plugins=NamespaceLifecycle
  - --enable-admission-plugins=ExtendedResourceToleration
  - --feature-gates=UserNamespacesPodSecurityStandards=true
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: strict, labels: {pod-security.kubernetes.io/enforce: restricted}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: broken, labels: {pod-security.kubernetes.io/audit: loud, pod-security.kubernetes.io/warn-version: v2}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: huge, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.99999999999999999999}}}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: hollow}, handler: runc, overhead: {}, scheduling: {}}
  - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: timed}, handler: runc, scheduling: {tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 600}]}}
  - &stored {apiVersion: v1, kind: Pod, metadata: {name: stored, namespace: default}, spec: &spec {automountServiceAccountToken: false, containers: [&app {name: app, image: "nginx:1.27"}]}}
  - &mirror {<<: *stored, metadata: {name: mirror, namespace: default, annotations: {kubernetes.io/config.mirror: x}}, spec: {<<: *spec, nodeName: n1}}
requests:
  - {name: an account name with a slash, verb: create, object: &pod {<<: *stored, metadata: {name: web, namespace: default}, spec: {<<: *spec, serviceAccountName: a/b}}}
  - {name: an account name with a slash and a percent sign, verb: create, object: {<<: *pod, spec: {<<: *spec, serviceAccountName: a%/b}}}
  - {name: an account name of two dots, verb: create, object: {<<: *pod, spec: {<<: *spec, serviceAccountName: ..}}}
  - {name: an account name with a space, verb: create, object: {<<: *pod, spec: {<<: *spec, serviceAccountName: A b}}}
  - {name: an empty class name, verb: create, object: {<<: *pod, spec: {<<: *spec, runtimeClassName: ""}}}
  - {name: a class name with a slash, verb: create, object: {<<: *pod, spec: {<<: *spec, runtimeClassName: a/b}}}
  - {name: a class with empty overhead and scheduling, verb: create, object: {<<: *pod, spec: {<<: *spec, runtimeClassName: hollow, tolerations: [{operator: Exists}, {key: a, operator: Exists}]}}}
  - {name: overhead against a class's empty one, verb: create, object: {<<: *pod, spec: {<<: *spec, runtimeClassName: hollow, overhead: {cpu: 1m}}}}
  - {name: a class's longer toleration absorbs the default ones, verb: create, object: {<<: *pod, spec: {<<: *spec, runtimeClassName: timed}}}
  - {name: a priority class name with a slash, verb: create, object: {<<: *pod, spec: {<<: *spec, priorityClassName: a/b}}}
  - {name: a pod in a missing namespace, verb: create, object: {<<: *pod, metadata: {name: web, namespace: gone}, spec: {<<: *spec, serviceAccountName: web}}}
  - {name: a mirror pod in a missing namespace, verb: create, object: {<<: *mirror, metadata: {name: web, namespace: gone, annotations: {kubernetes.io/config.mirror: x}}}}
  - {name: a template in a missing namespace, verb: create, object: &template {apiVersion: v1, kind: PodTemplate, metadata: {name: web, namespace: gone}, template: {spec: *spec}}}
  - {name: a template under two bad labels, verb: create, object: {<<: *template, metadata: {name: web, namespace: broken}}}
  - {name: a pod under two bad labels, verb: create, object: {<<: *pod, metadata: {name: web, namespace: broken}, spec: *spec}}
  - {name: a version too large for a number, verb: create, object: {<<: *pod, metadata: {name: web, namespace: huge}, spec: {<<: *spec, hostPID: true}}}
  - name: root and an unmasked proc in a user namespace
    verb: create
    object:
      <<: *pod
      metadata: &strict {name: web, namespace: strict}
      spec: {<<: *spec, hostUsers: false, containers: [{<<: *app, securityContext: {runAsUser: 0, runAsNonRoot: false, procMount: Unmasked}}]}
  - {name: root outside a user namespace, verb: create, object: {<<: *pod, metadata: *strict, spec: {<<: *spec, hostUsers: true, securityContext: {runAsUser: 0}}}}
  - {name: a Windows pod, verb: create, object: {<<: *pod, metadata: *strict, spec: {<<: *spec, os: {name: windows}}}}
  - {name: a volume without a source is an empty directory, verb: create, object: {<<: *pod, metadata: *strict, spec: {<<: *spec, volumes: [{name: scratch}]}}}
  - {name: an AppArmor annotation is also a field by now, verb: create, object: {<<: *pod, metadata: {<<: *strict, annotations: &armor {container.apparmor.security.beta.kubernetes.io/app: unconfined}}, spec: *spec}}
  - {name: in a template it is not, verb: create, object: {<<: *template, metadata: *strict, template: {metadata: {annotations: *armor}, spec: *spec}}}
  - {name: the host's network makes ports host ports, verb: create, object: {<<: *pod, metadata: *strict, spec: &network {<<: *spec, hostNetwork: true, containers: [{<<: *app, ports: [{containerPort: 80}, {containerPort: 443}]}]}}}
  - {name: in a template it does not, verb: create, object: {<<: *template, metadata: *strict, template: {spec: *network}}}
  - {name: a limit alone asks for an extended resource, verb: create, object: {<<: *pod, spec: {<<: *spec, containers: [{<<: *app, resources: {limits: {example.com/gpu: 1}}}]}}}
  - {name: a subdomain of kubernetes.io is native, verb: create, object: {<<: *pod, spec: {<<: *spec, containers: [{<<: *app, resources: {limits: {x.kubernetes.io/gpu: 1}}}]}}}
  - name: seconds on an extended resource's toleration are dropped
    verb: create
    object: {<<: *pod, spec: {<<: *spec, tolerations: [{key: example.com/gpu, operator: Exists, effect: NoSchedule, tolerationSeconds: 5}], containers: [{<<: *app, resources: {limits: {example.com/gpu: 1}}}]}}
  - {name: a claim that has its finalizer, verb: create, object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: default, finalizers: [kubernetes.io/pvc-protection]}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
  - {name: a volume attributes class, verb: create, object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: fast, finalizers: [example.com/own]}, driverName: d.example.com, parameters: {iops: "1"}}}
