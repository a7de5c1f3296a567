//! Writes compact JSON without serde's layers. Escapes and fractions are serde_json's.

use super::Source;
use super::scan::is_plain;
use crate::object::Value;

#[inline(always)]
pub(super) fn write(value: &Value, source: &Source, out: &mut String) {
    match value {
        Value::String(text) => string(text, "\"", out),
        Value::Map(_) | Value::List(_) => container(value, source, out),
        scalar => other_scalar(scalar, out),
    }
}

fn other_scalar(value: &Value, out: &mut String) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(true) => out.push_str("true"),
        Value::Bool(false) => out.push_str("false"),
        Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
        _ => out.push_str(&through_serde(value)),
    }
}

fn container(value: &Value, source: &Source, out: &mut String) {
    if let Some(text) = source.text_of(value) {
        out.push_str(text);
    } else if let Value::Map(map) = value {
        out.push('{');
        for (index, (key, member)) in map.entries().iter().enumerate() {
            if index > 0 {
                out.push(',');
            }
            string(key, "\":", out);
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

/// `after` starts with the closing quote.
#[inline(always)]
fn string(text: &str, after: &str, out: &mut String) {
    out.push('"');
    if is_plain(text.as_bytes()) {
        out.push_str(text);
    } else {
        escaped(text, out);
    }
    out.push_str(after);
}

#[cold]
fn escaped(text: &str, out: &mut String) {
    let quoted = through_serde(&text);
    out.push_str(quoted.get(1..quoted.len() - 1).unwrap_or_default());
}

fn through_serde(scalar: &impl serde::Serialize) -> String {
    // Writing a scalar cannot fail.
    serde_json::to_string(scalar).unwrap_or_default()
}
