//! A custom resource's structural schema, and the pruning and defaulting that it prescribes.

use std::collections::BTreeMap;

use super::FieldError;
use super::normalize::normalize;
use super::rewrite::{Edit, MapRewriter, Rewritten, rewrite_items};
use super::table::{Merge, Shape};
use crate::object::{Growth, Map, Text, Value};

/// The parts of an OpenAPI schema that shape a value. Those that only validate it are left out.
#[derive(Debug, Default)]
pub(super) struct Structural {
    /// The `type` keyword; empty if any type will do.
    pub(super) json_type: Text,
    pub(super) properties: BTreeMap<Text, Structural>,
    pub(super) additional: Option<Box<Structural>>,
    pub(super) items: Option<Box<Structural>>,
    pub(super) default: Option<Value>,
    pub(super) preserves_unknown: bool,
    /// Set if the object has `apiVersion`, `kind` and `metadata`, whatever its properties say.
    pub(super) object_meta: Option<&'static Shape>,
    pub(super) merge: Merge,
    nullable: bool,
    /// The properties that have a default, with it.
    defaults: Vec<(Text, Value)>,
}

/// How much of the schema to enforce.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    /// As on decoding a request: prune, tidy metadata, and default.
    Decode,
    /// The same within a list whose schema preserves unknown fields.
    DecodePreserving,
    /// As after a patch: only default.
    Default,
}

impl Structural {
    /// The schema of a whole object; without one, anything goes.
    pub(super) fn root(
        schema: &Value,
        preserves_unknown: bool,
        object_meta: &'static Shape,
    ) -> Result<Self, FieldError> {
        let mut root = if schema.is_null() { Self::default() } else { Self::compile(schema, object_meta)? };
        root.object_meta = Some(object_meta);
        root.preserves_unknown |= preserves_unknown || schema.is_null();
        Ok(root)
    }

    fn compile(schema: &Value, object_meta: &'static Shape) -> Result<Self, FieldError> {
        if schema.as_map().is_none() {
            return Err(FieldError::expected("a schema", schema));
        }
        let nested = |name: &str| match &schema[name] {
            Value::Null => Ok(None),
            // `false` does not prune: it is validation that refuses the members.
            Value::Bool(_) => Ok(Some(Box::new(Self { nullable: true, ..Self::default() }))),
            nested => Self::compile(nested, object_meta)
                .map(|nested| Some(nested.into()))
                .map_err(|error| error.in_member(name)),
        };
        let mut node = Self {
            json_type: schema["type"].to_text(),
            additional: nested("additionalProperties")?,
            items: nested("items")?,
            preserves_unknown: schema["x-kubernetes-preserve-unknown-fields"].is_true(),
            object_meta: schema["x-kubernetes-embedded-resource"].is_true().then_some(object_meta),
            merge: merge_strategy(schema),
            nullable: schema["nullable"].is_true(),
            ..Self::default()
        };
        for (name, property) in schema["properties"].members() {
            let property = Self::compile(property, object_meta)
                .map_err(|error| error.in_entry(name).in_member("properties"))?;
            node.defaults.extend(property.default.clone().map(|default| (name.clone(), default)));
            node.properties.insert(name.clone(), property);
        }
        if let Some(default) = schema.member("default").filter(|default| !default.is_null()) {
            let complete = node
                .rewrite(default, Pass::Decode, &mut Growth::new())
                .map_err(|error| error.in_member("default"))?;
            node.default = Some(complete.unwrap_or_else(|| default.clone()));
        }
        Ok(node)
    }

    pub(super) fn member(&self, name: &str) -> Option<&Self> {
        self.properties.get(name).or(self.additional.as_deref())
    }

    pub(super) fn rewrite(&self, value: &Value, pass: Pass, growth: &mut Growth) -> Rewritten {
        let preserving = self.preserves_unknown || pass == Pass::DecodePreserving;
        match (value, &self.items) {
            (Value::Null, _) if !self.nullable => Ok(self.default.clone()),
            (Value::Map(map), _) if pass == Pass::Default => self.members(map, pass, true, growth),
            (Value::Map(map), _) => self.members(map, Pass::Decode, preserving, growth),
            (Value::List(items), Some(item)) => {
                let pass = if preserving && pass != Pass::Default { Pass::DecodePreserving } else { pass };
                rewrite_items(items, |value| item.rewrite(value, pass, growth))
            }
            (Value::List(items), None) if !preserving => {
                rewrite_items(items, |value| Self::default().rewrite(value, pass, growth))
            }
            _ => Ok(None),
        }
    }

    fn members(&self, map: &Map, pass: Pass, preserving: bool, growth: &mut Growth) -> Rewritten {
        let mut rewriter = MapRewriter::new(map);
        for (key, value) in map.iter() {
            let edit = match (self.member(key), self.object_meta) {
                (schema, Some(object_meta)) if is_resource_field(key) => {
                    resource_field(key, value, schema, object_meta, pass, growth)
                }
                (Some(schema), _) if value.is_null() && pass != Pass::Default && schema.drops_null() => {
                    Ok(Edit::Drop)
                }
                (Some(schema), _) => schema.rewrite(value, pass, growth).map(Edit::from),
                (None, _) if preserving => Ok(Edit::Keep),
                (None, _) => Ok(Edit::Drop),
            };
            rewriter.next(edit.map_err(|error| error.in_member(key))?);
        }
        for (name, default) in self.defaults.iter().filter(|(name, _)| map.get(name).is_none()) {
            rewriter.add(name.clone(), default.clone());
        }
        rewriter.finish(growth)
    }

    fn drops_null(&self) -> bool {
        !self.nullable && self.default.is_none()
    }
}

pub(super) fn is_resource_field(name: &str) -> bool {
    matches!(name, "apiVersion" | "kind" | "metadata")
}

fn resource_field(
    name: &str,
    value: &Value,
    schema: Option<&Structural>,
    object_meta: &Shape,
    pass: Pass,
    growth: &mut Growth,
) -> Result<Edit, FieldError> {
    if name != "metadata" {
        return value.as_str().map(|_| Edit::Keep).ok_or_else(|| FieldError::expected("a string", value));
    }
    let tidied = normalize(object_meta, value)?.filter(|_| pass != Pass::Default);
    let defaulted = match schema {
        Some(schema) => schema.rewrite(tidied.as_ref().unwrap_or(value), Pass::Default, growth)?,
        None => None,
    };
    Ok(defaulted.or(tidied).into())
}

fn merge_strategy(schema: &Value) -> Merge {
    match (schema["x-kubernetes-list-type"].text(), schema["x-kubernetes-map-type"].text()) {
        ("map", _) => {
            Merge::Keyed(schema["x-kubernetes-list-map-keys"].items().iter().map(Value::to_text).collect())
        }
        ("set", _) => Merge::Set,
        (_, "atomic") => Merge::Atomic,
        _ => Merge::Usual,
    }
}
