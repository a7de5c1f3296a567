//! Reads and prints quantities.

use std::fmt;
use std::str::FromStr;

use smol_str::ToSmolStr;

use super::{PRECISION, Quantity, QuantityFormat};
use crate::object::Value;

/// From 10^-9 to 10^18.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// From 2^0 to 2^60.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const NANO: i64 = -9;

/// Why some text is no quantity, in Kubernetes' words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QuantityError {
    /// It is not a number with a suffix.
    #[error("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'")]
    Format,
    /// The number is malformed or out of range.
    #[error("unable to parse numeric part of quantity")]
    Number,
    /// The suffix is not one of Kubernetes'.
    #[error("unable to parse quantity's suffix")]
    Suffix,
}

/// The author's text, padded with zero bytes. Kubernetes prints text back unchanged when it looks
/// canonical at a glance, which `+1`, `1.500` and `1E3` all do.
#[derive(Clone, Copy, Default)]
pub(super) struct Spelling([u8; 22]);

impl Spelling {
    fn of(text: &str) -> Self {
        let mut spelling = Self::default();
        if let Some(start) = spelling.0.get_mut(..text.len()) {
            start.copy_from_slice(text.as_bytes());
        }
        spelling
    }

    fn is_set(&self) -> bool {
        self.0.first() != Some(&0)
    }
}

