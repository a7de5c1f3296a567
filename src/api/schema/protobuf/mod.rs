//! Decodes `application/vnd.kubernetes.protobuf` bodies by the schema table.

#[cfg(test)]
mod tests;
mod wire;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::SignedDuration;
use jiff::civil::DateTime;

use self::wire::{Message, Occurrences, Payload};
use super::api_type::Schema;
use super::table::{Shape, StructId};
use super::{Catalog, FieldError};
use crate::object::{GroupVersionKind, MAX_DEPTH, MAX_OBJECT_BYTES, Text, Value};

const MAGIC: &[u8] = b"k8s\0";

/// Why a body is not a usable protobuf object.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ProtobufError {
    #[error("the body does not start with the Kubernetes protobuf prefix")]
    Prefix,
    #[error("the body is larger than {MAX_OBJECT_BYTES} bytes")]
    TooLarge,
    #[error("{0} has no known protobuf encoding; send it as JSON")]
    UnknownKind(GroupVersionKind),
    #[error("bad protobuf body: {0}")]
    Malformed(#[from] FieldError),
}

/// The JSON that the client would have sent in place of this body. It is not yet normalised.
///
/// A field that the table lacks cannot be named in JSON, so one that is set is an error, never dropped.
pub(crate) fn decode_protobuf(body: &[u8], catalog: &Catalog) -> Result<Value, ProtobufError> {
    if body.len() > MAX_OBJECT_BYTES {
        return Err(ProtobufError::TooLarge);
    }
    let envelope = Message::read([Payload::Bytes(body.strip_prefix(MAGIC).ok_or(ProtobufError::Prefix)?)])?;
    let type_meta = envelope.field(1).message()?;
    let kind = GroupVersionKind::from_api_version(type_meta.field(1).text()?, type_meta.field(2).text()?);
    let Some(Schema::BuiltIn(shape)) = catalog.by_kind(&kind).map(|api_type| &api_type.schema) else {
        return Err(ProtobufError::UnknownKind(kind));
    };
    if !envelope.field(3).bytes()?.is_empty() {
        return Err(FieldError::new("a content encoding is not supported").into());
    }
    // The object is a bytes field, not a message: a repeat replaces it.
    let mut object = match envelope.field(2).each().last() {
        Some(raw) => decode(shape, raw, 0)?,
        None => Value::Null,
    };
    object["apiVersion"] = kind.api_version().into();
    object["kind"] = kind.kind.into();
    Ok(object)
}

/// `depth` counts the containers around the value.
fn decode(shape: &Shape, field: Occurrences, depth: usize) -> Result<Value, FieldError> {
    if depth >= MAX_DEPTH {
        return Err(too_deep());
    }
    Ok(match shape {
        Shape::Bool => (field.integer()? != 0).into(),
        Shape::Int32 => (field.integer()? as i32).into(),
        Shape::Int64 => field.integer()?.into(),
        Shape::Float => match field.payloads().next_back() {
            Some(Payload::Fixed64(bits)) if f64::from_bits(bits).is_finite() => f64::from_bits(bits).into(),
            _ => return Err(FieldError::new("expected a finite number")),
        },
        Shape::String => field.text()?.into(),
        Shape::Bytes => STANDARD.encode(field.bytes()?).into(),
        Shape::Quantity | Shape::Amount => match field.message()?.field(1) {
            text if text.is_empty() => "0".into(),
            text => text.text()?.into(),
        },
        Shape::IntOrString => {
            let message = field.message()?;
            match message.field(1).integer()? {
                0 => decode(&Shape::Int32, message.field(2), depth)?,
                1 => message.field(3).text()?.into(),
                _ => return Err(FieldError::new("expected an integer or a string")),
            }
        }
        Shape::Time | Shape::MicroTime => time(field, matches!(shape, Shape::MicroTime))?,
        Shape::Raw => raw_json(field.message()?.field(1).text()?, depth)?,
        Shape::List(item) => items(item, field, depth + 1)?.into(),
        Shape::Map(entry) => {
            Value::Map(field.each().map(|pair| map_entry(entry, pair, depth + 1)).collect::<Result<_, _>>()?)
        }
        Shape::Struct(id) => {
            let mut members = Vec::new();
            struct_members(*id, &[], &field.message()?, depth + 1, &mut members)?;
            Value::Map(members.into_iter().collect())
        }
        Shape::SchemaOr(schema, other) => {
            let message = field.message()?;
            let (first, second) = (message.field(1), message.field(2));
            let (as_schema, as_other) =
                if matches!(**other, Shape::Bool) { (second, first) } else { (first, second) };
            if as_schema.is_empty() {
                decode(other, as_other, depth)?
            } else {
                decode(&Shape::Struct(*schema), as_schema, depth)?
            }
        }
    })
}

