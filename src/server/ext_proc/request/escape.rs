//! Percent-encoding, as strict as Go's.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, percent_decode, utf8_percent_encode};

/// Nothing if a `%` lacks its two digits.
pub(crate) fn decode(raw: &[u8]) -> Option<Vec<u8>> {
    let starts_with_digits =
        |rest: &[u8]| rest.first_chunk::<2>().is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit));
    raw.split(|byte| *byte == b'%').skip(1).all(starts_with_digits).then(|| percent_decode(raw).collect())
}

/// Text as one segment of a path, or one key or value of a query.
pub(super) fn encode(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');
    utf8_percent_encode(text, RESERVED)
}
