//! One view of built-in and custom schemas, for the walks that treat them alike.

use super::structural::{Structural, is_resource_field};
use super::table::{Merge, Shape, StructId};
use crate::object::Value;

/// The schema of one place in a document.
#[derive(Clone, Copy)]
pub(super) enum Node<'a> {
    /// A type, and how the field that has it merges.
    BuiltIn(&'static Shape, &'static Merge),
    Custom(&'a Structural),
    /// Anything goes from here down.
    Free,
}

impl<'a> Node<'a> {
    pub(super) fn built_in(shape: &'static Shape) -> Self {
        Self::BuiltIn(shape, &Merge::Usual)
    }

    /// The Go struct, if this is one.
    pub(super) fn struct_id(self) -> Option<StructId> {
        match self {
            Self::BuiltIn(Shape::Struct(id) | Shape::SchemaOr(id, _), _) => Some(*id),
            _ => None,
        }
    }

    /// The schema of an object's member, or `None` if there may be no such member.
    pub(super) fn member(self, name: &str) -> Option<Self> {
        match self {
            Self::BuiltIn(Shape::Struct(id) | Shape::SchemaOr(id, _), _) => {
                id.get().field(name).map(|field| Self::BuiltIn(&field.shape, &field.merge))
            }
            Self::BuiltIn(Shape::Map(entry), _) => Some(Self::built_in(entry)),
            Self::Custom(Structural { object_meta: Some(object_meta), .. }) if is_resource_field(name) => {
                Some(Self::built_in(if name == "metadata" { object_meta } else { &Shape::String }))
            }
            Self::Custom(schema) => {
                schema.member(name).map(Self::Custom).or(schema.preserves_unknown.then_some(Self::Free))
            }
            Self::BuiltIn(..) | Self::Free => Some(Self::Free),
        }
    }

    /// Whether the schema names this member, as opposed to taking any.
    pub(super) fn declares(self, name: &str) -> bool {
        match self {
            Self::Custom(schema) => {
                schema.properties.contains_key(name)
                    || schema.object_meta.is_some() && is_resource_field(name)
            }
            _ => self.struct_id().is_some_and(|id| id.get().field(name).is_some()),
        }
    }

    pub(super) fn default_of(self, name: &str) -> Option<&'a Value> {
        match self {
            Self::Custom(schema) => schema.properties.get(name)?.default.as_ref(),
            _ => self.struct_id()?.get().field(name)?.default.as_ref(),
        }
    }

    /// The schema of a list's items.
    pub(super) fn item(self) -> Self {
        match self {
            Self::BuiltIn(Shape::List(item), _) => Self::built_in(item),
            Self::BuiltIn(Shape::SchemaOr(_, other), _) => Self::built_in(other).item(),
            Self::Custom(Structural { items: Some(item), .. }) => Self::Custom(item),
            _ => Self::Free,
        }
    }

    /// The members that the schema declares.
    pub(super) fn names(self) -> Vec<&'a str> {
        match (self, self.struct_id()) {
            (_, Some(id)) => id.get().fields.iter().map(|field| field.name).collect(),
            (Self::Custom(schema), _) => schema.properties.keys().map(|name| name.as_str()).collect(),
            _ => Vec::new(),
        }
    }
}
