//! Reads a stream of JSON documents, and finds the lines on which they and their items start.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Document, Extent, ManifestError, scalar};
use crate::object::Value;

/// Gives the line numbers of slices of a text, asked for in order.
struct Lines<'a> {
    rest: &'a str,
    line: usize,
}

impl Lines<'_> {
    fn of(&mut self, slice: &str) -> usize {
        let distance = slice.as_ptr().addr().saturating_sub(self.rest.as_ptr().addr());
        if let Some((passed, rest)) = self.rest.split_at_checked(distance) {
            self.line += passed.bytes().filter(|byte| *byte == b'\n').count();
            self.rest = rest;
        }
        self.line
    }
}

#[derive(Deserialize)]
struct Items<'a> {
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
}

pub(super) fn documents(text: &str, extent: Extent) -> Result<Vec<Document>, ManifestError> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    let mut stream = reader.into_iter::<Value>();
    let mut lines = Lines { rest: text, line: 1 };
    let mut documents = Vec::new();
    while documents.len() < extent.documents {
        let start = stream.byte_offset();
        let Some(value) = stream.next() else { break };
        let mut value = value.map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            ManifestError::new(error.line(), format!("{cause} (column {})", error.column()))
        })?;
        let source = text.get(start..stream.byte_offset()).unwrap_or_default().trim_start();
        let line = lines.of(source);
        let items = value.member("items").and_then(|_| serde_json::from_str::<Items>(source).ok());
        let item_lines = items.iter().flat_map(|list| &list.items).map(|item| lines.of(item.get())).collect();
        settle_numbers(&mut value);
        if !value.is_null() {
            documents.push(Document { value, line, item_lines });
        }
    }
    Ok(documents)
}

fn settle_numbers(value: &mut Value) {
    match value {
        Value::Float(number) => *value = scalar::from_float(*number),
        Value::List(items) => items.make_mut().iter_mut().for_each(settle_numbers),
        Value::Map(map) => map.iter_mut().for_each(|(_, member)| settle_numbers(member)),
        _ => {}
    }
}
