//! What applying a manifest makes of an object that exists.

use crate::object::secret::LAST_APPLIED;
use crate::object::{GroupVersionKind, Value};

/// The cluster fills in much of these kinds' `spec`, and an update may not take that out again.
const SPEC_IS_KEPT: [(&str, &str); 4] =
    [("", "Pod"), ("", "PersistentVolumeClaim"), ("", "PersistentVolume"), ("batch", "Job")];
const METADATA_IS_KEPT: [&str; 3] = ["finalizers", "ownerReferences", "resourceVersion"];

/// The manifest, plus the members of the stored object that no earlier manifest put there. Lists are not merged.
///
/// `kubectl apply` records the earlier manifest. Without that record, all but what the cluster adds counts as one.
pub(super) fn applied(manifest: &Value, stored: &Value) -> Value {
    let recorded = stored.annotation(LAST_APPLIED).and_then(|text| Value::parse(text).ok());
    let mut earlier = recorded.unwrap_or_else(|| {
        let (mut written, kind) = (stored.clone(), GroupVersionKind::of(stored));
        written["metadata"].make_map().retain(|field, _| !METADATA_IS_KEPT.contains(&field.as_str()));
        if SPEC_IS_KEPT.iter().any(|(group, name)| kind.is(group, name)) {
            written.remove("spec");
        }
        written
    });
    // A Secret's `stringData` is stored as `data`.
    let plain = earlier["stringData"].clone();
    plain.members().for_each(|(key, value)| earlier["data"][key.as_str()] = value.clone());
    merge(manifest, stored, &earlier)
}

fn merge(manifest: &Value, stored: &Value, earlier: &Value) -> Value {
    if manifest.as_map().is_none() {
        return manifest.clone();
    }
    let kept = stored.members().filter(|(key, _)| earlier.member(key).is_none());
    let given =
        manifest.members().map(|(key, value)| (key.clone(), merge(value, &stored[key], &earlier[key])));
    Value::Map(kept.map(|(key, value)| (key.clone(), value.clone())).chain(given).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn what_others_set_stays_and_what_the_manifest_dropped_goes() {
        let earlier = r#"{"metadata":{"labels":{"old":"1"},"annotations":{}},"spec":{"paused":true}}"#;
        let stored = document!({
            "metadata": {"labels": {"old": "1", "theirs": "2"}, "annotations": {LAST_APPLIED: earlier}},
            "spec": {"paused": true, "replicas": 7},
        });
        assert_eq!(
            applied(&document!({"metadata": {"labels": {"new": "3"}}, "spec": {}}), &stored),
            document!({"metadata": {"labels": {"new": "3", "theirs": "2"}}, "spec": {"replicas": 7}})
        );
    }

    #[test]
    fn without_a_record_only_what_the_cluster_adds_stays() {
        let claim = |metadata: Value, spec: Value| document!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec});
        let stored =
            claim(document!({"labels": {"a": "b"}, "finalizers": ["f"]}), document!({"volumeName": "v"}));
        assert_eq!(
            applied(&claim(document!({}), document!({})), &stored),
            claim(document!({"finalizers": ["f"]}), document!({"volumeName": "v"}))
        );
    }
}
