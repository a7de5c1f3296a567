//! JSON merge patch.

use crate::object::Value;

/// Merges `patch` into `target`: objects merge, `null` removes a member, and anything else replaces.
pub(crate) fn merge(target: &mut Value, patch: &Value) {
    let Value::Map(changes) = patch else {
        *target = patch.clone();
        return;
    };
    let members = target.make_map();
    // Rebuilding once keeps this from being quadratic in a large object.
    let kept = members.iter().filter(|(key, _)| changes.get(key).is_none());
    let changed = changes.iter().filter(|(_, change)| !change.is_null()).map(|(key, change)| {
        let mut value = members.get(key).cloned().unwrap_or_default();
        merge(&mut value, change);
        (key.clone(), value)
    });
    *members = kept.map(|(key, value)| (key.clone(), value.clone())).chain(changed).collect();
}