/// A quantity's text, taken apart.
struct Parts<'a> {
    negative: bool,
    has_digits: bool,
    /// Without leading zeros.
    whole: &'a str,
    fraction: &'a str,
    format: QuantityFormat,
    /// Of two for the binary format, and of ten otherwise.
    exponent: i64,
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn read_suffix(suffix: &str) -> Result<(QuantityFormat, i64), QuantityError> {
    let step_of =
        |known: &[&str]| known.iter().position(|known| known.bytes().next() == suffix.bytes().next());
    match suffix.as_bytes() {
        [] | [_] if let Some(step) = step_of(&DECIMAL_SUFFIXES) => {
            return Ok((QuantityFormat::Decimal, NANO + 3 * step as i64));
        }
        [_, b'i'] if let Some(step) = step_of(&BINARY_SUFFIXES) => {
            return Ok((QuantityFormat::Binary, 10 * step as i64));
        }
        _ => {}
    }
    if let Some(Ok(exponent)) = suffix.strip_prefix(['e', 'E']).map(str::parse::<i64>) {
        // Kubernetes keeps the low 32 bits.
        return Ok((QuantityFormat::Exponent, (exponent as i32).into()));
    }
    let after_letters = suffix.trim_start_matches(|letter| "eEinumkKMGTP".contains(letter));
    let well_formed = split_digits(unsigned(after_letters)).1.is_empty();
    Err(if well_formed { QuantityError::Suffix } else { QuantityError::Format })
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Result<Self, QuantityError> {
        if text.is_empty() {
            return Err(QuantityError::Format);
        }
        let (whole, rest) = split_digits(unsigned(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let (format, exponent) = read_suffix(suffix)?;
        Ok(Self {
            negative: text.starts_with('-'),
            has_digits: !(whole.is_empty() && fraction.is_empty()),
            whole: whole.trim_start_matches('0'),
            fraction,
            format,
            exponent,
        })
    }

    fn digits(&self) -> impl DoubleEndedIterator<Item = u8> {
        self.whole.bytes().chain(self.fraction.bytes()).map(|digit| digit - b'0')
    }

    /// The magnitude, if it is short enough for Kubernetes to read into 64 bits.
    fn narrow(&self, text: &str) -> Option<Quantity> {
        let length = (self.whole.len().max(1) + self.fraction.len()) as i64;
        let binary = self.format == QuantityFormat::Binary;
        let scale = if binary { 0 } else { self.exponent - self.fraction.len() as i64 };
        let fits = match binary {
            true => self.fraction.is_empty() && length + self.exponent * 3 / 10 < 15,
            false => length <= 18 && scale >= NANO,
        };
        if !fits {
            return None;
        }
        let number = self.digits().fold(0, |number, digit| number * 10 + i64::from(digit));
        let (digits, looks_canonical) = match binary {
            true => (number << self.exponent, number % 8 != 0),
            false => (number, scale % 3 == 0 && number % 1000 != 0 && !self.whole.is_empty()),
        };
        let spelling = if looks_canonical { Spelling::of(text) } else { Spelling::default() };
        Some(Quantity { digits: digits.into(), scale, format: self.format, wide: false, spelling })
    }

    /// The magnitude, rounded up to nano-units. A binary one is capped at `i64::MAX`.
    fn wide(&self) -> Quantity {
        let binary = self.format == QuantityFormat::Binary;
        let (shift, exponent) = if binary { (self.exponent, 0) } else { (0, self.exponent) };
        // Long multiplication by the power of two, lowest digit first.
        let mut product = Vec::new();
        let mut carry = 0_u64;
        for digit in self.digits().rev().chain([0; 19]) {
            carry += u64::from(digit) << shift;
            product.push((carry % 10) as u8);
            carry /= 10;
        }
        product.truncate(product.iter().rposition(|digit| *digit != 0).map_or(0, |top| top + 1));

        let lowest = exponent - self.fraction.len() as i64;
        let scale = NANO.max(lowest + product.len() as i64 - PRECISION);
        let (dropped, kept) = product.split_at((scale - lowest).clamp(0, product.len() as i64) as usize);
        let number = kept.iter().rev().fold(0, |number, digit| number * 10 + i128::from(*digit));
        let digits = number + i128::from(dropped.iter().any(|digit| *digit != 0));
        let mut quantity = Quantity { digits, scale: scale.max(lowest), ..Quantity::default() };
        quantity = Quantity { digits: quantity.digits_at(scale).unwrap_or_default(), scale, ..quantity };

        if binary {
            quantity = quantity.min(i64::MAX.into());
        }
        let below_one = binary && !quantity.is_zero() && quantity < 1.into();
        Quantity {
            format: if below_one { QuantityFormat::Decimal } else { self.format },
            wide: true,
            ..quantity
        }
    }
}

/// Reads the forms that nearly all quantities have, if they are canonical: `2`, `500m`, `64Mi` and `1Gi`.
#[inline]
pub(super) fn read_usual(text: &str) -> Option<Quantity> {
    let (digits, format, scale, shift) = match text.as_bytes() {
        [digits @ .., b'm'] => (digits, QuantityFormat::Decimal, -3, 0),
        [digits @ .., b'M', b'i'] => (digits, QuantityFormat::Binary, 0, 20),
        [digits @ .., b'G', b'i'] => (digits, QuantityFormat::Binary, 0, 30),
        digits => (digits, QuantityFormat::Decimal, 0, 0),
    };
    let ([b'1'..=b'9', ..], ..=3) = (digits, digits.len()) else { return None };
    let append =
        |number: u64, digit: &u8| digit.is_ascii_digit().then(|| 10 * number + u64::from(digit - b'0'));
    let number = digits.iter().try_fold(0, append)?;
    Some(Quantity { digits: (number << shift).into(), scale, format, ..Quantity::default() })
}

pub(super) fn read_any(text: &str) -> Result<Quantity, QuantityError> {
    let parts = Parts::of(text)?;
    let size = match parts.narrow(text) {
        Some(size) => size,
        None if parts.has_digits => parts.wide(),
        None => return Err(QuantityError::Number),
    };
    Ok(Quantity { digits: if parts.negative { -size.digits } else { size.digits }, ..size })
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        read_usual(text).map_or_else(|| read_any(text), Ok)
    }
}

impl Quantity {
    /// Reads a field of an object: a string, which may have spaces around it, a number, or `null` for zero.
    #[inline]
    pub fn from_value(value: &Value) -> Result<Self, QuantityError> {
        value.as_str().and_then(read_usual).map_or_else(|| Self::from_unusual(value), Ok)
    }

    fn from_unusual(value: &Value) -> Result<Self, QuantityError> {
        match value {
            Value::Null => Ok(Self::default()),
            Value::String(text) => text.parse().or_else(|_| text.trim().parse()),
            Value::Int(number) => number.to_smolstr().parse(),
            Value::Uint(number) => number.to_smolstr().parse(),
            // Go's clients write an exponent outside this range, and the format follows.
            Value::Float(number) if *number == 0.0 || (1e-6..1e21).contains(&number.abs()) => {
                number.to_smolstr().parse()
            }
            Value::Float(number) => format!("{number:e}").parse(),
            Value::Bool(_) | Value::List(_) | Value::Map(_) => Err(QuantityError::Format),
        }
    }

    /// Whether this text has one of the few canonical forms that are quick to tell.
    #[inline(never)]
    pub(crate) fn is_usual(text: &str) -> bool {
        read_usual(text).is_some()
    }

    /// Whether this text is a quantity that prints as itself, even after [`Self::round_up_to_milli`].
    pub(crate) fn is_canonical(text: &str) -> bool {
        text.parse().is_ok_and(|quantity: Self| {
            (quantity.spelling.is_set() && quantity.scale >= -3)
                || quantity.round_up_to_milli().to_smolstr() == text
        })
    }

    /// The number, if the binary format applies to it: a whole one, of 1024 or more.
    fn binary_whole(&self) -> Option<i128> {
        let whole = (self.format == QuantityFormat::Binary).then(|| self.digits_at(0))??;
        (whole.abs() >= 1024 && Self { digits: whole, ..Self::default() } == *self).then_some(whole)
    }
}

impl From<Quantity> for Value {
    fn from(quantity: Quantity) -> Self {
        quantity.to_smolstr().into()
    }
}

/// Kubernetes' canonical form: no fraction, and the largest suffix that allows. Like Kubernetes, this
/// prints no suffix at all where it would need one beyond `E` or `Ei`.
impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.spelling.is_set() {
            return out
                .write_str(str::from_utf8(&self.spelling.0).unwrap_or_default().trim_end_matches('\0'));
        }
        if self.is_zero() {
            return out.write_str("0");
        }
        if let Some(whole) = self.binary_whole() {
            let steps = whole.trailing_zeros() / 10;
            let suffix = BINARY_SUFFIXES.get(steps as usize).unwrap_or(&"");
            return write!(out, "{}{suffix}", whole >> (10 * steps));
        }
        let (mut digits, mut scale) = (self.digits, self.scale);
        while digits % 10 == 0 {
            (digits, scale) = (digits / 10, scale + 1);
        }
        let padding = scale.rem_euclid(3);
        write!(out, "{digits}{:0<1$}", "", padding as usize)?;
        match (self.format, scale - padding) {
            (_, 0) => Ok(()),
            (QuantityFormat::Exponent, exponent) => write!(out, "e{exponent}"),
            (_, exponent) => {
                out.write_str(DECIMAL_SUFFIXES.get(((exponent - NANO) / 3) as usize).unwrap_or(&""))
            }
        }
    }
}

impl fmt::Debug for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
