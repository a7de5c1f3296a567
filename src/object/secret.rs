//! Shows an object that may hold a Secret's values: its keys, and only those values that are known to be public.
//!
//! Nothing here looks for the secret values, so it does not matter where they are or how they are spelled.

use super::Value;

/// Where `kubectl apply` keeps a copy of the manifest.
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const MASK: &str = "***";
const PUBLIC_FIELDS: [&str; 4] = ["apiVersion", "immutable", "kind", "type"];
const PUBLIC_METADATA: [&str; 6] =
    ["creationTimestamp", "generateName", "name", "namespace", "resourceVersion", "uid"];

/// Whatever its `apiVersion` says, since that has many spellings.
pub(crate) fn is_secret(object: &Value) -> bool {
    object["kind"].text().eq_ignore_ascii_case("Secret")
}

/// The fields of a Secret that name it.
pub(crate) fn public_part(secret: &Value) -> Value {
    let only = |parent: &Value, names: &[&str]| {
        let is_scalar = |value: &Value| matches!(value, Value::String(_) | Value::Bool(_));
        let kept = parent.members().filter(|(key, value)| names.contains(&key.as_str()) && is_scalar(value));
        Value::Map(kept.map(|(key, value)| (key.clone(), value.clone())).collect())
    };
    let mut public = only(secret, &PUBLIC_FIELDS);
    public["metadata"] = only(&secret["metadata"], &PUBLIC_METADATA);
    public
}

/// Replaces with `***` every value that `public` does not have in the same place.
pub(crate) fn mask(object: &mut Value, public: &Value) {
    *object = masked(object, public, &Value::Null, MASK);
}

/// Masks two versions of an object so that a diff still shows which values changed, as `kubectl diff` does.
pub(crate) fn mask_change(before: &mut Value, after: &mut Value, public: &Value) {
    let masked_before = masked(before, public, after, "*** (before)");
    *after = masked(after, public, before, "*** (after)");
    *before = masked_before;
}

/// A hidden value becomes `if_changed` where the `other` version has a different one.
fn masked(value: &Value, public: &Value, other: &Value, if_changed: &str) -> Value {
    match value {
        _ if value == public => value.clone(),
        Value::Null => Value::Null,
        Value::Map(map) => {
            let mask_member = |key: &str, member| masked(member, &public[key], &other[key], if_changed);
            Value::Map(map.iter().map(|(key, member)| (key.clone(), mask_member(key, member))).collect())
        }
        Value::List(items) => {
            let mask_item = |(index, item)| {
                let [public, other] = [public, other].map(|list| counterpart(items, index, list.items()));
                masked(item, public, other, if_changed)
            };
            items.iter().enumerate().map(mask_item).collect()
        }
        _ if other.is_null() || value == other => MASK.into(),
        _ => if_changed.into(),
    }
}

/// The item of `others` that stands for `items[index]`. One that an insertion has moved is found from the end.
fn counterpart<'a>(items: &[Value], index: usize, others: &'a [Value]) -> &'a Value {
    static NONE: Value = Value::Null;
    let from_end = (index + others.len()).checked_sub(items.len()).and_then(|index| others.get(index));
    from_end.filter(|other| items.get(index) == Some(other)).or(others.get(index)).unwrap_or(&NONE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn a_secret_keeps_its_keys_and_names_and_shows_which_values_changed() {
        let mut before = document!({
            "kind": "Secret", "type": {"a": "b"}, "metadata": {"name": "s", "pin": 1234},
            "stringdata": {"same": "1", "changed": "2"},
        });
        let mut after = before.clone();
        after["stringdata"] = document!({"same": "1", "changed": "3", "new": ["4"]});
        after["metadata"]["name"] = "1".into();
        let public = public_part(&before);
        mask_change(&mut before, &mut after, &public);
        let expected = document!({
            "kind": "Secret", "type": {"a": "***"}, "metadata": {"name": "s", "pin": "***"},
            "stringdata": {"same": "***", "changed": "*** (before)"},
        });
        assert_eq!(before, expected);
        assert_eq!(after["stringdata"], document!({"same": "***", "changed": "*** (after)", "new": ["***"]}));
        assert_eq!(after.name(), "*** (after)");
    }

    #[test]
    fn public_items_stay_when_an_insertion_moves_them() {
        let public = document!({"args": ["a", "b"]});
        let mut object = document!({"args": ["secret", "a", "b"]});
        mask(&mut object, &public);
        assert_eq!(object, document!({"args": ["***", "a", "b"]}));
    }
}
