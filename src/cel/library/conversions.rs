//! `int()`, `string()` and the other conversions, which read text as Go does.

use super::operators::{signed, unsigned};
use super::{Arguments, Check, Declaration, cost, declare};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::cel::types::Kind;
use crate::cel::value::{Outcome, Timestamp, Val, duration};

const SAME: super::Run = |call, _| Ok(call.get(0).clone());

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("dyn", "(A) dyn", SAME).checked(Check::Own),
    declare("type", "(A) type(A)", |call, _| Ok(Val::Type(call.get(0).type_name().into())))
        .checked(Check::Own),
    declare("bool", "(bool) bool; (string) bool", to_bool),
    declare("int", "(T) int", to_int).over("int uint double string duration timestamp"),
    declare("uint", "(T) uint", to_uint).over("int uint double string"),
    declare("double", "(T) double", to_double).over("int uint double string"),
    declare("string", "(string) string", SAME),
    declare("string", "(T) string", to_string).over("bool int uint double duration timestamp ip cidr"),
    declare("string", "(bytes) string", to_string).costing(cost::one_pass).when_certain(),
    declare("bytes", "(bytes) bytes", SAME),
    declare("bytes", "(string) bytes", to_bytes).costing(cost::one_pass).when_certain(),
    declare("duration", "(T) duration", to_duration).over("duration string"),
    declare("duration", "(int) duration", to_duration).only_in(|libraries| !libraries.strict_arguments),
    declare("timestamp", "(T) timestamp", to_timestamp).over("timestamp int string"),
];

/// Reads a string as a value of the kind wanted.
fn read<T>(value: &Val, wanted: Kind, parse: impl Fn(&str) -> Option<T>) -> Result<T, Fault> {
    let refusal =
        || format!("type conversion error from '{}' to '{}'", value.type_name(), wanted.name()).into();
    value.as_str().and_then(parse).ok_or_else(refusal)
}

fn to_bool<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    let parse = |text: &str| match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    };
    match call.get(0) {
        Val::Bool(value) => Ok(Val::Bool(*value)),
        other => read(other, Kind::Bool, parse).map(Val::Bool),
    }
}

fn to_int<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    Ok(Val::Int(match *call.get(0) {
        Val::Int(number) | Val::Duration(number) => number,
        Val::Uint(number) => signed(number.try_into().ok())?,
        Val::Double(number) => signed((number.abs() < i64::MAX as f64).then_some(number as i64))?,
        Val::Timestamp(time) => time.seconds(),
        ref other => read(other, Kind::Int, |text| text.parse().ok())?,
    }))
}

fn to_uint<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    Ok(Val::Uint(match *call.get(0) {
        Val::Uint(number) => number,
        Val::Int(number) => unsigned(number.try_into().ok())?,
        Val::Double(number) => unsigned((0.0..u64::MAX as f64).contains(&number).then_some(number as u64))?,
        ref other => read(other, Kind::Uint, |text| text.parse().ok().filter(|_| !text.starts_with('+')))?,
    }))
}

fn to_double<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    let value = call.get(0);
    value.as_double().map_or_else(|| read(value, Kind::Double, parse_double), Ok).map(Val::Double)
}

/// A number too large to hold is refused, though `inf` is not.
fn parse_double(text: &str) -> Option<f64> {
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
    let number = match magnitude.strip_prefix("0x").or(magnitude.strip_prefix("0X")) {
        Some(digits) => parse_hexadecimal(digits)? * if text.starts_with('-') { -1.0 } else { 1.0 },
        None => without_separators(text, 10)?.parse().ok()?,
    };
    let is_spelled_out = magnitude.starts_with(['i', 'I']) || text.starts_with(['n', 'N']);
    (number.is_finite() || is_spelled_out).then_some(number)
}

/// Drops each `_` that stands between digits, and refuses any other.
fn without_separators(text: &str, radix: u32) -> Option<String> {
    let is_digit = |character: char| character.is_digit(radix);
    let mut neighbours = text.split('_').zip(text.split('_').skip(1));
    neighbours
        .all(|(before, after)| before.ends_with(is_digit) && after.starts_with(is_digit))
        .then(|| text.replace('_', ""))
}

/// Reads the `1.8p3` of `0x1.8p3`.
fn parse_hexadecimal(text: &str) -> Option<f64> {
    let text = without_separators(text.strip_prefix('_').unwrap_or(text), 16)?;
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut values = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(16).map(f64::from));
    let first = values.next()??;
    let mantissa = values.try_fold(first, |number, digit| Some(number * 16.0 + digit?))?;
    let exponent = f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64;
    Some(mantissa * exponent.exp2())
}

pub(super) fn to_string<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    match call.get(0) {
        Val::Bytes(bytes) => Val::concatenated([utf8(bytes)?], meter),
        other => Ok(Val::String(ecow::eco_format!("{other}"))),
    }
}

pub(super) fn utf8(bytes: &[u8]) -> Result<&str, Fault> {
    str::from_utf8(bytes).map_err(|_| "invalid UTF-8 in bytes, cannot convert to string".into())
}

fn to_bytes<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let text = call.text(0)?;
    meter.allocate(text.len())?;
    Ok(Val::Bytes(text.as_bytes().into()))
}

fn to_duration<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    match call.get(0) {
        Val::Duration(length) => Ok(Val::Duration(*length)),
        other => read(other, Kind::Duration, duration::parse).map(Val::Duration),
    }
}

fn to_timestamp<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    let time = match call.get(0) {
        Val::Timestamp(time) => *time,
        Val::Int(seconds) => Timestamp::from_seconds(*seconds),
        other => read(other, Kind::Timestamp, Timestamp::parse)?,
    };
    time.in_range().map(Val::Timestamp)
}
