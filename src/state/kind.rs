//! The kinds of object that plugins read.

use std::hash::{Hash, Hasher};

use crate::api::ApiType;
use crate::object::key::same_key;
use crate::object::{GroupVersionKind, GroupVersionResource, Text};

/// Names a table of the store. An object is the same object at every version.
#[derive(Clone, Debug, Eq, PartialOrd, Ord)]
pub(crate) struct GroupKind {
    pub(crate) group: Text,
    pub(crate) kind: Text,
}

/// `memcmp` is slow on the core group, which is empty and so points at no memory.
impl PartialEq for GroupKind {
    fn eq(&self, other: &Self) -> bool {
        same_key(&self.kind, &other.kind) && same_key(&self.group, &other.group)
    }
}

impl Hash for GroupKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.kind.as_bytes());
        state.write(self.group.as_bytes());
    }
}

impl From<&GroupVersionKind> for GroupKind {
    fn from(kind: &GroupVersionKind) -> Self {
        Self { group: kind.group.clone(), kind: kind.kind.clone() }
    }
}

/// A kind of object, with what it takes to watch it in a cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind {
    pub(crate) key: GroupKind,
    pub(crate) version: Text,
    pub(crate) resource: Text,
}

impl Kind {
    /// For example `Kind::new("apps", "v1", "Deployment", "deployments")`.
    pub const fn new(
        group: &'static str,
        version: &'static str,
        kind: &'static str,
        resource: &'static str,
    ) -> Self {
        Self {
            key: GroupKind { group: Text::new_static(group), kind: Text::new_static(kind) },
            version: Text::new_static(version),
            resource: Text::new_static(resource),
        }
    }

    pub(crate) fn of(api_type: &ApiType) -> Self {
        Self {
            key: GroupKind::from(&api_type.kind),
            version: api_type.kind.version.clone(),
            resource: api_type.resource.resource.clone(),
        }
    }

    /// The resource as RBAC errors and kubectl name it, such as `deployments.apps`.
    pub(crate) fn qualified(&self) -> String {
        GroupVersionResource::new(&self.key.group, &self.version, &self.resource).qualified()
    }
}

pub(crate) const NAMESPACE: Kind = Kind::new("", "v1", "Namespace", "namespaces");
pub(crate) const NODE: Kind = Kind::new("", "v1", "Node", "nodes");
pub(crate) const POD: Kind = Kind::new("", "v1", "Pod", "pods");
pub(crate) const SERVICE_ACCOUNT: Kind = Kind::new("", "v1", "ServiceAccount", "serviceaccounts");
pub(crate) const STORAGE_CLASS: Kind = Kind::new("storage.k8s.io", "v1", "StorageClass", "storageclasses");
pub(crate) const DEVICE_CLASS: Kind = Kind::new("resource.k8s.io", "v1", "DeviceClass", "deviceclasses");
pub(crate) const RESOURCE_CLAIM: Kind = Kind::new("resource.k8s.io", "v1", "ResourceClaim", "resourceclaims");
pub(crate) const CUSTOM_RESOURCE_DEFINITION: Kind =
    Kind::new("apiextensions.k8s.io", "v1", "CustomResourceDefinition", "customresourcedefinitions");

pub(super) const POLICIES: &str = "admissionregistration.k8s.io";
pub(crate) const VALIDATING_POLICY: Kind =
    Kind::new(POLICIES, "v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies");
pub(crate) const VALIDATING_POLICY_BINDING: Kind =
    Kind::new(POLICIES, "v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings");
pub(crate) const MUTATING_POLICY: Kind =
    Kind::new(POLICIES, "v1beta1", "MutatingAdmissionPolicy", "mutatingadmissionpolicies");
pub(crate) const MUTATING_POLICY_BINDING: Kind =
    Kind::new(POLICIES, "v1beta1", "MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings");
/// Each kind of policy with its kind of binding.
pub(super) const POLICY_FAMILIES: [(Kind, Kind); 2] =
    [(VALIDATING_POLICY, VALIDATING_POLICY_BINDING), (MUTATING_POLICY, MUTATING_POLICY_BINDING)];
