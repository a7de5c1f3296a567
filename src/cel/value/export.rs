//! Turns the result of an expression into a document.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Dict, Members, Opaque, Val};
use crate::cel::error::EvalError;
use crate::cel::fault::{Cause, Fault};
use crate::cel::meter::Meter;
use crate::cel::result::ResultType;
use crate::object::{MAX_DEPTH, Map, Value, quote};

/// Protobuf's JSON writes whole numbers beyond this as strings.
const SAFE_INTEGER: u64 = (1 << 53) - 1;

fn refusal(message: String) -> Fault {
    Cause::Leave(EvalError::Result(message)).into()
}

/// The document for a result, if it is of the type wanted.
pub(in crate::cel) fn export(value: &Val, wanted: ResultType, meter: &mut Meter) -> Result<Value, Fault> {
    match (wanted, value, value.as_str(), value.as_list()) {
        (ResultType::Any, ..) => Writer { meter, context: None, is_applied: false }.write(value, true, 0),
        (ResultType::Bool, Val::Bool(value), ..) => Ok(Value::Bool(*value)),
        // To Kubernetes that is no error: it is just neither true nor false.
        (ResultType::Bool, ..) => Ok(Value::Null),
        (ResultType::String | ResultType::StringOrNull, _, Some(text), _) => Ok(text.into()),
        (ResultType::StringOrNull, Val::Null, ..) => Ok(Value::Null),
        (ResultType::JsonPatch, _, _, Some(items)) => items.map(|item| operation(&item, meter)).collect(),
        (ResultType::ApplyConfiguration, Val::Struct(_, object), ..) if object.0 != "JSONPatch" => {
            check_names(value, object.0, meter)?;
            Writer { meter, context: Some("invalid ApplyConfiguration"), is_applied: true }
                .write(value, true, 0)
        }
        _ => Err(refusal(wanted.mismatch(value.type_name().into()).to_string())),
    }
}

fn operation(item: &Val, meter: &mut Meter) -> Result<Value, Fault> {
    let fields = match item {
        Val::Struct(_, patch) if patch.0 == "JSONPatch" => Members::Built(&patch.1),
        _ => {
            return Err(refusal(format!(
                "type mismatch: JSONPatchType.expression should evaluate to array of JSONPatch, got element of {}",
                item.type_name()
            )));
        }
    };
    let mut operation = Value::object([("op", "".into()), ("path", "".into())]);
    for (name, value) in fields.entries() {
        if let Val::Struct(_, object) = &value {
            check_names(&value, object.0, meter)?;
        }
        if name.as_str() != Some("from") || value.as_str() != Some("") {
            let context = Some("JSONPath valueExpression evaluated to a type that could not marshal to JSON");
            let value = Writer { meter, context, is_applied: false }.write(&value, false, 0)?;
            operation.make_map().insert(name.as_str().unwrap_or_default(), value);
        }
    }
    Ok(operation)
}

/// Checks that each `Object.a.b{}` stands at the field `a.b`.
fn check_names(value: &Val, path: &str, meter: &mut Meter) -> Result<(), Fault> {
    let mut complaints = Vec::new();
    misplaced(value, path, &mut complaints, meter)?;
    if complaints.is_empty() {
        Ok(())
    } else {
        Err(refusal(format!("type mismatch: {}", complaints.join("\n"))))
    }
}

fn misplaced(value: &Val, path: &str, complaints: &mut Vec<String>, meter: &mut Meter) -> Result<(), Fault> {
    meter.allocate(size_of::<Value>() + path.len())?;
    match value {
        Val::Struct(_, object) => {
            if object.0 != path {
                complaints.push(format!(
                    "unexpected type name {}, expected {}, which matches field name path from root Object type",
                    quote(object.0),
                    quote(path)
                ));
                meter.allocate(complaints.last().map_or(0, String::len))?;
            }
            object.1.iter().try_for_each(|(name, field)| {
                misplaced(field, &format!("{path}.{}", name.0), complaints, meter)
            })
        }
        Val::List(_, items) => items.iter().try_for_each(|item| misplaced(item, path, complaints, meter)),
        Val::Map(_, dict) => dict.values().try_for_each(|item| misplaced(item, path, complaints, meter)),
        _ => Ok(()),
    }
}

