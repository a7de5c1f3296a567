# What each plugin reads of a cluster. An entry is `group/resource`, with its verbs unless they are list and watch.
defaults:
  - NamespaceLifecycle
  - LimitRanger
  - ServiceAccount
  - PodSecurity
  - Priority
  - DefaultStorageClass
  - PersistentVolumeClaimResize
  - RuntimeClass
  - DefaultIngressClass
  - PodTopologyLabels
  - NodeDeclaredFeatureValidator
  - PodResizeValidator
  - MutatingAdmissionWebhook
  - ValidatingAdmissionWebhook
  - ResourceQuota
# The policy plugins run on both fronts.
always:
  - apiextensions.k8s.io/customresourcedefinitions
  - admissionregistration.k8s.io/mutatingadmissionpolicies
  - admissionregistration.k8s.io/mutatingadmissionpolicybindings
  - admissionregistration.k8s.io/validatingadmissionpolicies
  - admissionregistration.k8s.io/validatingadmissionpolicybindings
  - /namespaces get list watch
plugins:
  NamespaceAutoProvision: [/namespaces create]
  LimitRanger: [/limitranges]
  ServiceAccount: [/serviceaccounts get list watch]
  NodeRestriction: [/pods, /nodes, /persistentvolumeclaims, /persistentvolumes, storage.k8s.io/csidrivers]
  PodSecurity: [/pods list]
  Priority: [scheduling.k8s.io/priorityclasses]
  DefaultStorageClass: [storage.k8s.io/storageclasses]
  PersistentVolumeClaimResize: [storage.k8s.io/storageclasses]
  RuntimeClass: [node.k8s.io/runtimeclasses get list watch]
  DefaultIngressClass: [networking.k8s.io/ingressclasses]
  PodTopologyLabels: [/nodes]
  NodeDeclaredFeatureValidator: [/nodes]
  PodResizeValidator: [/nodes]
  # These two read only with the gate GenericWorkload, so they are not among the defaults.
  PodGroupWorkloadExists: [scheduling.k8s.io/workloads get list watch]
  JobValidation: [scheduling.k8s.io/podgroups]
  MutatingAdmissionWebhook: [admissionregistration.k8s.io/mutatingwebhookconfigurations]
  ValidatingAdmissionWebhook: [admissionregistration.k8s.io/validatingwebhookconfigurations]
  ResourceQuota: [/resourcequotas, resource.k8s.io/deviceclasses, resource.k8s.io/resourceclaims list, /pods get]
