//! Values as text, the way Go prints them.

use std::fmt;

use ecow::EcoString;

use super::{Opaque, Outcome, Val, duration};
use crate::cel::meter::Meter;

/// The number of code points.
#[inline]
pub(in crate::cel) fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

impl<'a> Val<'a> {
    /// A new string, within the limit on memory.
    pub(in crate::cel) fn concatenated<'t>(
        pieces: impl IntoIterator<Item = &'t str>,
        meter: &mut Meter,
    ) -> Outcome<'a> {
        let mut text = EcoString::new();
        for piece in pieces {
            meter.allocate(piece.len())?;
            text.push_str(piece);
        }
        Ok(Self::String(text))
    }

    /// A `slice` of this string as a value. It is copied only if this does not borrow.
    pub(in crate::cel) fn part(&self, slice: &str, meter: &mut Meter) -> Outcome<'a> {
        let Self::Str(whole) = self else { return Self::concatenated([slice], meter) };
        let start = slice.as_ptr().addr().wrapping_sub(whole.as_ptr().addr());
        Ok(Self::Str(whole.get(start..start.wrapping_add(slice.len())).unwrap_or_default()))
    }

    /// How much text a function may have to read in this value.
    #[inline(always)]
    pub(in crate::cel) fn text_bytes(&self) -> usize {
        match self {
            Self::Str(text) => text.len(),
            Self::String(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Opaque(opaque) => opaque.bytes(),
            _ => 0,
        }
    }
}

/// The shortest digits that give the number back, with an exponent from a million up.
pub(crate) fn format_double(number: f64) -> String {
    if number.is_infinite() {
        return if number > 0.0 { "+Inf" } else { "-Inf" }.into();
    }
    match split_exponent(&format!("{number:e}")) {
        (digits, exponent) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}

/// Takes Rust's `1.5e3` apart.
pub(in crate::cel) fn split_exponent(scientific: &str) -> (&str, i32) {
    let (digits, exponent) = scientific.split_once('e').unwrap_or((scientific, ""));
    (digits, exponent.parse().unwrap_or_default())
}

/// A value as an error names it. A collection shows only its type, since it may be huge.
impl fmt::Display for Val<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(value) => value.fmt(out),
            Self::Int(number) => number.fmt(out),
            Self::Uint(number) => number.fmt(out),
            Self::Double(number) => out.write_str(&format_double(*number)),
            Self::Str(text) => out.write_str(text),
            Self::String(text) | Self::Type(text) => out.write_str(text),
            Self::Timestamp(time) => time.fmt(out),
            Self::Duration(nanoseconds) => out.write_str(&duration::text(*nanoseconds)),
            Self::Opaque(opaque) => match &**opaque {
                Opaque::Ip(address) => address.fmt(out),
                Opaque::Cidr(cidr) => cidr.fmt(out),
                _ => out.write_str(self.type_name()),
            },
            _ => out.write_str(self.type_name()),
        }
    }
}
