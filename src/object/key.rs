//! Compares and hashes the keys of objects, which are mostly short.

use std::cmp::Ordering;
use std::ops::Deref;

/// A key that is looked up again and again.
#[derive(Clone, Debug)]
pub(crate) struct HashedKey {
    key: Box<str>,
    pub(super) hash: u8,
}

impl From<&str> for HashedKey {
    fn from(key: &str) -> Self {
        Self { key: key.into(), hash: key_hash(key) }
    }
}

impl Deref for HashedKey {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.key
    }
}

/// Longer keys are compared by `memcmp`.
const SHORT_BYTES: usize = 32;

/// `a == b`, without a call of `memcmp` for the lengths that most keys have.
#[inline]
pub(crate) fn same_key(a: &str, b: &str) -> bool {
    if b.len() <= SHORT_BYTES { same_short_key(a, b) } else { std::ptr::eq(a, b) || a == b }
}

/// The same, but never true of long ones.
#[inline(always)]
pub(super) fn same_short_key(a: &str, b: &str) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    match b.len() {
        length if length != a.len() => false,
        4..=8 => same_ends::<4>(a, b),
        9..=16 => same_ends::<8>(a, b),
        17..=SHORT_BYTES => same_ends::<16>(a, b),
        2..4 => same_ends::<2>(a, b),
        length => length < 2 && a.first() == b.first(),
    }
}

/// `a.cmp(b)`. The first byte mostly settles it.
#[inline]
pub(crate) fn key_order(a: &str, b: &str) -> Ordering {
    a.bytes().next().cmp(&b.bytes().next()).then_with(|| a.cmp(b))
}

/// Of a key's length and three of its bytes. For a literal, the compiler works it out.
#[inline]
pub(crate) const fn key_hash(key: &str) -> u8 {
    let bytes = key.as_bytes();
    let second_half = bytes.split_at(bytes.len() / 2).1;
    let (Some(first), Some(middle), Some(last)) = (bytes.first(), second_half.first(), bytes.last()) else {
        return 0;
    };
    (u32::from_le_bytes([bytes.len() as u8, *first, *middle, *last]).wrapping_mul(0x9e37_79b1) >> 24) as u8
}
