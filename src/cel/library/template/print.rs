//! Prints the values of a template. Kubernetes prints doubles for readers of American English.

use ecow::EcoString;

use super::{Clause, is_printable};
use crate::cel::fault::Fault;
use crate::cel::library::conversions::utf8;
use crate::cel::meter::Meter;
use crate::cel::value::{Members, Val, text};
use crate::object::quote;

/// The greatest precision that is honoured.
const MAX_PRECISION: usize = 255;

pub(super) struct Printer<'m, 'p> {
    pub(super) out: EcoString,
    pub(super) meter: &'m mut Meter<'p>,
}

impl Printer<'_, '_> {
    pub(super) fn text(&mut self, text: &str) -> Result<(), Fault> {
        self.meter.work(1)?;
        self.meter.allocate(text.len())?;
        self.out.push_str(text);
        Ok(())
    }

    pub(super) fn clause(&mut self, clause: Clause, value: &Val) -> Result<(), Fault> {
        let refusal = || clause.refusal(value.type_name());
        match (clause.verb, value, value.as_bytes()) {
            _ if !clause.takes(value.kind()) => Err(refusal()),
            ('s', Val::Bytes(bytes), _) => self.text(printable(bytes)?),
            ('s', ..) if value.as_list().is_some() || value.as_map().is_some() => self.literal(value),
            ('s', ..) => self.text(&value.to_string()),
            ('f' | 'e', ..) => {
                let number = match (value, value.as_str()) {
                    (Val::Double(number), _) => *number,
                    (_, Some(name @ ("NaN" | "Infinity" | "-Infinity"))) => name.parse().unwrap_or(f64::NAN),
                    _ => return Err(refusal()),
                };
                self.text(&double(number, clause.verb, clause.precision.min(MAX_PRECISION)))
            }
            (_, Val::Bool(value), _) => self.text(if *value { "1" } else { "0" }),
            ('x', _, Some(bytes)) => bytes.iter().try_for_each(|byte| self.text(&format!("{byte:02x}"))),
            (_, _, Some(bytes)) => bytes.iter().try_for_each(|byte| self.text(&format!("{byte:02X}"))),
            (verb, ..) => self.text(&integer(value.as_whole().ok_or_else(refusal)?, verb)),
        }
    }

    /// Prints a value much as an expression would spell it.
    fn literal(&mut self, value: &Val) -> Result<(), Fault> {
        if let Some(items) = value.as_list() {
            self.text("[")?;
            for (index, item) in items.enumerate() {
                self.text(if index > 0 { ", " } else { "" })?;
                self.literal(&item)?;
            }
            return self.text("]");
        }
        match value.as_map() {
            Some(members) => self.map(members),
            None => self.text(&scalar(value)?),
        }
    }

    /// Entries are sorted by their keys as printed.
    fn map(&mut self, members: Members) -> Result<(), Fault> {
        let mut entries = Vec::new();
        for (key, value) in members.entries() {
            if !key.is_index() || matches!(key, Val::Double(_)) {
                return Err(unprintable(&format!("map key of type {}", key.type_name())));
            }
            entries.push((scalar(&key)?, value));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        self.text("{")?;
        for (index, (key, value)) in entries.iter().enumerate() {
            [if index > 0 { ", " } else { "" }, key, ":"].into_iter().try_for_each(|text| self.text(text))?;
            self.literal(value)?;
        }
        self.text("}")
    }
}

fn unprintable(what: &str) -> Fault {
    format!("error during formatting: no formatting function for {what}").into()
}

fn printable(bytes: &[u8]) -> Result<&str, Fault> {
    utf8(bytes).map_err(|fault| format!("error during formatting: {fault}").into())
}

fn scalar(value: &Val) -> Result<String, Fault> {
    Ok(match (value, value.as_str()) {
        (_, Some(text)) => quote(text).to_string(),
        (Val::Bytes(bytes), _) => format!("b{}", quote(printable(bytes)?)),
        (Val::Double(number), _) if number.is_finite() => format!("{number:.6}"),
        (Val::Double(_), _) => format!("\"{value}\""),
        (Val::Timestamp(_), _) => format!("timestamp(\"{value}\")"),
        (Val::Duration(_), _) => format!("duration(\"{value}\")"),
        _ if is_printable(value.kind()) => value.to_string(),
        _ => return Err(unprintable(value.type_name())),
    })
}

fn integer(number: i128, verb: char) -> String {
    let sign = if number < 0 { "-" } else { "" };
    let size = number.unsigned_abs();
    match verb {
        'b' => format!("{sign}{size:b}"),
        'o' => format!("{sign}{size:o}"),
        'x' => format!("{sign}{size:x}"),
        'X' => format!("{sign}{size:X}"),
        _ => number.to_string(),
    }
}

/// For `%e`, Kubernetes takes the precision as a width.
fn double(number: f64, verb: char, precision: usize) -> String {
    let sign = if number < 0.0 { "-" } else { "" };
    let size = number.abs();
    let digits = match verb {
        _ if size.is_nan() => "NaN".into(),
        _ if size.is_infinite() => "∞".into(),
        'f' => grouped(&format!("{size:.precision$}")),
        _ => scientific(size),
    };
    format!("{:>1$}", format!("{sign}{digits}"), if verb == 'e' { precision } else { 0 })
}

/// Puts commas between the thousands.
fn grouped(number: &str) -> String {
    let (whole, fraction) = number.split_at(number.find('.').unwrap_or(number.len()));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",") + fraction
}

fn scientific(size: f64) -> String {
    let plain = format!("{size:.6e}");
    let (digits, exponent) = text::split_exponent(&plain);
    let raise = |digit: char| digit.to_digit(10).and_then(|value| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(value as usize));
    let raised: String = format!("{:02}", exponent.abs()).chars().filter_map(raise).collect();
    format!("{digits}×10{}{raised}", if exponent < 0 { "⁻" } else { "" })
}
