//! The fields that the registry drops while their feature gate is off.

use std::sync::OnceLock;

use super::field_tree::FieldTree;
use crate::api::defaults::edit;
use crate::api::{ApiType, Behaviour};
use crate::object::Value;

/// Gates and their fields, from the root of a pod spec. `*` is each item or entry; `a|b` is both.
const POD_FIELDS: &[(&str, &str)] = &[
    ("AtomicWriteVolumeUserFields", "volumes.*.configMap|secret|downwardAPI.items.*.user"),
    ("AtomicWriteVolumeUserFields", "volumes.*.configMap|secret|downwardAPI|projected.defaultUser"),
    (
        "AtomicWriteVolumeUserFields",
        "volumes.*.projected.sources.*.configMap|secret|downwardAPI.items.*.user",
    ),
    (
        "AtomicWriteVolumeUserFields",
        "volumes.*.projected.sources.*.serviceAccountToken|clusterTrustBundle|podCertificate.user",
    ),
    ("ClusterTrustBundleProjection", "volumes.*.projected.sources.*.clusterTrustBundle"),
    ("ContainerRestartRules", "containers|ephemeralContainers.*.restartPolicy"),
    ("ContainerRestartRules", "initContainers.*.restartPolicy"),
    ("ContainerRestartRules", "containers|initContainers|ephemeralContainers.*.restartPolicyRules"),
    ("ContainerStopSignals", "containers|initContainers|ephemeralContainers.*.lifecycle.stopSignal"),
    ("EmptyDirVolumeMode", "volumes.*.emptyDir.mode"),
    ("EnvFiles", "containers|initContainers|ephemeralContainers.*.env.*.valueFrom.fileKeyRef"),
    ("EvictionRequestAPI", "evictionResponders"),
    (
        "GRPCContainerProbeTLS",
        "containers|initContainers|ephemeralContainers.*.livenessProbe|readinessProbe|startupProbe.grpc.mode",
    ),
    ("GenericWorkload", "workloadRef|schedulingGroup"),
    (
        "H2CContainerProbe",
        "containers|initContainers|ephemeralContainers.*.lifecycle.postStart|preStop.httpGet.protocol",
    ),
    (
        "H2CContainerProbe",
        "containers|initContainers|ephemeralContainers.*.livenessProbe|readinessProbe|startupProbe.httpGet.protocol",
    ),
    ("HostnameOverride", "hostnameOverride"),
    ("ImageVolume", "volumes.*.image"),
    ("PodCertificateRequest", "volumes.*.projected.sources.*.podCertificate"),
    ("PodLevelResources", "resources"),
    ("SELinuxChangePolicy", "securityContext.seLinuxChangePolicy"),
    ("SupplementalGroupsPolicy", "securityContext.supplementalGroupsPolicy"),
    ("UserNamespacesSupport", "hostUsers"),
    (
        "VolumeBindMountOptions",
        "containers|initContainers|ephemeralContainers.*.volumeMounts.*.bindMountOptions",
    ),
];

/// The same from the root of a resource claim's spec.
const CLAIM_FIELDS: &[(&str, &str)] = &[
    ("DRAConsumableCapacity", "devices.constraints.*.distinctAttribute"),
    ("DRAConsumableCapacity", "devices.requests.*.exactly.capacity"),
    ("DRAConsumableCapacity", "devices.requests.*.firstAvailable.*.capacity"),
    ("DRAPrioritizedList", "devices.requests.*.firstAvailable"),
];

/// Of a claim too, but only where the release has `Behaviour::DropsDeviceTolerations`.
const CLAIM_TOLERATIONS: &[(&str, &str)] = &[
    ("DRADeviceTaints", "devices.requests.*.exactly.tolerations"),
    ("DRADeviceTaints", "devices.requests.*.firstAvailable.*.tolerations"),
];

type Fields = &'static [(&'static str, &'static str)];