struct Writer<'m, 'a> {
    meter: &'m mut Meter<'a>,
    /// Opens the message of a refusal. Without one, what JSON has no form for is written as text.
    context: Option<&'static str>,
    /// An apply configuration is merged as it is, and never passes through JSON.
    is_applied: bool,
}

impl Writer<'_, '_> {
    /// Inside an object, numbers are `exact`; elsewhere they pass through protobuf's JSON.
    fn write(&mut self, value: &Val, exact: bool, depth: usize) -> Result<Value, Fault> {
        self.meter.allocate(2 * size_of::<Value>() + value.as_bytes().map_or(0, <[u8]>::len))?;
        if depth > MAX_DEPTH {
            return Err(self.refuse(format!("it nests deeper than {MAX_DEPTH} levels")));
        }
        if let Some(items) = value.as_list() {
            let mut list = Vec::new();
            for item in items {
                list.push(self.write(&item, exact, depth + 1)?);
            }
            return Ok(list.into());
        }
        match (value, value.as_map()) {
            (_, Some(members)) => self.write_members(members, exact, depth),
            (Val::Struct(_, object), _) => self.write_fields(&object.1, depth),
            (Val::Some(_, value), _) => self.write(value, exact, depth),
            _ => self.scalar(value, exact),
        }
    }

    fn write_fields(&mut self, fields: &Dict, depth: usize) -> Result<Value, Fault> {
        self.write_members(Members::Built(fields), true, depth)
    }

    fn write_members(&mut self, members: Members, exact: bool, depth: usize) -> Result<Value, Fault> {
        let mut entries = Vec::new();
        for (key, value) in members.entries() {
            let name = match self.write(&key, true, depth)? {
                Value::String(name) => name,
                _ if self.context.is_none() => key.to_string().into(),
                _ => {
                    return Err(
                        self.refuse(format!("map key {key} is of type {}, not string", key.type_name()))
                    );
                }
            };
            entries.push((name, self.write(&value, exact, depth + 1)?));
        }
        Ok(Map::from_iter(entries).into())
    }

    fn scalar(&self, value: &Val, exact: bool) -> Result<Value, Fault> {
        Ok(match *value {
            Val::Null => Value::Null,
            Val::Bool(value) => value.into(),
            Val::Uint(_) | Val::Bytes(_) | Val::Timestamp(_) | Val::Duration(_) if self.is_applied => {
                return Err(refusal(format!(
                    "error applying patch: failed to convert patch object to typed object: no field takes a {}; \
                     convert it with int() or string()",
                    value.type_name()
                )));
            }
            Val::Double(number) if self.is_applied && number.is_finite() => number.into(),
            Val::Timestamp(_) if exact && self.context.is_some() => {
                return Err(self.refuse("proto: invalid type: time.Time".into()));
            }
            Val::Duration(_) if exact && self.context.is_some() => {
                return Err(self.refuse("proto: invalid type: time.Duration".into()));
            }
            Val::Int(number) if exact || number.unsigned_abs() <= SAFE_INTEGER => number.into(),
            Val::Uint(number) if exact || number <= SAFE_INTEGER => number.into(),
            Val::Double(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => {
                (number as i64).into()
            }
            Val::Double(number) if number.is_finite() => number.into(),
            Val::Bytes(ref bytes) => STANDARD.encode(bytes).into(),
            Val::Str(text) => text.into(),
            Val::Int(_) | Val::Uint(_) | Val::String(_) | Val::Timestamp(_) | Val::Duration(_) => {
                value.to_string().into()
            }
            Val::None if self.context.is_none() => "optional.none()".into(),
            Val::Opaque(ref opaque) if self.context.is_none() => match **opaque {
                Opaque::Quantity { amount, .. } => amount.into(),
                _ => value.to_string().into(),
            },
            _ if self.context.is_none() => value.to_string().into(),
            _ => return Err(self.refuse(format!("JSON has no form for {value}"))),
        })
    }

    fn refuse(&self, reason: String) -> Fault {
        refusal(format!("{}: {reason}", self.context.unwrap_or("cannot show the value")))
    }
}
