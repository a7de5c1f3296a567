//! The limits of numbers.

use std::cmp::Ordering;

use super::walk::Walk;
use crate::api::Behaviour;
use crate::api::open_api::{Format, OpenApi};
use crate::cel::format_double;
use crate::object::Value;

/// The whole numbers that a double holds exactly.
const SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub(super) fn validate(walk: &mut Walk, value: &Value, schema: &OpenApi) {
    check_range(walk, value, schema, "Checked");
    if let Some(factor) = operand(walk, value, schema, "multipleOf", "MultipleOf") {
        if factor.compare(&Value::Int(0)).is_ge() {
            let detail = format!("factor MultipleOf declared for {} must be positive: {factor}", walk.name());
            walk.invalid(&factor.into(), detail);
        } else if !factor.divides(value) {
            walk.should(value, format_args!("be a multiple of {factor}"));
        }
    }
    let bounds = [
        ("minimum", "Minimum boundary", "exclusiveMinimum", Ordering::Less, "greater"),
        ("maximum", "Maximum boundary", "exclusiveMaximum", Ordering::Greater, "less"),
    ];
    for (keyword, role, exclusive, beyond, wanted) in bounds {
        let Some(bound) = operand(walk, value, schema, keyword, role) else { continue };
        let is_exclusive = schema[exclusive].is_true();
        let order = bound.compare(value);
        if order == beyond || is_exclusive && order.is_eq() {
            walk.should(
                value,
                format_args!("be {wanted} than {}{bound}", if is_exclusive { "" } else { "or equal to " }),
            );
        }
    }
}

/// A limit or a factor. For a value that is an integer, Kubernetes drops its fraction.
#[derive(Clone, Copy)]
enum Operand {
    Int(i64),
    Double(f64),
}

fn operand(walk: &mut Walk, value: &Value, schema: &OpenApi, keyword: &str, role: &str) -> Option<Operand> {
    let number = as_double(&schema[keyword])?;
    let is_in_range = check_range(walk, &number.into(), schema, role);
    if !is_in_range || value.as_i64().is_none() {
        return Some(Operand::Double(number));
    }
    // Go on amd64 makes the least integer of a number that is too large.
    Some(Operand::Int(if number < i64::MAX as f64 { number as i64 } else { i64::MIN }))
}

impl Operand {
    /// How a value stands to this.
    fn compare(self, value: &Value) -> Ordering {
        match (self, value) {
            (Self::Int(operand), Value::Int(value)) => value.cmp(&operand),
            _ => as_double(value).partial_cmp(&as_double(&self.into())).unwrap_or(Ordering::Equal),
        }
    }

    fn divides(self, value: &Value) -> bool {
        let number = as_double(value).unwrap_or_default();
        match self {
            Self::Int(factor) => value.as_i64().and_then(|value| value.checked_rem(factor)) == Some(0),
            Self::Double(factor) if factor < 1.0 => is_whole(1.0 / factor * number),
            Self::Double(factor) => is_whole(number / factor),
        }
    }
}

impl From<Operand> for Value {
    fn from(operand: Operand) -> Self {
        match operand {
            Operand::Int(number) => number.into(),
            Operand::Double(number) if number.fract() == 0.0 && number.abs() <= SAFE_INTEGER => {
                (number as i64).into()
            }
            Operand::Double(number) => number.into(),
        }
    }
}

impl std::fmt::Display for Operand {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Int(number) => number.fmt(out),
            Self::Double(number) => out.write_str(&format_double(*number)),
        }
    }
}

fn as_double(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(number) => Some(number as f64),
        Value::Uint(number) => Some(number as f64),
        Value::Float(number) => Some(number),
        _ => None,
    }
}

/// Whether a number is within a billionth of a whole one that is not above it, as Kubernetes has it.
pub(super) fn is_whole(number: f64) -> bool {
    let whole = number.trunc();
    number.abs() <= SAFE_INTEGER
        && (number == whole || number >= 1.0 && (number - whole) / (number + whole) < 1e-9)
}

/// Whether a number fits the type and the format of its schema. Reports it if not.
fn check_range(walk: &mut Walk, value: &Value, schema: &OpenApi, role: &str) -> bool {
    if !walk.release.has(Behaviour::CrdsCheckNumberFormats) || schema.is_int_or_string() {
        return true;
    }
    let number = as_double(value).unwrap_or_default();
    let json_type = schema["type"].text();
    let fits = match (json_type, schema.format) {
        ("integer", Some(Format::Int32)) => number.fract() == 0.0 && i32::try_from(number as i64).is_ok(),
        ("integer", _) => value.as_i64().is_some() || number.fract() == 0.0 && number.abs() < i64::MAX as f64,
        ("number", Some(Format::Float)) => (number as f32).is_finite(),
        _ => true,
    };
    if !fits {
        let format = match schema.format {
            Some(_) => format!("with format {}", schema["format"].text()),
            None => "(default format)".into(),
        };
        let detail = format!("{role} value must be of type {json_type} {format} in {}", walk.name());
        walk.of_the_whole(detail);
    }
    fits
}
