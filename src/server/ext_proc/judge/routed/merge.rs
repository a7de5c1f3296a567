//! The merge patch that an API receives.

use crate::object::{Map, Value};

/// A patch from `before` to `after`, with each top-level field that differs or that the caller's patch names.
///
/// Such a field is given whole. Many APIs replace a nested object instead of merging it, and would otherwise store
/// something else than was judged.
pub(super) fn patch_between(before: &Value, after: &Value, sent: &Value) -> Value {
    let mut patch = whole(before, after);
    let members = patch.make_map();
    members.retain(|key, _| before.member(key) != after.member(key) || sent.member(key).is_some());
    // The caller may remove a field that `before` shows no value for.
    let absent = sent.members().filter(|(key, _)| members.get(key).is_none());
    let absent = absent.map(|(key, _)| (key.clone(), Value::Null));
    Value::Map(members.iter().map(|(key, value)| (key.clone(), value.clone())).chain(absent).collect())
}

/// `after`, with a null for each member that it has lost.
fn whole(before: &Value, after: &Value) -> Value {
    if after.as_map().is_none() {
        return after.clone();
    }
    let kept = after.members().map(|(key, value)| (key.clone(), whole(&before[key.as_str()], value)));
    let lost = before.members().filter(|(key, _)| after.member(key).is_none());
    Value::Map(kept.chain(lost.map(|(key, _)| (key.clone(), Value::Null))).collect::<Map>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::{document, patch};

    #[test]
    fn gives_changed_and_named_fields_whole_and_no_others() {
        let before =
            document!({"same": 1, "named": 2, "gone": 3, "to": {"city": "Oslo", "zip": "1", "floor": 2}});
        let after = document!({"same": 1, "named": 2, "added": [1], "to": {"city": "Oslo", "zip": "2"}});
        let sent = document!({"named": 2, "never": null, "to": {"zip": "2"}});
        let forwarded = patch_between(&before, &after, &sent);
        let expected = document!({
            "named": 2, "never": null, "gone": null, "added": [1], "to": {"city": "Oslo", "zip": "2", "floor": null},
        });
        assert_eq!(forwarded, expected);
        let mut merged = before;
        patch::merge(&mut merged, &forwarded);
        assert_eq!(merged, after);
    }
}
