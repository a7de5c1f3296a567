//! Some fields of an object, in its own shape. A list has all its items, and null stands for an absent member.

use crate::object::{Map, Value};

/// The object's values for the fields that `wanted` has.
pub(super) fn project(object: &Value, wanted: &Value) -> Value {
    match (object, wanted) {
        (Value::Map(_), Value::Map(members)) => Value::Map(
            members.iter().map(|(key, inner)| (key.clone(), project(&object[key], inner))).collect(),
        ),
        // What is to be absent is so if its parent is.
        (Value::Null, Value::Map(members)) if !members.is_empty() => project(&Map::new().into(), wanted),
        (Value::List(items), Value::List(inner)) => {
            let inner = inner.iter().chain(std::iter::repeat(&Value::Null));
            items.iter().zip(inner).map(|(item, inner)| project(item, inner)).collect()
        }
        _ => object.clone(),
    }
}

/// The fields in which `after` differs. An item of a list keeps its name, to be known by.
pub(super) fn changed(before: &Value, after: &Value) -> Value {
    match (before, after) {
        (Value::Map(old), Value::Map(new)) => {
            let removed = old
                .iter()
                .filter(|(key, _)| new.get(key).is_none())
                .map(|(key, _)| (key.clone(), Value::Null));
            let set = new.iter().filter(|(key, value)| old.get(key) != Some(value));
            Value::Map(
                removed.chain(set.map(|(key, value)| (key.clone(), changed(&before[key], value)))).collect(),
            )
        }
        (Value::List(old), Value::List(new)) => {
            let item = |(index, item): (usize, &Value)| {
                let name = item.member("name");
                let same = old.iter().find(|it| name.is_some() && it.member("name") == name);
                let unnamed = old.get(index).filter(|it| name.is_none() && *it == item);
                let mut fields = changed(same.or(unnamed).unwrap_or(&Value::Null), item);
                if let Some(name) = name {
                    fields["name"] = name.clone();
                }
                fields
            };
            new.iter().enumerate().map(item).collect()
        }
        _ => after.clone(),
    }
}
