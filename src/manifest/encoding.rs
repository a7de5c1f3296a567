//! Turns a file's bytes into text: UTF-8, or UTF-16 after a byte-order mark, as PowerShell writes.

use std::borrow::Cow;

use super::ManifestError;

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ManifestError> {
    let text: Cow<str> = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?.into(),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?.into(),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest)
            .map_err(|error| error_at(rest, error.valid_up_to(), "the text is not valid UTF-8"))?
            .into(),
    };
    match text.find('\0') {
        Some(at) => Err(error_at(text.as_bytes(), at, "a zero byte: save the file as UTF-8 text")),
        None => Ok(text),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, ManifestError> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    let decoded = char::decode_utf16(pairs.iter().copied().map(unit))
        .try_for_each(|character| character.map(|character| text.push(character)));
    if decoded.is_err() || !odd.is_empty() {
        return Err(error_at(text.as_bytes(), text.len(), "the text is not valid UTF-16"));
    }
    Ok(text)
}

fn error_at(bytes: &[u8], offset: usize, cause: &str) -> ManifestError {
    ManifestError::new(1 + bytes.iter().take(offset).filter(|byte| **byte == b'\n').count(), cause)
}
