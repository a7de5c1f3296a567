//! Kubernetes' run-time prices. Reading a name or a field costs 1, and so does a call with no price here.

use super::Arguments;
use crate::cel::value::{Val, text};

pub(in crate::cel) const NEW_LIST: u64 = 10;
pub(in crate::cel) const NEW_MAP: u64 = 30;
pub(in crate::cel) const NEW_STRUCT: u64 = 40;

/// The size that a value is charged by.
#[inline]
pub(super) fn size(value: &Val) -> u64 {
    if let Val::Str(text) = value { text::length(text) as u64 } else { size_otherwise(value) }
}

fn size_otherwise(value: &Val) -> u64 {
    match value {
        Val::Some(_, inner) => size(inner),
        Val::Opaque(opaque) => opaque.size().unwrap_or(1) as u64,
        _ => value.size().unwrap_or(1) as u64,
    }
}

/// One pass over so many characters.
pub(super) fn pass(length: u64) -> u64 {
    length.div_ceil(10)
}

pub(super) fn one_pass(arguments: Arguments) -> u64 {
    pass(arguments.size(0))
}

pub(super) fn two_passes(arguments: Arguments) -> u64 {
    pass(2 * arguments.size(0))
}

pub(super) fn pattern_match(text_length: u64, pattern_length: u64) -> u64 {
    pass(text_length + 1).saturating_mul(pattern_length.div_ceil(4))
}

/// A call that builds a list, for so many steps.
pub(in crate::cel) fn new_list(steps: u64) -> u64 {
    steps.saturating_add(1 + NEW_LIST)
}

/// A pass over the smaller value. A long string is not counted just to learn that it is the longer.
pub(super) fn comparison(left: &Val, right: &Val) -> u64 {
    let (short, long) = if left.text_bytes() <= right.text_bytes() { (left, right) } else { (right, left) };
    match long.as_str() {
        Some(_) if (1..=10).contains(&short.as_str().map_or(0, str::len)) => 1,
        Some(long) => {
            let smaller = size(short) as usize;
            let start = long.split_at(long.ceil_char_boundary(long.len().min(smaller * 4))).0;
            pass(smaller.min(text::length(start)) as u64)
        }
        None => pass(size(left).min(size(right))),
    }
}

#[inline]
pub(in crate::cel) fn equality(left: &Val, right: &Val, negated: bool) -> u64 {
    match (left, right) {
        (Val::Bool(_) | Val::Int(_), Val::Bool(_) | Val::Int(_)) => 1,
        (Val::Str(a), Val::Str(b)) if (1..=10).contains(&a.len().min(b.len())) => 1,
        (Val::Opaque(_), _) if !negated => 1,
        _ => comparison(left, right),
    }
}
