//! Prints a value as Go prints kube-apiserver's internal struct for it, which some errors of validation do.
//!
//! Such a struct has every field, under its Go name and in its own order. The release's table of layouts gives
//! both. A struct that it lacks is printed in the order of its protobuf numbers.

use std::io;

use foldhash::{HashMap, HashSet};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::ser::PrettyFormatter;

use super::ApiType;
use super::api_type::Schema;
use super::table::{Field, Shape, StructId};
use crate::object::Value;

/// A struct of a built-in type, to print values as.
pub(in crate::api) struct InternalStruct {
    id: StructId,
    layouts: HashMap<&'static str, &'static str>,
}

impl InternalStruct {
    /// `name` is that of the schema table, such as `core.v1.PodSpec`. The type must use it somewhere.
    /// `blocks` is the table of layouts.
    pub(in crate::api) fn of(api_type: &ApiType, name: &str, blocks: &[&'static str]) -> Option<Self> {
        let Schema::BuiltIn(root) = api_type.schema else { return None };
        let id = find(root, name, &mut HashSet::default())?;
        Some(Self { id, layouts: blocks.iter().filter_map(|block| block.split_once("\n ")).collect() })
    }

    /// Writes one such struct, or a list of them, on one line or indented by one space.
    pub(in crate::api) fn write(
        &self,
        value: &Value,
        indented: bool,
        out: impl io::Write,
    ) -> serde_json::Result<()> {
        let printed = Printed { value, id: Some(self.id), holder: None, layouts: &self.layouts };
        if indented {
            printed.serialize(&mut serde_json::Serializer::with_formatter(
                out,
                PrettyFormatter::with_indent(b" "),
            ))
        } else {
            serde_json::to_writer(out, &printed)
        }
    }
}

fn struct_in(shape: &Shape) -> Option<StructId> {
    match shape {
        Shape::Struct(id) => Some(*id),
        Shape::List(item) => struct_in(item),
        _ => None,
    }
}

fn find(shape: &Shape, name: &str, seen: &mut HashSet<StructId>) -> Option<StructId> {
    let id = struct_in(shape).filter(|id| seen.insert(*id))?;
    if id.get().name == name {
        return Some(id);
    }
    id.get().fields.iter().find_map(|field| find(&field.shape, name, seen))
}

#[derive(Clone, Copy)]
struct Printed<'a> {
    value: &'a Value,
    /// The struct of the value or of its items.
    id: Option<StructId>,
    /// A Pod's security context holds a few fields of the spec around it.
    holder: Option<(&'a Value, StructId)>,
    layouts: &'a HashMap<&'static str, &'static str>,
}

impl Serialize for Printed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.value, self.id) {
            (Value::List(items), Some(_)) => {
                serializer.collect_seq(items.iter().map(|value| Self { value, ..*self }))
            }
            (Value::Map(_), Some(id)) => {
                let mut map = serializer.serialize_map(None)?;
                self.members(id, &mut map)?;
                map.end()
            }
            _ => self.value.serialize(serializer),
        }
    }
}

impl Printed<'_> {
    fn members<M: SerializeMap>(&self, id: StructId, map: &mut M) -> Result<(), M::Error> {
        let layout = id.get();
        let mut by_number: Vec<_> = layout.fields.iter().collect();
        by_number.sort_by_key(|field| &field.numbers);
        if layout.name.starts_with("meta.") {
            // These have one form only, with the names and omissions of JSON.
            let mut given = by_number.into_iter().filter(|field| !self.value[field.name].is_null());
            return given.try_for_each(|field| self.member(field.name, (self.value, id), field, map));
        }
        if let Some(metadata) = layout.field("metadata").and_then(|field| struct_in(&field.shape)) {
            Self { value: &self.value["metadata"], ..*self }.members(metadata, map)?;
        }
        let Some(words) = self.layouts.get(layout.name) else {
            by_number.retain(|field| {
                layout.field("metadata").is_none()
                    || !matches!(field.name, "apiVersion" | "kind" | "metadata")
            });
            return by_number.into_iter().try_for_each(|field| {
                let (first, rest) = field.name.split_at(1);
                let shown = if field.name == "ip" { "IP".to_owned() } else { first.to_uppercase() + rest };
                self.member(&shown, (self.value, id), field, map)
            });
        };
        for word in words.split(' ') {
            let (shown, name) = word.split_once('=').unwrap_or((word, word));
            let found =
                [Some((self.value, id)), self.holder].into_iter().flatten().find_map(|(value, id)| {
                    let field = id.get().fields.iter().find(|field| field.name.eq_ignore_ascii_case(name))?;
                    Some(((value, id), field))
                });
            match found {
                Some((owner, field)) => self.member(shown, owner, field, map)?,
                None => map.serialize_entry(shown, &Value::Null)?,
            }
        }
        Ok(())
    }

    fn member<M: SerializeMap>(
        &self,
        shown: &str,
        owner: (&Value, StructId),
        field: &Field,
        map: &mut M,
    ) -> Result<(), M::Error> {
        let zero = match field.shape {
            _ if field.pointer => Value::Null,
            Shape::Bool => false.into(),
            Shape::Int32 | Shape::Int64 | Shape::IntOrString => 0.into(),
            Shape::String => "".into(),
            _ => Value::Null,
        };
        let value = owner.0.member(field.name).unwrap_or(&zero);
        let printed =
            Printed { value, id: struct_in(&field.shape), holder: Some(owner), layouts: self.layouts };
        map.serialize_entry(shown, &printed)
    }
}
