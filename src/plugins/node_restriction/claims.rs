//! Of a PersistentVolumeClaim, a kubelet may only report how an expansion goes.

use super::Kubelet;
use crate::admission::{Attributes, Operation, Verdict};
use crate::api::resources::resource_list;
use crate::object::Value;
use crate::object::patch::{self, diff};

const FREE_METADATA: [&str; 2] = ["managedFields", "resourceVersion"];
const FREE_STATUS: [&str; 4] = ["allocatedResourceStatuses", "allocatedResources", "capacity", "conditions"];

pub(super) fn check(kubelet: &Kubelet) -> Verdict {
    let Attributes { subresource, object, old_object, .. } = kubelet.request;
    kubelet.require(subresource == "status", "may only update PVC status")?;
    kubelet.expect_operation(Operation::Update)?;
    let (mut new, mut old) = (fixed_part(object), fixed_part(old_object));
    // Amounts count by value, whatever their unit.
    for side in ["limits", "requests"] {
        let amounts = |claim: &Value| resource_list(&claim["spec"]["resources"][side]);
        if amounts(&new) == amounts(&old) {
            new["spec"]["resources"].remove(side);
            old["spec"]["resources"].remove(side);
        }
    }
    let changes = diff(&old, &new).into_iter().map(|change| match change {
        patch::Operation::Add { path, .. }
        | patch::Operation::Remove { path }
        | patch::Operation::Replace { path, .. } => path,
    });
    let paths = changes.collect::<Vec<_>>().join(", ");
    let rule = format_args!(
        "is not allowed to update fields other than status.quantity and status.conditions: {paths}"
    );
    kubelet.rule(new == old, rule)
}

fn fixed_part(claim: &Value) -> Value {
    let mut claim = claim.clone();
    for (part, free) in [("metadata", FREE_METADATA.as_slice()), ("status", &FREE_STATUS)] {
        claim[part].make_map().retain(|field, _| !free.contains(&field.as_str()));
    }
    claim
}
