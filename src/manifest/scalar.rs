//! What a YAML scalar means to kubectl, which follows YAML 1.1 apart from times and base 60.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::object::Value;

/// The meaning of a scalar that has neither quotes nor a tag. An infinite number is for the caller to refuse.
pub(super) fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => false.into(),
        ".nan" | ".NaN" | ".NAN" => f64::NAN.into(),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => f64::INFINITY.into(),
        "-.inf" | "-.Inf" | "-.INF" => f64::NEG_INFINITY.into(),
        _ => number(text).unwrap_or_else(|| text.into()),
    }
}

/// The meaning of a scalar with a standard tag such as `!!int`.
pub(super) fn tagged(tag: &str, text: &str) -> Result<Value, String> {
    let value = match (tag, plain(text)) {
        ("null", value @ Value::Null)
        | ("bool", value @ Value::Bool(_))
        | ("int" | "float", value @ (Value::Int(_) | Value::Uint(_)))
        | ("float", value @ Value::Float(_)) => Some(value),
        ("null" | "bool" | "int" | "float", _) => None,
        ("binary", _) => (BASE64_STANDARD.decode(text.replace(['\n', '\r'], "")).ok())
            .map(|bytes| String::from_utf8_lossy(&bytes).as_ref().into()),
        _ => Some(text.into()),
    };
    value.ok_or_else(|| format!("the value does not suit its tag !!{tag}"))
}

/// kubectl sends `3.0` as `3`, which an integer field then accepts.
pub(super) fn from_float(number: f64) -> Value {
    let whole = (number.fract() == 0.0).then(|| number.to_string().parse().ok()).flatten();
    whole.map_or(Value::Float(number), Value::Int)
}

fn number(text: &str) -> Option<Value> {
    if !text.starts_with(|first| matches!(first, '0'..='9' | '+' | '-' | '.')) {
        return None;
    }
    let bare: Cow<str> = if text.contains('_') && !text.starts_with("._") {
        text.replace('_', "").into()
    } else {
        text.into()
    };
    integer(&bare).or_else(|| bare.parse().ok().filter(|number: &f64| number.is_finite()).map(from_float))
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (if unsigned.starts_with('0') { 8 } else { 10 }, unsigned),
    };
    let size = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    if text.starts_with('-') { 0_i64.checked_sub_unsigned(size).map(Value::Int) } else { Some(size.into()) }
}
