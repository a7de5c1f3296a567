about: "What the standards of 1.35 and 1.37 allow, and what `latest` and a version from the future mean to each release."
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: baseline, labels: {pod-security.kubernetes.io/enforce: baseline}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: baseline-34, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.34}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: baseline-35, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.35}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: baseline-37, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.37}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: restricted-34, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.34}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: restricted-40, labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.40}}}
requests:
  - name: root in a user namespace
    verb: create
    object: &root
      apiVersion: v1
      kind: Pod
      metadata: {name: p, namespace: restricted}
      spec: &rootSpec
        hostUsers: false
        securityContext: {runAsUser: 0, runAsNonRoot: false, seccompProfile: {type: RuntimeDefault}}
        containers: [{name: app, image: "app:1", securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
  - {name: root in a user namespace at v1.34, verb: create, object: {<<: *root, metadata: {name: p, namespace: restricted-34}}}
  - {name: root in a user namespace at v1.40, verb: create, object: {<<: *root, metadata: {name: p, namespace: restricted-40}}}
  - {name: root in the host's user namespace, verb: create, object: {<<: *root, spec: {<<: *rootSpec, hostUsers: true}}}
  - name: an unmasked /proc at baseline
    verb: create
    object: &unmasked
      apiVersion: v1
      kind: Pod
      metadata: {name: p, namespace: baseline}
      spec: {hostUsers: false, containers: [{name: app, image: "app:1", securityContext: {procMount: Unmasked}}]}
  - {name: an unmasked /proc at baseline v1.34, verb: create, object: {<<: *unmasked, metadata: {name: p, namespace: baseline-34}}}
  - {name: an unmasked /proc at baseline v1.35, verb: create, object: {<<: *unmasked, metadata: {name: p, namespace: baseline-35}}}
  - name: an unmasked /proc among other violations of restricted
    verb: create
    object:
      <<: *root
      spec:
        hostUsers: false
        securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}]}
        volumes: [{name: v, nfs: {server: s, path: /}}]
        containers: [{name: app, image: "app:1", securityContext: {procMount: Unmasked}}]
  - name: the sysctls of 1.37
    verb: create
    object: &sysctls
      apiVersion: v1
      kind: Pod
      metadata: {name: p, namespace: baseline}
      spec:
        securityContext: {sysctls: [{name: net.ipv4.tcp_slow_start_after_idle, value: "0"}, {name: net.ipv4.tcp_notsent_lowat, value: "1"}]}
        containers: [{name: app, image: "app:1"}]
  - {name: the sysctls of 1.37 at v1.35, verb: create, object: {<<: *sysctls, metadata: {name: p, namespace: baseline-35}}}
  - {name: the sysctls of 1.37 at v1.37, verb: create, object: {<<: *sysctls, metadata: {name: p, namespace: baseline-37}}}
  - name: a workload that is root in a user namespace
    verb: create
    object: {apiVersion: v1, kind: PodTemplate, metadata: {name: t, namespace: restricted}, template: {spec: *rootSpec}}
