//! Applies a strategic patch to a map.

use std::collections::{BTreeMap, BTreeSet};

use super::{DELETE_FROM, DIRECTIVE, Field, RETAIN_KEYS, SET_ORDER, StrategicError, Strategy, list};
use crate::api::schema::node::Node;
use crate::object::{Map, Text, Value};

pub(super) fn map(node: Node, current: &Value, patch: &Value) -> Result<Value, StrategicError> {
    match patch.member(DIRECTIVE).map(Value::text) {
        None => {}
        Some("delete") => return Ok(Map::new().into()),
        Some("replace") => {
            let mut replacement = patch.clone();
            replacement.remove(DIRECTIVE);
            return Ok(replacement);
        }
        Some(_) => return Err(StrategicError::UnknownDirective),
    }
    let retained = retained_keys(patch)?;
    let kept =
        current.members().filter(|(key, _)| retained.as_ref().is_none_or(|it| it.contains(key.as_str())));
    let mut members: BTreeMap<Text, Value> = kept.map(|(key, value)| (key.clone(), value.clone())).collect();

    let names = patch.members().map(|(key, _)| key.as_str()).filter(|key| *key != RETAIN_KEYS);
    let names = names.map(|key| key.strip_prefix(SET_ORDER).or(key.strip_prefix(DELETE_FROM)).unwrap_or(key));
    for name in BTreeSet::from_iter(names) {
        if let Some(value) = member(Field::of(node, name), members.remove(name), patch)? {
            members.insert(name.into(), value);
        }
    }
    Ok(Value::Map(members.into_iter().collect()))
}

fn retained_keys(patch: &Value) -> Result<Option<BTreeSet<&str>>, StrategicError> {
    let Some(keys) = directive_list(patch, RETAIN_KEYS)? else { return Ok(None) };
    let retained: BTreeSet<_> = keys.iter().map(Value::text).collect();
    let mut set = patch.members().filter(|(key, value)| !key.starts_with('$') && !value.is_null());
    if set.any(|(key, _)| !retained.contains(key.as_str())) {
        return Err(StrategicError::Malformed(RETAIN_KEYS.into()));
    }
    Ok(Some(retained))
}

fn directive_list<'a>(patch: &'a Value, key: &str) -> Result<Option<&'a [Value]>, StrategicError> {
    match patch.member(key) {
        None => Ok(None),
        Some(Value::List(items)) => Ok(Some(items)),
        Some(_) => Err(StrategicError::Malformed(key.into())),
    }
}

/// What becomes of one field under the patch of the map that holds it.
fn member(field: Field, current: Option<Value>, patch: &Value) -> Result<Option<Value>, StrategicError> {
    let order = directive_list(patch, &format!("{SET_ORDER}{}", field.name))?;
    let merged = match (current, patch.member(field.name)) {
        (_, Some(Value::Null)) => None,
        (Some(current @ Value::Map(_)), Some(change @ Value::Map(_)))
            if field.strategy != Strategy::Replace =>
        {
            Some(map(field.node, &current, change)?)
        }
        (Some(Value::List(items)), change @ (None | Some(Value::List(_)))) if field.merges_items() => {
            Some(list::merge(field, &items, change.map(Value::items).unwrap_or_default(), order)?.into())
        }
        (Some(Value::List(_)), Some(change @ Value::List(_))) => Some(change.clone()),
        (current, None) => current,
        (_, Some(change)) => as_new(change),
    };
    let Some(deleted) = directive_list(patch, &format!("{DELETE_FROM}{}", field.name))? else {
        return Ok(merged);
    };
    let deleted: BTreeSet<_> = deleted.iter().map(Value::to_json).collect();
    Ok(match merged {
        Some(Value::List(items)) => {
            Some(items.iter().filter(|item| !deleted.contains(&item.to_json())).cloned().collect())
        }
        other => other,
    })
}

/// A part of a patch that has nothing to merge with loses its nulls, and whatever has a directive.
fn as_new(change: &Value) -> Option<Value> {
    match change {
        Value::Map(members) if members.get(DIRECTIVE).is_some() => None,
        Value::Map(members) => {
            let set = members.iter().filter(|(_, value)| !value.is_null());
            Some(Value::Map(set.filter_map(|(key, value)| Some((key.clone(), as_new(value)?))).collect()))
        }
        Value::List(items) => Some(items.iter().filter_map(as_new).collect()),
        scalar => Some(scalar.clone()),
    }
}
