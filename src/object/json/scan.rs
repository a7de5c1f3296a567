//! Finds the bytes that a JSON string must escape, sixteen at a time.

use wide::u8x16;

/// A bit for each such byte.
#[inline(always)]
fn special_bytes(chunk: [u8; 16]) -> u32 {
    let chunk = u8x16::from_array(chunk);
    let is = |byte| chunk.simd_eq(u8x16::splat(byte));
    (is(b'"') | is(b'\\') | chunk.min(u8x16::splat(b' ' - 1)).simd_eq(chunk)).to_bitmask()
}

fn is_special(byte: &u8) -> bool {
    matches!(byte, ..b' ' | b'"' | b'\\')
}

/// The position of the first such byte from `start` on, or the end.
#[inline(always)]
pub(in crate::object) fn end_of_plain(text: &[u8], start: usize) -> usize {
    let mut at = start;
    while let Some(chunk) = text.get(at..at + 16).and_then(<[u8]>::first_chunk) {
        match special_bytes(*chunk) {
            0 => at += 16,
            found => return at + found.trailing_zeros() as usize,
        }
    }
    end_of_short(text, at)
}

#[cold]
fn end_of_short(text: &[u8], start: usize) -> usize {
    start + text.iter().skip(start).take_while(|byte| !is_special(byte)).count()
}

/// Whether there is none. A short text is covered by its two ends, which overlap.
#[inline(always)]
pub(super) fn is_plain(text: &[u8]) -> bool {
    let halves =
        |low: u64, high: u64| special_bytes((u128::from(high) << 64 | u128::from(low)).to_le_bytes());
    if let Some(last) = text.last_chunk() {
        special_bytes(*last) == 0 && text.as_chunks().0.iter().all(|chunk| special_bytes(*chunk) == 0)
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        halves(u64::from_le_bytes(*first), u64::from_le_bytes(*last)) == 0
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        let both = u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last));
        halves(both, both) == 0
    } else {
        !text.iter().any(is_special)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_judged_rightly_in_every_place() {
        for byte in 0..=u8::MAX {
            for (length, place) in (1..36).flat_map(|length| (0..length).map(move |place| (length, place))) {
                for filler in [b' ', b'!', b'#', b']', 0xc3] {
                    let mut text = vec![filler; length];
                    text[place] = byte;
                    assert_eq!(end_of_plain(&text, 0), if is_special(&byte) { place } else { length });
                    assert_eq!(is_plain(&text), !is_special(&byte));
                }
            }
        }
    }
}
