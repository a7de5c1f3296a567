//! Writes compact JSON without serde's layers. Escapes and fractions are serde_json's.

use super::{Source, plain_length};
use crate::object::Value;

#[inline]
pub(super) fn write(value: &Value, source: &Source, out: &mut String) {
    match value {
        Value::String(text) => string(text, out),
        Value::Map(_) | Value::List(_) => container(value, source, out),
        Value::Null => out.push_str("null"),
        Value::Bool(true) => out.push_str("true"),
        Value::Bool(false) => out.push_str("false"),
        Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
        Value::Uint(_) | Value::Float(_) => through_serde(value, out),
    }
}

fn container(value: &Value, source: &Source, out: &mut String) {
    if let Some(text) = source.text_of(value) {
        out.push_str(text);
    } else if let Value::Map(map) = value {
        out.push('{');
        for (index, (key, member)) in map.iter().enumerate() {
            if index > 0 {
                out.push(',');
            }
            string(key, out);
            out.push(':');
            write(member, source, out);
        }
        out.push('}');
    } else {
        out.push('[');
        for (index, item) in value.items().iter().enumerate() {
            if index > 0 {
                out.push(',');
            }
            write(item, source, out);
        }
        out.push(']');
    }
}

#[inline]
fn string(text: &str, out: &mut String) {
    if plain_length(text.as_bytes()) < text.len() {
        return through_serde(&text, out);
    }
    out.push('"');
    out.push_str(text);
    out.push('"');
}

#[cold]
fn through_serde(scalar: &impl serde::Serialize, out: &mut String) {
    // Writing a scalar cannot fail.
    out.push_str(&serde_json::to_string(scalar).unwrap_or_default());
}
