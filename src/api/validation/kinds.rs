//! Which rules each kind has.

use super::cluster::{config, flow_control, limit_range, node, quota, rbac, small};
use super::network::{endpoints, ingress, policy, ranges, service};
use super::pod;
use super::storage::{claim, class, csi, volume};
use super::workload::{
    self, autoscaler, cron_job, daemon_set, deployment, disruption_budget, job, replica_set, stateful_set,
};
use super::{Rules, admission, custom, definition};
use crate::api::ApiType;
use crate::object::syntax;

/// For a kind without rules: any name that fits in a URL.
pub(super) const OTHER: Rules = Rules { name: syntax::path_segment, ..Rules::METADATA };

/// Whether more than the metadata of this kind is validated.
pub(crate) fn has_rules(api_type: &ApiType) -> bool {
    rules_of(api_type).is_some()
}

pub(super) fn rules_of(api_type: &ApiType) -> Option<&'static Rules> {
    Some(match (api_type.kind.group.as_str(), api_type.kind.kind.as_str()) {
        _ if api_type.is_custom() => &custom::RULES,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => &definition::RULES,
        ("admissionregistration.k8s.io", kind) => admission::rules_of(kind)?,
        ("", "Binding") => &small::BINDING,
        ("", "ConfigMap") => &config::CONFIG_MAP,
        ("", "Endpoints") => &endpoints::RULES,
        ("", "LimitRange") => &limit_range::RULES,
        ("", "Namespace") => &small::NAMESPACE,
        ("", "Node") => &node::RULES,
        ("", "PersistentVolume") => &volume::RULES,
        ("", "PersistentVolumeClaim") => &claim::RULES,
        ("", "Pod") => &pod::RULES,
        ("", "PodTemplate") => &pod::TEMPLATE_RULES,
        ("", "ReplicationController") => &replica_set::CONTROLLER_RULES,
        ("", "ResourceQuota") => &quota::RULES,
        ("", "Secret") => &config::SECRET,
        ("", "Service") => &service::RULES,
        ("", "ServiceAccount") => &small::SERVICE_ACCOUNT,
        ("apps", "ControllerRevision") => &workload::CONTROLLER_REVISION,
        ("apps", "DaemonSet") => &daemon_set::RULES,
        ("apps", "Deployment") => &deployment::RULES,
        ("apps", "ReplicaSet") => &replica_set::RULES,
        ("apps", "StatefulSet") => &stateful_set::RULES,
        ("authentication.k8s.io", "TokenRequest") => &small::TOKEN_REQUEST,
        ("autoscaling", "HorizontalPodAutoscaler") => &autoscaler::RULES,
        ("autoscaling", "Scale") => &workload::SCALE,
        ("batch", "CronJob") => &cron_job::RULES,
        ("batch", "Job") => &job::RULES,
        ("coordination.k8s.io", "Lease") => &small::LEASE,
        ("discovery.k8s.io", "EndpointSlice") => &endpoints::SLICE_RULES,
        ("flowcontrol.apiserver.k8s.io", "FlowSchema") => &flow_control::SCHEMA,
        ("flowcontrol.apiserver.k8s.io", "PriorityLevelConfiguration") => &flow_control::LEVEL,
        ("networking.k8s.io", "IPAddress") => &ranges::IP_ADDRESS,
        ("networking.k8s.io", "Ingress") => &ingress::RULES,
        ("networking.k8s.io", "IngressClass") => &ingress::CLASS_RULES,
        ("networking.k8s.io", "NetworkPolicy") => &policy::RULES,
        ("networking.k8s.io", "ServiceCIDR") => &ranges::SERVICE_CIDR,
        ("node.k8s.io", "RuntimeClass") => &small::RUNTIME_CLASS,
        ("policy", "PodDisruptionBudget") => &disruption_budget::RULES,
        ("rbac.authorization.k8s.io", "ClusterRole" | "Role") => &rbac::ROLE,
        ("rbac.authorization.k8s.io", "ClusterRoleBinding" | "RoleBinding") => &rbac::BINDING,
        ("scheduling.k8s.io", "PriorityClass") => &small::PRIORITY_CLASS,
        ("storage.k8s.io", "CSIDriver") => &csi::DRIVER,
        ("storage.k8s.io", "CSINode") => &csi::NODE,
        ("storage.k8s.io", "CSIStorageCapacity") => &csi::CAPACITY,
        ("storage.k8s.io", "StorageClass") => &class::RULES,
        ("storage.k8s.io", "VolumeAttachment") => &csi::ATTACHMENT,
        ("storage.k8s.io", "VolumeAttributesClass") => &class::ATTRIBUTES_RULES,
        _ => return None,
    })
}
