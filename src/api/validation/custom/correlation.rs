//! Pairs the parts of an object with those of the old one. What an update leaves unchanged may stay invalid, which
//! Kubernetes calls ratcheting.

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::api::open_api::OpenApi;
use crate::cel::ListType;
use crate::object::{Text, Value};

/// A value, and the old one in the same place.
pub(in crate::api::validation) struct Correlation<'a> {
    new: &'a Value,
    old: &'a Value,
    schema: &'a OpenApi,
    is_root: bool,
    old_items: OnceCell<OldItems>,
    is_unchanged: OnceCell<bool>,
}

impl<'a> Correlation<'a> {
    /// None on a create.
    pub(super) fn root(new: &'a Value, old: &'a Value, schema: &'a OpenApi) -> Option<Self> {
        (!old.is_null()).then(|| Self { is_root: true, ..Self::new(new, old, schema) })
    }

    fn new(new: &'a Value, old: &'a Value, schema: &'a OpenApi) -> Self {
        Self { new, old, schema, is_root: false, old_items: OnceCell::new(), is_unchanged: OnceCell::new() }
    }

    /// An object's type is never excused, since the old one may have been converted.
    pub(super) fn excuses(&self, name: &str) -> bool {
        !(self.is_root && matches!(name, "apiVersion" | "kind"))
    }

    pub(super) fn member(&self, name: &str) -> Option<Self> {
        let schema = self.schema.member(name).filter(|_| self.excuses(name))?;
        Some(Self::new(self.new.member(name)?, self.old.member(name)?, schema))
    }

    /// Only the items of a keyed list have an old one.
    pub(super) fn item(&self, item: &'a Value) -> Option<Self> {
        let old = self.old_items.get_or_init(|| OldItems::of(self.old, self.schema)).find(item, self.old)?;
        Some(Self::new(item, old, self.schema.items.as_ref()?))
    }

    /// An object with a member that has no schema counts as changed.
    pub(super) fn is_unchanged(&self) -> bool {
        let holds = |part: Option<Self>| part.is_some_and(|part| part.is_unchanged());
        *self.is_unchanged.get_or_init(|| match (self.new, self.old, &self.schema.list_type) {
            (Value::Map(new), Value::Map(old), _) => {
                new.len() == old.len() && new.iter().all(|(name, _)| holds(self.member(name)))
            }
            (Value::List(new), Value::List(old), ListType::Map(_)) => {
                new.len() == old.len() && new.iter().all(|item| holds(self.item(item)))
            }
            (new, old, _) => new == old,
        })
    }
}

/// The items of an old list, by their keys.
pub(super) struct OldItems {
    names: Vec<Text>,
    positions: HashMap<String, usize>,
}

impl OldItems {
    pub(super) fn of(list: &Value, schema: &OpenApi) -> Self {
        let names = if let ListType::Map(names) = &schema.list_type { names.clone() } else { Vec::new() };
        // Backwards, so that the first of a repeated key counts.
        let items = list.items().iter().enumerate().rev();
        let positions = items.filter_map(|(position, item)| Some((key(item, &names)?, position))).collect();
        Self { names, positions }
    }

    /// The item of the same old `list` that has this one's keys.
    pub(super) fn find<'a>(&self, item: &Value, list: &'a Value) -> Option<&'a Value> {
        if self.positions.is_empty() {
            None
        } else {
            list.items().get(*self.positions.get(&key(item, &self.names)?)?)
        }
    }
}

fn key(item: &Value, names: &[Text]) -> Option<String> {
    let scalar = |name: &Text| match &item[name.as_str()] {
        Value::Null | Value::List(_) | Value::Map(_) => None,
        value => Some(value.to_json() + ","),
    };
    if names.is_empty() { None } else { names.iter().map(scalar).collect() }
}