/// `outer` has the numbers of the inline structs that lead to this message.
fn struct_members(
    id: StructId,
    outer: &[u32],
    message: &Message,
    depth: usize,
    members: &mut Vec<(Text, Value)>,
) -> Result<(), FieldError> {
    for (number, occurrences) in message.fields() {
        let mut fields = id.get().fields.iter();
        match fields.find(|field| field.numbers.strip_prefix(outer).and_then(<[u32]>::first) == Some(&number))
        {
            Some(field) => {
                match field.numbers.get(..=outer.len()).filter(|inline| inline.len() < field.numbers.len()) {
                    Some(inline) => struct_members(id, inline, &occurrences.message()?, depth, members)?,
                    None => {
                        let value = decode(&field.shape, occurrences, depth)
                            .map_err(|error| error.in_member(field.name))?;
                        if !field.omit_empty
                            || !value.is_null() && (field.pointer || !field.shape.is_zero(&value))
                        {
                            members.push((Text::new_static(field.name), value));
                        }
                    }
                }
            }
            // Go writes every field that is no pointer, so other releases send their own unset ones.
            None if occurrences.payloads().all(Payload::is_zero) => {}
            None => {
                return Err(FieldError::new(format!(
                    "field number {number} is unknown; send the object as JSON"
                )));
            }
        }
    }
    Ok(())
}

fn items(shape: &Shape, field: Occurrences, depth: usize) -> Result<Vec<Value>, FieldError> {
    let mut items = Vec::new();
    for item in field.each() {
        match (shape, item.bytes()) {
            (Shape::Int32 | Shape::Int64, Ok(mut packed)) => {
                while !packed.is_empty() {
                    let number = wire::varint(&mut packed)?.cast_signed();
                    items.push(if matches!(shape, Shape::Int32) {
                        (number as i32).into()
                    } else {
                        number.into()
                    });
                }
            }
            _ => items.push(decode(shape, item, depth).map_err(|error| error.in_entry(items.len()))?),
        }
    }
    Ok(items)
}

fn map_entry(shape: &Shape, pair: Occurrences, depth: usize) -> Result<(Text, Value), FieldError> {
    let pair = pair.message()?;
    let (key, value) = (pair.field(1).text()?, pair.field(2));
    let value = match shape {
        // Protobuf has no map of lists, so each is wrapped in a message.
        Shape::List(_) => value.message().and_then(|wrapper| decode(shape, wrapper.field(1), depth)),
        _ => decode(shape, value, depth),
    };
    Ok((key.into(), value.map_err(|error| error.in_entry(key))?))
}

fn time(field: Occurrences, micros: bool) -> Result<Value, FieldError> {
    if field.bytes()?.is_empty() {
        return Ok(Value::Null);
    }
    let message = field.message()?;
    let nanos = if micros { message.field(2).integer()? as i32 / 1000 * 1000 } else { 0 };
    let epoch = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
    let time = epoch.checked_add(SignedDuration::from_secs(message.field(1).integer()?));
    let time = time.and_then(|time| time.checked_add(SignedDuration::from_nanos(nanos.into())));
    let time = time.map_err(|_| FieldError::new("the time is out of range"))?;
    Ok(if micros { format!("{time:.6}Z") } else { format!("{time}Z") }.into())
}

fn raw_json(json: &str, depth: usize) -> Result<Value, FieldError> {
    fn levels(value: &Value) -> usize {
        let children = value.items().iter().chain(value.members().map(|(_, member)| member));
        usize::from(matches!(value, Value::List(_) | Value::Map(_)))
            + children.map(levels).max().unwrap_or_default()
    }
    if json.is_empty() {
        return Ok(Value::Null);
    }
    let value = Value::parse(json).map_err(|error| FieldError::new(error.to_string()))?;
    if depth + levels(&value) > MAX_DEPTH { Err(too_deep()) } else { Ok(value) }
}

fn too_deep() -> FieldError {
    FieldError::new(format!("nested deeper than {MAX_DEPTH} levels"))
}
