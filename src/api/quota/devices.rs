//! With DRAExtendedResource, a ResourceClaim's devices also count as the extended resources by which a Pod could
//! ask for them, so that neither way gets round a quota on the other.

use std::collections::BTreeMap;

use smol_str::format_smolstr;

use super::claims::DEVICES_OF_CLASS;
use crate::api::resources::ResourceList;
use crate::object::{Text, Value};

/// Followed by a DeviceClass, the extended resource that each class has without asking.
pub(super) const IMPLICIT_RESOURCE: &str = "deviceclass.resource.kubernetes.io/";
const MADE_FOR_A_POD: &str = "resource.kubernetes.io/extended-resource-claim";

/// The extended resource that each DeviceClass names, if it does.
#[derive(Default)]
pub(crate) struct ExtendedResources(BTreeMap<Text, Option<Text>>);

impl ExtendedResources {
    pub(crate) fn of<'a>(classes: impl IntoIterator<Item = &'a Value>) -> Self {
        let named = |class: &Value| class["spec"]["extendedResourceName"].as_str().map(Text::from);
        Self(classes.into_iter().map(|class| (Text::from(class.name()), named(class))).collect())
    }

    pub(super) fn measures(&self, name: &str) -> bool {
        name.strip_prefix("requests.").is_some_and(|resource| {
            match resource.strip_prefix(IMPLICIT_RESOURCE) {
                Some(class) => self.0.contains_key(class),
                None => self.0.values().flatten().any(|named| named == resource),
            }
        })
    }

    /// Repeats each class's devices under its extended resources, less what a Pod has `paid` for them.
    pub(super) fn add_usage(&self, usage: &mut ResourceList, paid: &ResourceList) {
        for (name, devices) in usage.clone() {
            let Some(class) = name.strip_suffix(DEVICES_OF_CLASS) else { continue };
            let named = self
                .0
                .get(class)
                .and_then(Option::as_ref)
                .map(|resource| format_smolstr!("requests.{resource}"));
            for name in named.into_iter().chain([format_smolstr!("requests.{IMPLICIT_RESOURCE}{class}")]) {
                let rest = paid.get(&name).map_or(devices, |paid| devices - *paid);
                if rest.sign() > 0 {
                    usage.insert(name, rest);
                }
            }
        }
    }
}

/// The reference to the Pod for whose extended resources the scheduler made a claim.
pub(crate) fn owning_pod(claim: &Value) -> Option<&Value> {
    let is_pod = |owner: &&Value| owner["apiVersion"].text() == "v1" && owner["kind"].text() == "Pod";
    claim.controller().filter(is_pod).filter(|_| claim.annotation(MADE_FOR_A_POD) == Some("true"))
}

/// A Pod pays for one claim: that which its status names, or else its oldest among the namespace's `claims`.
pub(super) fn is_paid_by(claim: &Value, pod: &Value, claims: impl FnOnce() -> Vec<Value>) -> bool {
    let is_its =
        |claim: &Value| owning_pod(claim).is_some_and(|owner| owner["uid"] == pod["metadata"]["uid"]);
    let seniority =
        |claim: &Value| (claim["metadata"]["creationTimestamp"].to_text(), Text::from(claim.name()));
    match pod["status"]["extendedResourceClaimStatus"]["resourceClaimName"].as_str() {
        _ if !is_its(claim) => false,
        Some(name) => name == claim.name(),
        None => !claims().iter().any(|other| is_its(other) && seniority(other) < seniority(claim)),
    }
}
