//! Durations, which are nanoseconds in 64 bits.

use super::{Arguments, Declaration, declare};
use crate::cel::meter::Fault;
use crate::cel::value::{Outcome, Val};

pub(super) const SECOND: i64 = 1_000_000_000;
const MILLISECOND: i64 = SECOND / 1000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("getHours", "duration.() int", |call, _| count(call, HOUR)),
    declare("getMinutes", "duration.() int", |call, _| count(call, MINUTE)),
    declare("getSeconds", "duration.() int", |call, _| count(call, SECOND)),
    declare("getMilliseconds", "duration.() int", |call, _| count(call, MILLISECOND)),
];

fn count<'a>(call: Arguments<'_, 'a>, unit: i64) -> Outcome<'a> {
    match *call.get(0) {
        Val::Duration(length) if unit == MILLISECOND => Ok(Val::Int(length / unit)),
        Val::Duration(length) => Ok(Val::Int(in_units(length, unit) as i64)),
        _ => Err(Fault::no_overload()),
    }
}

/// Rounds as Go does, so a long duration just short of a whole unit counts as that unit.
fn in_units(length: i64, unit: i64) -> f64 {
    (length / unit) as f64 + (length % unit) as f64 / unit as f64
}

pub(in crate::cel) fn duration_text(length: i64) -> String {
    format!("{}s", in_units(length, SECOND))
}

/// Reads text such as `-1h30.5m`.
pub(super) fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut total = 0_i128;
    loop {
        let (number, tail) = rest.split_at(rest.find(|character| !is_numeric(character))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        total = total.checked_add(term(number, unit)?)?;
        if tail.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
        rest = tail;
    }
}

fn term(number: &str, unit: &str) -> Option<i128> {
    let unit = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1000,
        "ms" => MILLISECOND,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || (whole.is_empty() && fraction.is_empty()) {
        return None;
    }
    let value = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u64>().ok() };
    let fraction = fraction.get(..18).unwrap_or(fraction);
    let part = value(fraction)? as f64 * (unit as f64 / 10_u64.pow(fraction.len() as u32) as f64);
    Some(i128::from(value(whole)?) * i128::from(unit) + part as i128)
}
