//! JSON within an annotation, as Go writes and reads it. Policies see the text, so the order of fields counts.

use crate::object::{Map, Quantity, Value};

/// The type of a value in the annotation.
pub(super) enum Form {
    String,
    Integer,
    Quantity,
    Labels,
    List(&'static Form),
    Struct(&'static [Field]),
}

pub(super) struct Field {
    /// Its name in the annotation.
    pub(super) name: &'static str,
    /// The dotted path at which the object has it.
    pub(super) path: &'static str,
    pub(super) form: Form,
    /// The JSON that stands for an absent value. Without any, the field is left out.
    pub(super) absent: Option<&'static str>,
}

impl Form {
    /// The annotation for a part of an object.
    pub(super) fn write(&self, value: &Value) -> String {
        match self {
            Self::List(item) => {
                let items: Vec<_> = value.items().iter().map(|value| item.write(value)).collect();
                format!("[{}]", items.join(","))
            }
            Self::Struct(fields) => {
                let members: Vec<_> = fields.iter().filter_map(|field| field.write(value)).collect();
                format!("{{{}}}", members.join(","))
            }
            _ => value.to_json().replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026"),
        }
    }

    /// The part of an object that a parsed annotation stands for, or `None` if it is not of this form.
    pub(super) fn read(&self, written: &Value) -> Option<Value> {
        match (self, written) {
            (Self::Struct(fields), Value::Map(_) | Value::Null) => {
                let mut object = Value::Map(Map::new());
                for field in *fields {
                    let value = field.read(written)?;
                    if !value.is_null() {
                        *field.path.split('.').fold(&mut object, |parent, name| &mut parent[name]) = value;
                    }
                }
                Some(object)
            }
            (Self::List(item), Value::List(items)) => items.iter().map(|value| item.read(value)).collect(),
            (_, Value::Null) | (Self::String, Value::String(_)) | (Self::Labels, Value::Map(_)) => {
                Some(written.clone())
            }
            (Self::Integer, Value::Int(number)) => i32::try_from(*number).ok().map(Value::from),
            (Self::Quantity, _) => Quantity::from_value(written).ok().map(Value::from),
            _ => None,
        }
    }
}

impl Field {
    fn write(&self, parent: &Value) -> Option<String> {
        let json = match self.path.split('.').fold(parent, |parent, name| &parent[name]) {
            Value::Null => self.absent?.to_owned(),
            value => self.form.write(value),
        };
        Some(format!("\"{}\":{json}", self.name))
    }

    /// Go matches names whatever their case.
    fn read(&self, parent: &Value) -> Option<Value> {
        match parent.members().find(|(name, value)| name.eq_ignore_ascii_case(self.name) && !value.is_null())
        {
            Some((_, written)) => self.form.read(written),
            None => Value::parse(self.absent.unwrap_or("null")).ok(),
        }
    }
}
