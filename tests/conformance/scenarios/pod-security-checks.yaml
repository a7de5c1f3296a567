about: Each check of the Pod Security Standards refuses a Pod, and passes one that stays within it.
state:
  - {apiVersion: v1, kind: Namespace, metadata: {name: baseline, labels: {pod-security.kubernetes.io/enforce: baseline}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: v18, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.18}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: v30, labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.30}}}
requests:
  - name: an unmasked procMount in v30
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: v30}
      spec:
        automountServiceAccountToken: false
        hostUsers: false
        containers: [{name: app, image: "nginx:1.27", securityContext: {procMount: Unmasked}}]
  - name: an unmasked procMount in baseline
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline}
      spec:
        automountServiceAccountToken: false
        hostUsers: false
        containers: [{name: app, image: "nginx:1.27", securityContext: {procMount: Unmasked}}]
  - name: an unmasked procMount in restricted
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: restricted}
      spec:
        automountServiceAccountToken: false
        hostUsers: false
        containers: [{name: app, image: "nginx:1.27", securityContext: {procMount: Unmasked}}]
  - name: the default procMount
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: "nginx:1.27", securityContext: {procMount: Default}}]
  - name: an SELinux type, user and role
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline}
      spec:
        automountServiceAccountToken: false
        securityContext: {seLinuxOptions: {type: spc_t}}
        containers: [{name: app, image: "nginx:1.27", securityContext: {seLinuxOptions: {user: root, role: sysadm_r}}}]
  - name: the container engine's SELinux type in v30
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: v30}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: "nginx:1.27", securityContext: {seLinuxOptions: {type: container_engine_t, level: "s0:c1"}}}]
  - name: the container engine's SELinux type in baseline
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: "nginx:1.27", securityContext: {seLinuxOptions: {type: container_engine_t, level: "s0:c1"}}}]
  - name: a Windows host process
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline}
      spec:
        automountServiceAccountToken: false
        hostNetwork: true
        securityContext: {windowsOptions: {hostProcess: true}}
        containers: [{name: app, image: "nginx:1.27", securityContext: {windowsOptions: {hostProcess: true}}}]
  - name: hosts in probes and hooks in v30
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: v30}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: "nginx:1.27", livenessProbe: {httpGet: {host: b.example, port: 80}}, startupProbe: {tcpSocket: {host: a.example, port: 80}}, lifecycle: {preStop: {httpGet: {host: c.example, port: 80}}}}]
  - name: hosts in probes and hooks in baseline
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: "nginx:1.27", livenessProbe: {httpGet: {host: b.example, port: 80}}, startupProbe: {tcpSocket: {host: a.example, port: 80}}, lifecycle: {preStop: {httpGet: {host: c.example, port: 80}}}}]
  - name: unconfined seccomp annotations in v18
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: v18, annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined, container.seccomp.security.alpha.kubernetes.io/app: unconfined}}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: "nginx:1.27"}]
  - name: unconfined seccomp annotations in baseline
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline, annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined, container.seccomp.security.alpha.kubernetes.io/app: unconfined}}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: "nginx:1.27"}]
  - name: confining seccomp annotations
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: v18, annotations: {seccomp.security.alpha.kubernetes.io/pod: docker/default, container.seccomp.security.alpha.kubernetes.io/app: localhost/mine}}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: "nginx:1.27"}]
  - name: an unconfined seccomp profile
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: "nginx:1.27", securityContext: {seccompProfile: {type: Unconfined}}}]
  - name: AppArmor by field and by annotation
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline, annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}
      spec:
        automountServiceAccountToken: false
        securityContext: {appArmorProfile: {type: Unconfined}}
        containers: [{name: app, image: "nginx:1.27"}]
  - name: capabilities, host ports and privilege
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline}
      spec:
        automountServiceAccountToken: false
        containers: [{name: app, image: "nginx:1.27", ports: [{containerPort: 80, hostPort: 8080}, {containerPort: 81, hostPort: 900}], securityContext: {privileged: true, capabilities: {add: [SYS_ADMIN, CHOWN]}}}]
  - name: sysctls in v30
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: v30}
      spec:
        automountServiceAccountToken: false
        securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: "1"}, {name: kernel.msgmax, value: "1"}]}
        containers: [{name: app, image: "nginx:1.27"}]
  - name: sysctls in baseline
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline}
      spec:
        automountServiceAccountToken: false
        securityContext: {sysctls: [{name: net.ipv4.tcp_rmem, value: "1"}, {name: kernel.msgmax, value: "1"}]}
        containers: [{name: app, image: "nginx:1.27"}]
  - name: volumes and the root user in baseline
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: baseline}
      spec:
        automountServiceAccountToken: false
        volumes: [{name: host, hostPath: {path: /}}, {name: share, nfs: {server: a.example, path: /}}]
        containers: [{name: app, image: "nginx:1.27", securityContext: {runAsUser: 0}}]
  - name: volumes and the root user in restricted
    verb: create
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: web, namespace: restricted}
      spec:
        automountServiceAccountToken: false
        volumes: [{name: host, hostPath: {path: /}}, {name: share, nfs: {server: a.example, path: /}}]
        containers: [{name: app, image: "nginx:1.27", securityContext: {runAsUser: 0}}]
