//! Go's `%q`, which Kubernetes' messages put around names.

use std::fmt::{self, Write};

/// Prints `text` in double quotes with Go's escapes.
pub(crate) fn quote(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |out| {
        out.write_char('"')?;
        for character in text.chars() {
            match character {
                '"' | '\\' => write!(out, "\\{character}"),
                ' '..='~' => out.write_char(character),
                '\x07' => out.write_str("\\a"),
                '\x08' => out.write_str("\\b"),
                '\t' => out.write_str("\\t"),
                '\n' => out.write_str("\\n"),
                '\x0b' => out.write_str("\\v"),
                '\x0c' => out.write_str("\\f"),
                '\r' => out.write_str("\\r"),
                ..='\x7f' => write!(out, "\\x{:02x}", u32::from(character)),
                _ if is_printable(character) => out.write_char(character),
                ..='\u{ffff}' => write!(out, "\\u{:04x}", u32::from(character)),
                _ => write!(out, "\\U{:08x}", u32::from(character)),
            }?;
        }
        out.write_char('"')
    })
}

/// Rust and Go escape the same Unicode categories, once a combining mark has a letter before it.
fn is_printable(character: char) -> bool {
    String::from_iter(['a', character]).escape_debug().nth(1) == Some(character)
}

#[cfg(test)]
mod tests {
    use super::quote;

    #[test]
    fn escapes_as_go_does() {
        assert_eq!(quote("a\"b\\'\n\x07\x1b\x7f").to_string(), r#""a\"b\\'\n\a\x1b\x7f""#);
        assert_eq!(quote("é世😀e\u{301}").to_string(), "\"é世😀e\u{301}\"");
        assert_eq!(quote("\u{a0}\u{200b}\u{e0001}").to_string(), r#""\u00a0\u200b\U000e0001""#);
    }
}
