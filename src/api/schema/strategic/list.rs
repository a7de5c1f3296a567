//! Applies a strategic patch to a list that merges.

use std::collections::{HashMap, HashSet};

use super::{DIRECTIVE, Field, StrategicError, Strategy, apply};
use crate::object::Value;

/// How often a patch may change one item. Each change copies it.
const MAX_REPEATS: usize = 16;

/// `order` is the patch's `$setElementOrder`.
pub(super) fn merge(
    field: Field,
    current: &[Value],
    patch: &[Value],
    order: Option<&[Value]>,
) -> Result<Vec<Value>, StrategicError> {
    let mut changes = Vec::new();
    let mut deleted = HashSet::new();
    let mut replaces = false;
    for item in patch {
        match item.member(DIRECTIVE).map(Value::text) {
            None => changes.push(item.clone()),
            Some("delete") => _ = deleted.insert(field.identity(item)?),
            Some("replace") => replaces = true,
            Some(_) => return Err(StrategicError::UnknownDirective),
        }
    }
    if replaces {
        return Ok(changes);
    }
    let changed = field.identities(&changes)?;
    let stated = order.map(|order| field.identities(order)).transpose()?;
    if let Some(stated) = stated.as_ref().filter(|stated| !stated.is_empty()) {
        let mut rest = stated.iter();
        if !changed.iter().all(|identity| rest.any(|next| next == identity)) {
            return Err(StrategicError::Order(field.name.into()));
        }
    }

    let mut items: Vec<_> = field.identities(current)?.into_iter().zip(current.iter().cloned()).collect();
    items.retain(|(identity, _)| !deleted.contains(identity));
    let survivors = items.len();
    let mut places = first_places(items.iter().map(|(identity, _)| identity));
    let mut repeats = HashMap::<_, usize>::new();
    for (identity, change) in changed.iter().zip(changes) {
        let count = repeats.entry(identity).or_default();
        *count += 1;
        match places.get(identity).and_then(|place| items.get_mut(*place)) {
            Some(_) if field.strategy == Strategy::Set => {}
            Some(_) if *count > MAX_REPEATS => return Err(StrategicError::Malformed(field.name.into())),
            Some((_, item)) => *item = apply::map(field.node.item(), item, &change)?,
            None => {
                places.insert(identity.clone(), items.len());
                items.push((identity.clone(), change));
            }
        }
    }
    // Under an order, kube-apiserver takes the new items that fill the room of deleted ones for stored ones.
    let stored = if order.is_some() { current.len() } else { survivors };
    places.retain(|_, place| *place < stored);
    Ok(arrange(items, &first_places(stated.as_ref().unwrap_or(&changed)), &places))
}

fn first_places<'a>(identities: impl IntoIterator<Item = &'a String>) -> HashMap<String, usize> {
    let mut places = HashMap::new();
    for (place, identity) in identities.into_iter().enumerate() {
        places.entry(identity.clone()).or_insert(place);
    }
    places
}

/// The sender's items come in its order. Each of the others stays ahead of those that it was stored ahead of.
fn arrange(
    items: Vec<(String, Value)>,
    sent: &HashMap<String, usize>,
    stored: &HashMap<String, usize>,
) -> Vec<Value> {
    let (mut named, mut others): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|(it, _)| sent.contains_key(it));
    named.sort_by_key(|(identity, _)| sent.get(identity));
    others.sort_by_key(|(identity, _)| stored.get(identity));
    let mut others = others.into_iter().peekable();
    let mut arranged = Vec::new();
    for (identity, item) in named {
        let place = stored.get(&identity);
        while let Some((_, other)) =
            others.next_if(|(it, _)| stored.get(it).zip(place).is_some_and(|(a, b)| a < b))
        {
            arranged.push(other);
        }
        arranged.push(item);
    }
    arranged.extend(others.map(|(_, other)| other));
    arranged
}
