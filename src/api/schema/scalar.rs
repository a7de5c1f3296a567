//! Checks scalar fields, and gives each the one spelling that Go writes.

use base64::Engine;
use base64::alphabet::STANDARD as ALPHABET;
use base64::engine::general_purpose::{GeneralPurpose, PAD, STANDARD};
use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::FieldError;
use super::rewrite::Rewritten;
use super::table::Shape;
use crate::object::{Quantity, Value};

/// Go's decoder does not mind stray bits in the last character.
const LENIENT_BASE64: GeneralPurpose =
    GeneralPurpose::new(&ALPHABET, PAD.with_decode_allow_trailing_bits(true));

/// Also words the error for a container of the wrong type.
pub(super) fn normalize(shape: &Shape, value: &Value) -> Rewritten {
    match (shape, value) {
        (Shape::Bool, Value::Bool(_))
        | (Shape::Int64, Value::Int(_))
        | (Shape::Float, Value::Int(_) | Value::Uint(_))
        | (Shape::IntOrString, Value::String(_))
        | (Shape::Bytes | Shape::Time | Shape::MicroTime, Value::Null) => Ok(None),
        (Shape::Int32 | Shape::IntOrString, Value::Int(number)) if i32::try_from(*number).is_ok() => Ok(None),
        (Shape::Int32 | Shape::IntOrString, Value::Int(_) | Value::Uint(_) | Value::Float(_)) => {
            Err(FieldError::new("expected a whole number that fits in 32 bits"))
        }
        (Shape::Int64, Value::Uint(_) | Value::Float(_)) => {
            Err(FieldError::new("expected a whole number that fits in 64 bits"))
        }
        (Shape::Float, Value::Float(number)) => Ok(whole(*number)),
        (Shape::Bool, Value::Null) => Ok(Some(false.into())),
        (Shape::Int32 | Shape::Int64 | Shape::Float | Shape::IntOrString, Value::Null) => Ok(Some(0.into())),
        (Shape::String, Value::Null) => Ok(Some("".into())),
        (Shape::Quantity | Shape::Amount, Value::String(text)) if Quantity::is_canonical(text) => Ok(None),
        (Shape::Quantity | Shape::Amount, _) => quantity(shape, value),
        (Shape::Bytes, Value::String(text)) => base64_text(text),
        (Shape::Bytes, Value::List(items)) => byte_list(items),
        (Shape::Time | Shape::MicroTime, Value::String(text)) => {
            time(text, matches!(shape, Shape::MicroTime))
        }
        _ => Err(FieldError::expected(description(shape), value)),
    }
}

fn description(shape: &Shape) -> &'static str {
    match shape {
        Shape::Bool => "a boolean",
        Shape::Int32 | Shape::Int64 => "an integer",
        Shape::Float => "a number",
        Shape::String => "a string",
        Shape::Bytes => "a base64 string",
        Shape::Quantity | Shape::Amount => "a quantity",
        Shape::IntOrString => "an integer or a string",
        Shape::Time | Shape::MicroTime => "a time",
        Shape::List(_) => "an array",
        Shape::Raw | Shape::Map(_) | Shape::Struct(_) | Shape::SchemaOr(..) => "an object",
    }
}

/// The integer that a float equals, which is how Go writes it.
pub(super) fn whole(number: f64) -> Option<Value> {
    (number.fract() == 0.0 && number.abs() < i64::MAX as f64).then(|| Value::Int(number as i64))
}

fn quantity(shape: &Shape, value: &Value) -> Rewritten {
    let exact = Quantity::from_value(value).map_err(|error| FieldError::new(error.to_string()))?;
    let quantity = if matches!(shape, Shape::Amount) { exact.round_up_to_milli() } else { exact };
    Ok(Some(quantity.into()).filter(|canonical| canonical != value))
}

fn base64_text(text: &str) -> Rewritten {
    if STANDARD.decode(text).is_ok() {
        return Ok(None);
    }
    let bytes = LENIENT_BASE64.decode(text.replace(['\r', '\n'], ""));
    Ok(Some(STANDARD.encode(bytes.map_err(|_| FieldError::new("illegal base64 data"))?).into()))
}

fn byte_list(items: &[Value]) -> Rewritten {
    let bytes: Option<Vec<u8>> = items.iter().map(|item| u8::try_from(item.as_i64()?).ok()).collect();
    let bytes = bytes.ok_or_else(|| FieldError::new("expected a base64 string, got array"))?;
    Ok(Some(STANDARD.encode(bytes).into()))
}

fn time(text: &str, micros: bool) -> Rewritten {
    let Some((utc, fraction)) = parse_time(text).filter(|(_, fraction)| !micros || fraction.len() == 6)
    else {
        let example = if micros { "2006-01-02T15:04:05.000000Z" } else { "2006-01-02T15:04:05Z" };
        return Err(FieldError::new(format!("expected a time such as {example}")));
    };
    if utc == DateTime::constant(1, 1, 1, 0, 0, 0, 0) && (!micros || fraction == "000000") {
        return Ok(Some(Value::Null));
    }
    if text.ends_with('Z') && !text.contains(',') && (micros || fraction.is_empty()) {
        return Ok(None);
    }
    Ok(Some(if micros { format!("{utc}.{fraction}Z") } else { format!("{utc}Z") }.into()))
}

/// Reads RFC 3339 as strictly as Go does: whole seconds in UTC, and the digits of the fraction.
fn parse_time(text: &str) -> Option<(DateTime, &str)> {
    let fits = |text: &str, pattern: &str| {
        let same =
            |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
        text.len() == pattern.len() && text.bytes().zip(pattern.bytes()).all(same)
    };
    let (clock, rest) = text.split_at_checked(19)?;
    if !fits(clock, "0000-00-00T00:00:00") || clock.ends_with("60") {
        return None;
    }
    let (fraction, zone) = match rest.strip_prefix(['.', ',']) {
        Some(rest) => rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).filter(|digits| *digits > 0)?),
        None => ("", rest),
    };
    let minutes = match zone.split_at_checked(1)? {
        ("Z", "") => 0,
        (sign @ ("+" | "-"), offset) if fits(offset, "00:00") => {
            let (hours, minutes) = offset.split_once(':')?;
            let hours = hours.parse::<i64>().ok().filter(|hours| *hours <= 24)?;
            let minutes = minutes.parse::<i64>().ok().filter(|minutes| *minutes <= 60)?;
            (hours * 60 + minutes) * if sign == "+" { 1 } else { -1 }
        }
        _ => return None,
    };
    let utc = clock.parse::<DateTime>().ok()?.checked_sub(SignedDuration::from_mins(minutes)).ok()?;
    (utc.year() >= 0).then_some((utc, fraction))
}