/// Kinds, where in them the paths start, and the fields.
const KINDS: &[(&str, &str, Fields)] = &[
    ("Pod", "spec", POD_FIELDS),
    ("PodTemplate", "template.spec", POD_FIELDS),
    (
        "DaemonSet|Deployment|Job|ReplicaSet|ReplicationController|StatefulSet",
        "spec.template.spec",
        POD_FIELDS,
    ),
    ("CronJob", "spec.jobTemplate.spec.template.spec", POD_FIELDS),
    ("ResourceClaim", "spec", CLAIM_FIELDS),
    ("ResourceClaimTemplate", "spec.spec", CLAIM_FIELDS),
    ("CronJob", "spec.jobTemplate.spec", &[("WorkloadWithJob", "scheduling")]),
    (
        "CSIDriver",
        "spec",
        &[
            ("MutableCSINodeAllocatableCount", "nodeAllocatableUpdatePeriodSeconds"),
            ("VolumeLimitScaling", "preventPodSchedulingIfMissing"),
        ],
    ),
    ("Node", "spec", &[("InPlacePodVerticalScalingSchedulerPreemption", "podPreemptionPolicy")]),
    ("Node", "status", &[("NodeDeclaredFeatures", "declaredFeatures")]),
    (
        "Pod",
        "status",
        &[
            ("DRAExtendedResource", "extendedResourceClaimStatus"),
            ("DRANodeAllocatableResources", "nodeAllocatableResourceClaimStatuses"),
            ("InPlacePodLevelResourcesVerticalScaling", "resources|allocatedResources"),
            (
                "ResourceHealthStatus",
                "containerStatuses|initContainerStatuses|ephemeralContainerStatuses.*.allocatedResourcesStatus",
            ),
        ],
    ),
    (
        "Deployment|ReplicaSet",
        "status",
        &[("DeploymentReplicaSetTerminatingReplicas", "terminatingReplicas")],
    ),
    ("DeviceClass", "spec", &[("DRAExtendedResource", "extendedResourceName")]),
    (
        "HorizontalPodAutoscaler",
        "spec.behavior",
        &[("HPAConfigurableTolerance", "scaleDown|scaleUp.tolerance")],
    ),
    ("Job", "spec", &[("JobManagedBy", "managedBy"), ("WorkloadWithJob", "scheduling")]),
    ("Lease", "spec", &[("CoordinatedLeaderElection", "preferredHolder|strategy")]),
    ("StatefulSet", "spec.updateStrategy", &[("MaxUnavailableStatefulSet", "rollingUpdate.maxUnavailable")]),
    (
        "ResourceSlice",
        "spec",
        &[
            ("DRAConsumableCapacity", "devices.*.allowMultipleAllocations"),
            ("DRAConsumableCapacity", "devices.*.capacity.*.requestPolicy"),
            (
                "DRADeviceBindingConditions",
                "devices.*.bindingConditions|bindingFailureConditions|bindsToNode",
            ),
            ("DRADeviceTaints", "devices.*.taints"),
            ("DRAPartitionableDevices", "devices.*.allNodes|consumesCounters|nodeName|nodeSelector"),
            ("DRAPartitionableDevices", "perDeviceNodeSelection|sharedCounters"),
        ],
    ),
];

/// For each step, the members that it leads to; none stands for every item or entry.
type Path = Vec<Vec<&'static str>>;

#[derive(Default)]
struct Paths {
    each: Vec<Path>,
    /// Few objects have any of them, and this finds that out in one walk.
    merged: FieldTree,
}

/// The disabled fields of one kind, each after its root, and their paths once an object of that kind has come.
#[derive(Default)]
struct OfKind {
    fields: Vec<(&'static str, &'static str)>,
    paths: OnceLock<Paths>,
}

impl OfKind {
    fn paths(&self) -> &Paths {
        self.paths.get_or_init(|| {
            let mut paths = Paths::default();
            for (root, field) in &self.fields {
                let steps = root.split('.').chain(field.split('.'));
                let path: Path =
                    steps.map(|step| step.split('|').filter(|name| *name != "*").collect()).collect();
                paths.merged.add(&path);
                paths.each.push(path);
            }
            paths
        })
    }
}

/// The fields of the features that are off.
pub(in crate::api) struct DisabledFields {
    by_kind: foldhash::HashMap<&'static str, OfKind>,
    cross_namespace_sources: bool,
}

impl DisabledFields {
    pub(in crate::api) fn new(enabled: impl Fn(&str) -> bool, has: impl Fn(Behaviour) -> bool) -> Self {
        let tolerations = if has(Behaviour::DropsDeviceTolerations) { CLAIM_TOLERATIONS } else { &[] };
        let claims =
            [("ResourceClaim", "spec", tolerations), ("ResourceClaimTemplate", "spec.spec", tolerations)];
        let mut by_kind = foldhash::HashMap::<_, OfKind>::default();
        for (kinds, root, fields) in KINDS.iter().chain(&claims) {
            for (_, field) in fields.iter().filter(|(gate, _)| !enabled(gate)) {
                kinds.split('|').for_each(|kind| by_kind.entry(kind).or_default().fields.push((root, field)));
            }
        }
        Self { by_kind, cross_namespace_sources: enabled("CrossNamespaceVolumeDataSource") }
    }

