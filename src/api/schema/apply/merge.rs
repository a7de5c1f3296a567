//! Merges two values that have passed the checks.

use foldhash::HashMap;

use super::place::{Form, Place};
use crate::api::schema::node::Node;
use crate::api::schema::scalar::whole;
use crate::object::{Text, Value};

pub(super) fn merge(place: Place, live: &Value, wanted: &Value) -> Value {
    match (place.form(wanted), wanted) {
        (Form::Map { atomic: false }, _) => {
            let merged = wanted.members().filter_map(|(name, value)| {
                Some((name.clone(), merge(place.member(name)?, &live[name.as_str()], value)))
            });
            Value::Map(
                live.members().map(|(name, value)| (name.clone(), value.clone())).chain(merged).collect(),
            )
        }
        (Form::AssociativeList(keys), _) => {
            merge_items(place.item(), keys, live.items(), wanted.items()).into()
        }
        // CEL tells 2.0 from 2. A custom resource keeps the difference, and a built-in kind's field does not.
        (_, Value::Float(number)) if matches!(place.node, Node::BuiltIn(..)) => {
            whole(*number).unwrap_or_else(|| wanted.clone())
        }
        _ => wanted.clone(),
    }
}

/// The configuration's items keep their order, and so do those that only the live list has.
///
/// The latter go as early as they can: before each shared item come those that preceded it, and only
/// then the new items that the configuration lists ahead of it. Live items that repeat a key stay as they
/// are, unless the configuration has that key: then its item replaces them all.
fn merge_items(place: Place, keys: &[Text], live: &[Value], wanted: &[Value]) -> Vec<Value> {
    let identity = |item| place.identity(keys, item).unwrap_or_default();
    let mut positions = HashMap::<_, Vec<usize>>::default();
    for (position, item) in live.iter().enumerate() {
        positions.entry(identity(item)).or_default().push(position);
    }
    let mut unclaimed: Vec<_> = live.iter().map(Some).collect();
    let merged: Vec<_> = wanted
        .iter()
        .map(|item| {
            let positions = positions.remove(&identity(item)).unwrap_or_default();
            let claimed: Vec<_> = positions.iter().filter_map(|at| unclaimed.get_mut(*at)?.take()).collect();
            let counterpart = if let [only] = *claimed { only } else { &Value::Null };
            (positions.first().copied(), merge(place, counterpart, item))
        })
        .collect();

    let (mut result, mut waiting) = (Vec::new(), Vec::new());
    let mut rest = unclaimed.into_iter().enumerate();
    for (position, item) in merged {
        waiting.push(item);
        if let Some(position) = position {
            // For an item that the configuration moves back, this runs to the end of the list.
            let ahead = rest.by_ref().take_while(|(at, _)| *at != position);
            result.extend(ahead.filter_map(|(_, item)| item.cloned()));
            result.append(&mut waiting);
        }
    }
    result.extend(rest.filter_map(|(_, item)| item.cloned()).chain(waiting));
    result
}
