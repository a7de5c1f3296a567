//! Makes a patch from three versions of an object.

use std::collections::{BTreeMap, HashMap};

use super::{DELETE_FROM, DIRECTIVE, Field, RETAIN_KEYS, SET_ORDER, StrategicError, Strategy};
use crate::api::schema::node::Node;
use crate::object::{Map, Text, Value};

/// One place in the manifest that was applied before, in the one applied now, and in the stored object.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    pub(super) original: &'a Value,
    pub(super) modified: &'a Value,
    pub(super) current: &'a Value,
}

type Members = Vec<(Text, Value)>;

pub(super) fn map(node: Node, versions: Versions, retains_keys: bool) -> Result<Map, StrategicError> {
    let Versions { original, modified, current } = versions;
    let dropped = original.members().filter(|(key, _)| modified.member(key).is_none());
    let mut patch: Members = dropped.map(|(key, _)| (key.clone(), Value::Null)).collect();
    for (key, wanted) in modified.members() {
        let field = Field::of(node, key);
        let inner = Versions { original: &original[key], modified: wanted, current: &current[key] };
        match (wanted, inner.current) {
            // For a custom resource, a null deletes only the first time that a manifest has it.
            (Value::Null, _) if matches!(node, Node::Free) && original.member(key) == Some(wanted) => {}
            (Value::Map(_), Value::Map(_)) if field.strategy != Strategy::Replace => {
                let changes = map(field.node, inner, field.retains_keys)?;
                if !changes.is_empty() {
                    patch.push((key.clone(), changes.into()));
                }
            }
            (Value::List(_), Value::List(_)) if field.merges_items() => list(field, inner, &mut patch)?,
            _ if field.strategy == Strategy::Replace || current.member(key) != Some(wanted) => {
                patch.push((key.clone(), wanted.clone()));
            }
            _ => {}
        }
    }
    if retains_keys {
        let kept = modified.members().filter(|(_, value)| !value.is_null());
        let kept: Value = kept.map(|(key, _)| key.clone()).collect();
        let has_others =
            current.members().any(|(key, value)| !value.is_null() && modified.member(key).is_none());
        if !kept.items().is_empty() && (has_others || !patch.is_empty()) {
            patch.push((RETAIN_KEYS.into(), kept));
        }
    }
    Ok(patch.into_iter().collect())
}

/// Adds what a list that merges needs to the patch of the map that holds it.
fn list(field: Field, versions: Versions, patch: &mut Members) -> Result<(), StrategicError> {
    let modified = versions.modified.items();
    let identities = field.identities(modified)?;
    let mut original = by_identity(field, versions.original.items())?;
    let mut current = by_identity(field, versions.current.items())?;
    let mut changes = Vec::new();
    // Items that share a key, such as a port over TCP and over UDP, are paired from the end.
    for (item, identity) in modified.iter().zip(&identities).rev() {
        let original = original.get_mut(identity).and_then(Vec::pop).unwrap_or(&Value::Null);
        match (current.get_mut(identity).and_then(Vec::pop), field.strategy) {
            (None, _) => changes.push(item.clone()),
            (Some(current), Strategy::Keyed(key)) => {
                let versions = Versions { original, modified: item, current };
                let mut change = map(field.node.item(), versions, field.retains_keys)?;
                if !change.is_empty() {
                    change.insert(key, item[key].clone());
                    changes.push(change.into());
                }
            }
            (Some(_), _) => {}
        }
    }
    changes.reverse();

    let dropped = BTreeMap::from_iter(original).into_values().filter_map(|items| items.first().copied());
    let mut deletions = Vec::new();
    let mut order = versions.modified.clone();
    if let Strategy::Keyed(key) = field.strategy {
        changes.extend(
            dropped.map(|item| Value::object([(DIRECTIVE, "delete".into()), (key, item[key].clone())])),
        );
        order = modified.iter().map(|item| Value::object([(key, item[key].clone())])).collect();
    } else {
        deletions.extend(dropped.cloned());
    }
    if changes.is_empty()
        && deletions.is_empty()
        && identities == field.identities(versions.current.items())?
    {
        return Ok(());
    }
    for (prefix, value) in [("", changes.into()), (DELETE_FROM, deletions.into()), (SET_ORDER, order)] {
        if !Value::items(&value).is_empty() {
            patch.push((format!("{prefix}{}", field.name).into(), value));
        }
    }
    Ok(())
}

fn by_identity<'a>(
    field: Field,
    items: &'a [Value],
) -> Result<HashMap<String, Vec<&'a Value>>, StrategicError> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    for item in items {
        groups.entry(field.identity(item)?).or_default().push(item);
    }
    Ok(groups)
}
