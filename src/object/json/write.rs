//! Writes compact JSON without serde's layers. Escapes and fractions are serde_json's.

use std::fmt::Write;

use super::plain_length;
use crate::object::Value;

pub(super) fn write(value: &Value, out: &mut String) {
    match value {
        Value::String(text) => string(text, out),
        Value::Map(map) => {
            out.push('{');
            for (index, (key, member)) in map.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                string(key, out);
                out.push(':');
                write(member, out);
            }
            out.push('}');
        }
        Value::List(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                write(item, out);
            }
            out.push(']');
        }
        Value::Null => out.push_str("null"),
        Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Value::Int(number) => _ = write!(out, "{number}"),
        Value::Uint(_) | Value::Float(_) => through_serde(value, out),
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
