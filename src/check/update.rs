//! What `kubectl apply` sends for a manifest.

use std::error::Error;

use super::helm;
use crate::api::ApiType;
use crate::object::secret::LAST_APPLIED;
use crate::object::{GroupVersionKind, Value};
use crate::state::{Origin, Stored};

/// The cluster fills in much of these kinds' `spec`, and an update may not take that out again.
const SPEC_IS_KEPT: [(&str, &str); 4] =
    [("", "Pod"), ("", "PersistentVolumeClaim"), ("", "PersistentVolume"), ("batch", "Job")];

pub(super) struct Update {
    pub(super) object: Value,
    /// Whether the patch is empty, so that no request is made.
    pub(super) is_unchanged: bool,
}

/// The manifest as kubectl records it. It always has annotations, of which a null one is empty.
pub(super) fn as_recorded(manifest: &Value) -> Value {
    let mut manifest = manifest.clone();
    if let annotations @ (Value::Null | Value::Map(_)) = &mut manifest["metadata"]["annotations"] {
        annotations.make_map().retain(|key, value| {
            if value.is_null() {
                *value = "".into();
            }
            key != LAST_APPLIED
        });
    }
    manifest
}

/// What kubectl sends for a new object: no member that is null.
pub(super) fn created(manifest: &Value) -> Value {
    if !has_null_member(manifest) {
        return manifest.clone();
    }
    let mut object = as_recorded(manifest);
    drop_null_members(&mut object);
    object
}

fn has_null_member(value: &Value) -> bool {
    value.items().iter().any(has_null_member)
        || value.members().any(|(_, it)| it.is_null() || has_null_member(it))
}

fn drop_null_members(value: &mut Value) {
    value.items_mut().iter_mut().for_each(drop_null_members);
    if let Value::Map(members) = value {
        members.retain(|_, member| {
            drop_null_members(member);
            !member.is_null()
        });
    }
}

/// A three-way merge. `earlier` is the manifest that this run has applied to the object before, if any.
pub(super) fn updated(
    api_type: &ApiType,
    manifest: &Value,
    stored: &Stored,
    earlier: Option<&Value>,
) -> Result<Update, Box<dyn Error>> {
    let modified = as_recorded(manifest);
    let recorded = match earlier {
        Some(earlier) => Some(as_recorded(earlier)),
        None => stored.annotation(LAST_APPLIED).and_then(|text| Value::parse(text).ok()),
    };
    let mut current = as_recorded(stored);
    // The state may have it at another version.
    current["apiVersion"] = manifest["apiVersion"].clone();
    let is_same_manifest = recorded.as_ref() == Some(&modified);
    let original = recorded.unwrap_or_else(|| presumed_manifest(stored, manifest));
    let patch = api_type.three_way_patch(&original, &modified, &current)?;
    let is_unchanged = is_same_manifest && patch.members().next().is_none();
    let mut object = api_type.patched(&current, &patch)?;
    if object["metadata"]["annotations"].as_map().is_some_and(|annotations| annotations.is_empty()) {
        object["metadata"].remove("annotations");
    }
    Ok(Update { object, is_unchanged })
}

/// Without a record kubectl removes nothing. But a hand-written state file is itself the earlier manifest, and Helm
/// keeps its record where admitd does not look. There, all counts as written but what the cluster adds.
fn presumed_manifest(stored: &Stored, manifest: &Value) -> Value {
    let is_hand_written = matches!(stored.origin(), Origin::File { hand_written: true, .. });
    if !is_hand_written && !helm::manages(stored) {
        return Value::Null;
    }
    let mut written = Value::clone(stored);
    written.remove("status");
    written["metadata"].make_map().retain(|field, _| matches!(field.as_str(), "labels" | "annotations"));
    let kind = GroupVersionKind::of(stored);
    if SPEC_IS_KEPT.iter().any(|(group, name)| kind.is(group, name)) {
        written.remove("spec");
    }
    if !is_hand_written {
        // Helm and the controllers write these, and an autoscaler the replicas.
        written["metadata"].remove("annotations");
        written["metadata"]["labels"].remove("app.kubernetes.io/managed-by");
        if manifest.labels().is_null() {
            written["metadata"].remove("labels");
        }
        if let Some(spec) = written.member_mut("spec") {
            spec.remove("replicas");
        }
    }
    written
}
