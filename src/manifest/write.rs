//! Writes YAML in kubectl's layout.

use std::fmt::{self, Write};

use super::scalar;
use crate::object::{Value, quote};

/// A reader looks only so far ahead for the colon after a key, and an escape may take ten characters.
const LONGEST_SIMPLE_KEY: usize = 100;

/// One YAML document, with keys in order and a final newline.
pub(crate) fn to_yaml(value: &Value) -> String {
    fmt::from_fn(|out| node(out, value, 0)).to_string()
}

/// Writes a value and ends its last line. The first line is already indented.
fn node(out: &mut fmt::Formatter, value: &Value, indent: usize) -> fmt::Result {
    let margin = |index: usize| if index == 0 { 0 } else { indent };
    match value {
        Value::List(items) if !items.is_empty() => items.iter().enumerate().try_for_each(|(index, item)| {
            write!(out, "{:1$}- ", "", margin(index))?;
            node(out, item, indent + 2)
        }),
        Value::Map(map) if !map.is_empty() => {
            map.iter().enumerate().try_for_each(|(index, (key, member))| {
                write!(out, "{:1$}", "", margin(index))?;
                if key.len() > LONGEST_SIMPLE_KEY {
                    write!(out, "? {}\n{:indent$}:", quote(key), "")?;
                } else {
                    write!(out, "{}:", one_line(key))?;
                }
                let inner = if member.items().is_empty() { indent + 2 } else { indent };
                if member.items().is_empty() && member.members().next().is_none() {
                    out.write_char(' ')?;
                } else {
                    write!(out, "\n{:inner$}", "")?;
                }
                node(out, member, inner)
            })
        }
        Value::String(text) if indent > 0 && suits_a_block(text) => {
            writeln!(out, "{}", if text.ends_with('\n') { "|" } else { "|-" })?;
            (text.lines()).try_for_each(|line| {
                writeln!(out, "{:1$}{line}", "", if line.is_empty() { 0 } else { indent })
            })
        }
        Value::String(text) => writeln!(out, "{}", one_line(text)),
        other => writeln!(out, "{}", other.to_json()),
    }
}

/// Go's escapes are all YAML's too.
fn one_line(text: &str) -> impl fmt::Display {
    fmt::from_fn(
        move |out| if needs_no_quotes(text) { out.write_str(text) } else { write!(out, "{}", quote(text)) },
    )
}

fn is_visible(character: char) -> bool {
    matches!(character, ' '..='~') || character.is_alphanumeric()
}

fn needs_no_quotes(text: &str) -> bool {
    // Other YAML readers take these for a time or a number in base 60.
    let like_a_time = text.starts_with(|first: char| first.is_ascii_digit())
        && text.contains([':', '-'])
        && text.chars().all(|character| character.is_ascii_digit() || "-:.+_ TZ".contains(character));
    let after_dashes = text.strip_prefix("--").or(text.strip_prefix('-')).unwrap_or(text);
    after_dashes.starts_with(|first: char| first.is_alphanumeric() || first == '/')
        && text.chars().all(is_visible)
        && !(text.ends_with([' ', ':']) || text.contains(": ") || text.contains(" #") || like_a_time)
        && scalar::plain(text).as_str().is_some()
}

fn suits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !(text.starts_with([' ', '\n'])
            || text.ends_with(' ')
            || text.ends_with("\n\n")
            || text.contains(" \n"))
        && text.chars().all(|character| character == '\n' || is_visible(character))
}