    /// Drops each field, unless the old object uses it already.
    pub(in crate::api) fn drop_from(&self, api_type: &ApiType, object: &mut Value, old_object: &Value) {
        if api_type.is_custom() {
            return;
        }
        let kind = api_type.kind.kind.as_str();
        let paths = self.by_kind.get(kind).map(OfKind::paths).filter(|paths| paths.merged.is_set_in(object));
        for path in paths.into_iter().flat_map(|paths| &paths.each) {
            if is_set(object, path) && !is_in_use(old_object, path) {
                drop_field(object, path);
            }
        }
        if kind == "PersistentVolumeClaim"
            && !self.cross_namespace_sources
            && !object["spec"]["dataSourceRef"]["namespace"].text().is_empty()
            && old_object["spec"]["dataSourceRef"].is_null()
        {
            object["spec"].remove("dataSourceRef");
        }
    }
}

/// A sidecar's policy is older than the gate for other policies, and so is no use of that.
fn is_in_use(old_object: &Value, path: &[Vec<&str>]) -> bool {
    is_set(old_object, path) && {
        let mut dropped = old_object.clone();
        drop_field(&mut dropped, path);
        dropped != *old_object
    }
}

fn is_set(value: &Value, path: &[Vec<&str>]) -> bool {
    match path.split_first() {
        _ if value.is_null() => false,
        None => true,
        Some((names, rest)) if names.is_empty() => value
            .items()
            .iter()
            .chain(value.members().map(|(_, entry)| entry))
            .any(|child| is_set(child, rest)),
        Some((names, rest)) => names.iter().any(|name| is_set(&value[*name], rest)),
    }
}

/// Two fields take more than themselves with them, and a sidecar keeps its policy.
fn drop_field(object: &mut Value, path: &[Vec<&str>]) {
    let names: Vec<_> = path.iter().map(|step| step.first().copied().unwrap_or("*")).collect();
    let up = |levels: usize| path.split_at(path.len() - levels).0;
    match names.as_slice() {
        [.., "volumes", "*", "image"] => visit(object, up(3), &drop_image_volumes),
        [.., "lifecycle", "stopSignal"] => visit(object, up(1), &|lifecycle| {
            if lifecycle.remove("stopSignal").is_some() && lifecycle.members().next().is_none() {
                *lifecycle = Value::Null;
            }
        }),
        [.., "initContainers", "*", "restartPolicy"] => visit(object, path, &|policy| {
            if policy.text() != "Always" {
                *policy = Value::Null;
            }
        }),
        _ => visit(object, path, &|field| *field = Value::Null),
    }
}

fn drop_image_volumes(spec: &mut Value) {
    let images = spec["volumes"].items().iter().filter(|volume| !volume["image"].is_null());
    let names: foldhash::HashSet<_> = images.map(|volume| volume["name"].to_text()).collect();
    let without_them = |list: &mut Value| {
        list.make_list().retain(|item| !names.contains(item["name"].text()));
        if list.items().is_empty() {
            *list = Value::Null;
        }
    };
    let containers = vec!["containers", "initContainers", "ephemeralContainers"];
    visit(spec, &[containers, Vec::new(), vec!["volumeMounts"]], &without_them);
    edit(spec, "volumes", without_them);
}

/// Changes each value that a path leads to. A member that becomes null is removed.
fn visit(value: &mut Value, path: &[Vec<&str>], change: &dyn Fn(&mut Value)) {
    match (path.split_first(), &mut *value) {
        (None, _) => change(value),
        (Some((names, rest)), Value::Map(entries)) if names.is_empty() => {
            entries.iter_mut().for_each(|(_, entry)| visit(entry, rest, change));
        }
        (Some((names, rest)), _) if names.is_empty() => {
            value.items_mut().iter_mut().for_each(|item| visit(item, rest, change))
        }
        (Some((names, rest)), _) => {
            names.iter().for_each(|name| edit(value, name, |member| visit(member, rest, change)))
        }
    }
}
