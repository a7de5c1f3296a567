//! Checks both sides of a merge against the schema.

use std::fmt::{Display, Write};

use foldhash::HashSet;

use super::place::{Form, Place};
use crate::api::schema::node::Node;
use crate::object::{Text, Value};

const MAX_ATOMICS_REPORTED: usize = 100;

struct Fault {
    path: String,
    cause: String,
}

impl Fault {
    fn new(cause: impl Into<String>) -> Self {
        Self { path: String::new(), cause: cause.into() }
    }

    fn under(self, step: impl Display) -> Self {
        Self { path: format!("{step}{}", self.path), ..self }
    }

    fn into_text(self) -> String {
        if self.path.is_empty() { self.cause } else { format!("{}: {}", self.path, self.cause) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Configuration,
    Live { may_repeat_keys: bool },
}

pub(super) fn configuration(root: Place, value: &Value) -> Result<(), String> {
    check(root, value, Side::Configuration).map_err(Fault::into_text)
}

pub(super) fn live(root: Place, value: &Value, may_repeat_keys: bool) -> Result<(), String> {
    check(root, value, Side::Live { may_repeat_keys }).map_err(Fault::into_text)
}

fn check(place: Place, value: &Value, side: Side) -> Result<(), Fault> {
    let wanted = match (place.form(value), value) {
        (_, Value::Null) if side != Side::Configuration => return Ok(()),
        (Form::Boolean | Form::AnyScalar, Value::Bool(_))
        | (Form::Numeric | Form::AnyScalar, Value::Int(_) | Value::Uint(_) | Value::Float(_))
        | (Form::String | Form::AnyScalar, Value::String(_)) => return Ok(()),
        (Form::AtomicList, Value::List(items)) => {
            return items.iter().enumerate().try_for_each(|(index, item)| {
                check(place.item(), item, side).map_err(|fault| fault.under(format_args!("[{index}]")))
            });
        }
        (Form::AssociativeList(keys), Value::List(items)) => {
            return check_items(place.item(), keys, items, side);
        }
        (Form::Map { .. }, Value::Map(_)) => return check_members(place, value, side),
        (Form::Boolean, _) => "boolean",
        (Form::Numeric, _) => "numeric (int or float)",
        (Form::String, _) => "string",
        (Form::AnyScalar, _) => "any scalar",
        (Form::AtomicList | Form::AssociativeList(_), _) => "list",
        (Form::Map { .. }, _) => "map",
    };
    Err(Fault::new(format!("expected {wanted}, got {}", value.type_name())))
}

fn check_items(place: Place, keys: &[Text], items: &[Value], side: Side) -> Result<(), Fault> {
    let mut seen = HashSet::default();
    for (index, item) in items.iter().enumerate() {
        let identity =
            place.identity(keys, item).map_err(|cause| Fault::new(format!("element {index}: {cause}")))?;
        check(place, item, side).map_err(|fault| fault.under(&identity))?;
        if let Some(repeated) = seen.replace(identity)
            && side != (Side::Live { may_repeat_keys: true })
        {
            return Err(Fault::new(format!("duplicate entries for key {repeated}")));
        }
    }
    Ok(())
}

fn check_members(place: Place, object: &Value, side: Side) -> Result<(), Fault> {
    object.members().try_for_each(|(name, value)| {
        match place.member(name) {
            Some(member) => check(member, value, side),
            // The caller's cluster may be newer than the table.
            None if side != Side::Configuration && matches!(place.node, Node::BuiltIn(..)) => Ok(()),
            None => Err(Fault::new("field not declared in schema")),
        }
        .map_err(|fault| fault.under(format_args!(".{name}")))
    })
}

/// The paths at which a configuration sets something atomic. As upstream, only declared fields count.
pub(super) fn atomics(root: Place, configuration: &Value) -> Vec<String> {
    let mut found = Vec::new();
    find_atomics(root, configuration, &mut String::new(), &mut found);
    found
}

fn find_atomics(place: Place, value: &Value, path: &mut String, found: &mut Vec<String>) {
    if matches!(place.form(value), Form::AtomicList | Form::Map { atomic: true })
        && found.len() < MAX_ATOMICS_REPORTED
    {
        found.push(path.clone());
    }
    let length = path.len();
    for (index, item) in value.items().iter().enumerate() {
        _ = write!(path, "[{index}]");
        find_atomics(place.item(), item, path, found);
        path.truncate(length);
    }
    for (name, member) in value.members().filter(|(name, _)| place.node.declares(name)) {
        path.extend([".", name]);
        place.member(name).into_iter().for_each(|place| find_atomics(place, member, path, found));
        path.truncate(length);
    }
}
