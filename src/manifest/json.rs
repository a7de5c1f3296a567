//! Reads a JSON document of a stream, and finds the lines on which it and its items start.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Document, ManifestError, Section, scalar, yaml};
use crate::object::Value;

#[derive(Deserialize)]
struct Items<'a> {
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
}

/// The document at the start of a text, and the offset of its end. None unless the text starts with a brace.
pub(super) fn first(
    section: Section,
    alias_bytes: &mut usize,
) -> Option<Result<(Document, usize), ManifestError>> {
    if !section.text.trim_start().starts_with('{') {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(section.text).into_iter::<&RawValue>();
    let raw = stream.next()?.map_err(|error| located(section, &error));
    let document = raw.and_then(|raw| document(starting_at(section, raw), raw.get(), alias_bytes));
    Some(document.map(|document| (document, stream.byte_offset())))
}

/// Of the errors of a text that is neither JSON nor YAML, the one of the reading that got further.
pub(super) fn likelier(as_json: ManifestError, as_yaml: ManifestError) -> ManifestError {
    if as_yaml.line > as_json.line { as_yaml } else { as_json }
}

fn document(start: Section, text: &str, alias_bytes: &mut usize) -> Result<Document, ManifestError> {
    let section = Section { text, line: start.line };
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let mut value = match Value::deserialize(&mut reader) {
        Ok(value) => value,
        // JSON is YAML too, and that reader lets the last of a repeated key win.
        Err(error) => {
            return yaml::first(section, alias_bytes).ok().flatten().ok_or_else(|| located(section, &error));
        }
    };
    settle_numbers(&mut value);
    let list = value.member("items").and_then(|_| serde_json::from_str::<Items>(text).ok());
    let mut item_lines = Vec::new();
    let mut rest = section;
    for item in list.iter().flat_map(|list| &list.items) {
        rest = starting_at(rest, item);
        item_lines.push(rest.line);
    }
    Ok(Document { value, line: section.line, item_lines, warnings: Vec::new() })
}

/// The rest of a section from a value that lies in it.
fn starting_at<'a>(section: Section<'a>, value: &RawValue) -> Section<'a> {
    section.after(value.get().as_ptr().addr().saturating_sub(section.text.as_ptr().addr()))
}

fn located(section: Section, error: &serde_json::Error) -> ManifestError {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let line = section.line + error.line().saturating_sub(1);
    ManifestError::new(line, format!("{cause} (column {})", error.column()))
}

fn settle_numbers(value: &mut Value) {
    match value {
        Value::Float(number) => *value = scalar::from_float(*number),
        Value::List(items) => items.make_mut().iter_mut().for_each(settle_numbers),
        Value::Map(map) => map.iter_mut().for_each(|(_, member)| settle_numbers(member)),
        _ => {}
    }
}
