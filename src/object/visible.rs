//! Escapes control characters, so that a user's text can neither forge a line nor steer a terminal.

use std::fmt::{self, Display, Write};

/// Shows control characters as escapes, such as `\n` and `\u{9b}`.
pub(crate) fn visible(text: impl Display) -> impl Display {
    fmt::from_fn(move |out| {
        let text = text.to_string();
        if !text.contains(char::is_control) {
            return out.write_str(&text);
        }
        text.chars().try_for_each(|character| {
            if character.is_control() {
                write!(out, "{}", character.escape_default())
            } else {
                out.write_char(character)
            }
        })
    })
}

/// The same JSON document, with escapes for the control characters that JSON lets stand: U+007F to U+009F.
pub(crate) fn visible_json(json: String) -> String {
    let is_control = |character| matches!(character, '\u{7f}'..='\u{9f}');
    if !json.contains(is_control) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_control(character) {
            _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::Value;

    #[test]
    fn control_characters_stay_text() {
        let text = "a\r\nINFO é\u{1b}[31m\u{9b}\u{7f}";
        assert_eq!(visible(text).to_string(), r"a\r\nINFO é\u{1b}[31m\u{9b}\u{7f}");
        let json = visible_json(Value::from(text).to_json());
        assert_eq!(json, r#""a\r\nINFO é\u001b[31m\u009b\u007f""#);
        assert_eq!(Value::parse(&json).unwrap().text(), text);
    }
}
