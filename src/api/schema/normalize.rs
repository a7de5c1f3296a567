//! Gives a built-in object the form that it has once Go has decoded, defaulted and encoded it.

use super::FieldError;
use super::rewrite::{Edit, MapRewriter, Rewritten, rewrite_items};
use super::scalar;
use super::table::{Field, Shape, StructId};
use crate::object::{Growth, Map, Quantity, Text, Value};

/// One walk over a document. It only reads what is already normal.
pub(super) struct Normalizer<'a> {
    /// Says whether a member that its struct lacks may stay.
    pub(super) keep_unknown: &'a mut dyn FnMut(StructId, &Text) -> bool,
    /// False to stop at what decoding gives.
    pub(super) defaults: bool,
    pub(super) growth: Growth,
}

/// Normalises a value, and keeps the fields that the table does not know.
pub(super) fn normalize(shape: &Shape, value: &Value) -> Rewritten {
    Normalizer { keep_unknown: &mut |_, _| true, defaults: true, growth: Growth::new() }.value(shape, value)
}

/// Whether this is one of the scalars that most fields hold, which are of the right type and not zero.
#[inline(always)]
fn is_plain(shape: &Shape, value: &Value) -> bool {
    match (shape, value) {
        (Shape::String, Value::String(text)) => !text.is_empty(),
        (Shape::Int32 | Shape::Int64, Value::Int(number)) => (1..=i32::MAX.into()).contains(number),
        (Shape::Bool, Value::Bool(value)) => *value,
        (Shape::IntOrString, Value::String(_)) => true,
        (Shape::Quantity | Shape::Amount, Value::String(text)) => Quantity::is_usual(text),
        _ => false,
    }
}

impl Normalizer<'_> {
    /// As in Go, `null` stands for the type's zero value.
    pub(super) fn value(&mut self, shape: &Shape, value: &Value) -> Rewritten {
        match (shape, value) {
            (Shape::String, Value::String(_))
            | (Shape::Raw, _)
            | (Shape::List(_) | Shape::Map(_) | Shape::SchemaOr(..), Value::Null) => Ok(None),
            (Shape::Struct(id) | Shape::SchemaOr(id, _), Value::Map(map)) => self.members(*id, map),
            (Shape::Struct(id), Value::Null) => {
                Ok(self.members(*id, &Map::new())?.or_else(|| Some(Map::new().into())))
            }
            // Where a CRD may have a schema or a list, Go passes over anything else.
            (Shape::SchemaOr(_, other), _)
                if matches!(**other, Shape::List(_)) && !matches!(value, Value::List(_)) =>
            {
                Ok(Some(Value::Null))
            }
            (Shape::SchemaOr(_, other), _) => self.value(other, value),
            (Shape::List(item), Value::List(items)) => rewrite_items(items, |value| self.value(item, value)),
            (Shape::Map(entry), Value::Map(map)) => self.entries(entry, map),
            _ => scalar::normalize(shape, value),
        }
    }

    fn entries(&mut self, shape: &Shape, map: &Map) -> Rewritten {
        let mut rewriter = MapRewriter::new(map);
        for (key, value) in map.iter() {
            if is_plain(shape, value) {
                rewriter.keep();
                continue;
            }
            let rewritten = self.value(shape, value).map_err(|error| error.in_entry(key))?;
            rewriter.next(rewritten.into());
        }
        rewriter.finish(&mut self.growth)
    }

    fn members(&mut self, id: StructId, map: &Map) -> Rewritten {
        let layout = id.get();
        let mut rewriter = MapRewriter::new(map);
        let mut missing = layout.always_present;
        // Members and fields are both sorted, so each search starts where the last one ended.
        let mut later = 0;
        for (key, value) in map.entries() {
            let name = key.as_str();
            let edit = match layout.find(name, later) {
                Some((position, field)) => {
                    later = position + 1;
                    missing &= !(1 << position);
                    let edit = match (&field.shape, value) {
                        _ if is_plain(&field.shape, value) => {
                            rewriter.keep();
                            continue;
                        }
                        (Shape::Struct(id), Value::Map(map)) => self.members(*id, map).map(Edit::from),
                        _ => self.field(field, value),
                    };
                    edit.map_err(|error| error.in_member(name))?
                }
                None if (self.keep_unknown)(id, key) => Edit::Keep,
                None => Edit::Drop,
            };
            rewriter.next(edit);
        }
        while let Some(field) = layout.fields.get(missing.trailing_zeros() as usize) {
            missing &= missing - 1;
            match self.field(field, &Value::Null)? {
                Edit::Set(value) => rewriter.add(Text::new_static(field.name), value),
                Edit::Keep => rewriter.add(Text::new_static(field.name), Value::Null),
                Edit::Drop => {}
            }
        }
        let rewritten = rewriter.finish(&mut self.growth)?;
        let Some(rule) = layout.rule.filter(|_| self.defaults) else { return Ok(rewritten) };
        let mut value = rewritten.unwrap_or_else(|| map.clone().into());
        rule(&mut value);
        let untouched = value.as_map().is_some_and(|after| after.is_shared_with(map));
        Ok((!untouched).then_some(value))
    }

    fn field(&mut self, field: &Field, value: &Value) -> Result<Edit, FieldError> {
        if value.is_null() || !field.pointer && field.shape.is_zero(value) {
            if let Some(default) = field.default_to_apply().filter(|_| self.defaults) {
                return Ok(Edit::Set(self.value(&field.shape, default)?.unwrap_or_else(|| default.clone())));
            }
            if field.omit_empty {
                return Ok(Edit::Drop);
            }
            if field.pointer {
                return Ok(Edit::Keep);
            }
        }
        match self.value(&field.shape, value)? {
            // Another spelling of the zero value, such as the first instant of year 1.
            Some(new) if new.is_null() || field.shape.is_zero(&new) => Ok(match self.field(field, &new)? {
                Edit::Keep => Edit::Set(new),
                edit => edit,
            }),
            rewritten => Ok(rewritten.into()),
        }
    }
}
