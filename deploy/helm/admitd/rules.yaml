# The requests that each plugin can act on, by phase. An entry is `OPERATION,... [GROUP] RESOURCE,...`.
# Cluster-scoped resources other than Namespaces are left out, so that Nodes can join while admitd is down.
# A plugin that is not listed, such as one of your own, gets every request.
AlwaysAdmit: {}
NamespaceAutoProvision: {Mutating: ["CREATE * */*"]}
NamespaceLifecycle: {Mutating: ["CREATE,UPDATE * */*"]}
NamespaceExists: {Validating: ["CREATE,UPDATE,DELETE * */*"]}
LimitPodHardAntiAffinityTopology: {Validating: ["CREATE,UPDATE pods"]}
LimitRanger:
  Mutating: [CREATE pods, UPDATE pods/resize]
  Validating: [CREATE pods, UPDATE pods/resize, "CREATE,UPDATE persistentvolumeclaims"]
ServiceAccount:
  Mutating: [CREATE pods]
  Validating: [CREATE pods, UPDATE pods/ephemeralcontainers]
NodeRestriction:
  Mutating:
    - CREATE,UPDATE,DELETE pods,persistentvolumeclaims
    - CREATE,UPDATE pods/*,persistentvolumeclaims/*
    - CREATE serviceaccounts/token
    - CREATE,UPDATE,DELETE certificates.k8s.io podcertificaterequests,podcertificaterequests/*
TaintNodesByCondition: {}
AlwaysPullImages: {Mutating: ["CREATE,UPDATE pods"], Validating: ["CREATE,UPDATE pods"]}
ImagePolicyWebhook: {Validating: ["CREATE,UPDATE pods,pods/ephemeralcontainers"]}
PodSecurity:
  Validating:
    - CREATE,UPDATE namespaces,pods,pods/ephemeralcontainers,pods/resize,podtemplates,replicationcontrollers
    - CREATE,UPDATE apps daemonsets,deployments,replicasets,statefulsets
    - CREATE,UPDATE batch cronjobs,jobs
PodNodeSelector: {Mutating: [CREATE pods], Validating: [CREATE pods]}
Priority: {Mutating: ["CREATE,UPDATE pods", "CREATE scheduling.k8s.io podgroups,compositepodgroups"]}
DefaultTolerationSeconds: {Mutating: ["CREATE,UPDATE pods"]}
PodTolerationRestriction: {Mutating: ["CREATE,UPDATE pods"], Validating: ["CREATE,UPDATE pods"]}
EventRateLimit: {Validating: ["CREATE,UPDATE events"]}
ExtendedResourceToleration: {Mutating: ["CREATE,UPDATE pods"]}
DefaultStorageClass: {Mutating: [CREATE persistentvolumeclaims]}
StorageObjectInUseProtection: {Mutating: [CREATE persistentvolumeclaims]}
PodGroupProtection: {Mutating: [CREATE scheduling.k8s.io podgroups]}
OwnerReferencesPermissionEnforcement: {Validating: ["CREATE,UPDATE * */*", "CREATE,UPDATE namespaces"]}
PersistentVolumeClaimResize: {Validating: [UPDATE persistentvolumeclaims]}
RuntimeClass: {Mutating: [CREATE pods], Validating: [CREATE pods]}
CertificateApproval: {}
CertificateSigning: {}
ClusterTrustBundleAttest: {}
CertificateSubjectRestriction: {}
DefaultIngressClass: {Mutating: [CREATE networking.k8s.io ingresses]}
DenyServiceExternalIPs: {Validating: ["CREATE,UPDATE services"]}
PodTopologyLabels: {Mutating: ["CREATE pods,pods/binding"]}
PodGroupWorkloadExists: {Validating: [CREATE scheduling.k8s.io podgroups]}
NodeDeclaredFeatureValidator: {Validating: ["UPDATE pods,pods/resize"]}
JobValidation: {Validating: [UPDATE batch jobs]}
PodResizeValidator: {Validating: [UPDATE pods/resize]}
# These four act on what their objects in `state` match.
MutatingAdmissionPolicy: {}
MutatingAdmissionWebhook: {}
ValidatingAdmissionPolicy: {}
ValidatingAdmissionWebhook: {}
ResourceQuota:
  Validating:
    - CREATE * *
    - UPDATE pods,pods/resize,services,persistentvolumeclaims,persistentvolumeclaims/status
    - UPDATE resource.k8s.io resourceclaims
AlwaysDeny:
  Mutating: ["* * */*", "CREATE,UPDATE namespaces"]
  Validating: ["* * */*", "CREATE,UPDATE namespaces"]
