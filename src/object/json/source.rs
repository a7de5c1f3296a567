//! A document with its text, so that a changed copy of it can be written by copying what has not changed.

use std::ops::Range;

use foldhash::HashMap;

use super::{JsonError, read, write};
use crate::object::Value;

/// Room for most objects.
const USUAL_BYTES: usize = 8 << 10;
/// A longer text is not kept, so that a request which waits holds little more than its document.
const MAX_KEPT_BYTES: usize = 32 << 10;
const MAX_SPANS: usize = 256;
/// Anything shorter is written as quickly as it is looked up.
const SHORTEST_SPAN: usize = 40;

/// Where in the text each list or object stands, by the address of its contents.
#[derive(Default)]
pub(super) struct Spans(HashMap<usize, Range<u32>>);

impl Spans {
    #[inline]
    pub(super) fn note(&mut self, value: &Value, span: Range<usize>) {
        if span.len() >= SHORTEST_SPAN
            && self.0.len() < self.0.capacity()
            && let Some(address) = address(value)
        {
            self.0.insert(address, span.start as u32..span.end as u32);
        }
    }
}

/// Empty ones all have the same.
#[inline]
fn address(value: &Value) -> Option<usize> {
    match value {
        Value::List(items) if !items.is_empty() => Some(items.as_ptr().addr()),
        Value::Map(map) => map.address(),
        _ => None,
    }
}

#[derive(Default)]
pub(crate) struct Source {
    json: String,
    spans: Spans,
    /// While this shares them, none of those addresses is written to or given to another value.
    _document: Value,
}

impl Source {
    pub(crate) fn parse(json: String) -> Result<(Value, Self), JsonError> {
        if json.len() <= MAX_KEPT_BYTES {
            let room = MAX_SPANS.min(json.len() / SHORTEST_SPAN);
            let mut spans = Spans(HashMap::with_capacity_and_hasher(room, Default::default()));
            if let Some(document) = read::read(&json, &mut spans) {
                return Ok((document.clone(), Self { json, spans, _document: document }));
            }
        }
        Ok((Value::parse(&json)?, Self::default()))
    }

    /// JSON text, in which the parts that `changed` still shares with the document are spelled as they were.
    pub(crate) fn write(&self, changed: &Value) -> String {
        let mut json = String::with_capacity(if changed.as_map().is_some() { USUAL_BYTES } else { 0 });
        write::write(changed, self, &mut json);
        json
    }

    #[inline]
    pub(super) fn text_of(&self, value: &Value) -> Option<&str> {
        let span = self.spans.0.get(&address(value)?)?;
        self.json.get(span.start as usize..span.end as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEPT: &str = r#"{ "z": [1e2, "\u0041"], "a": "long enough to be worth a lookup" }"#;

    #[test]
    fn only_what_is_unchanged_keeps_its_spelling() {
        let blank = " ".repeat(SHORTEST_SPAN);
        let (mut document, source) =
            Source::parse(format!("[{KEPT}, {KEPT}, [{blank}], {{{blank}}}]")).unwrap();
        document.items_mut()[1]["a"] = 1.into();
        assert_eq!(source.write(&document), format!(r#"[{KEPT},{{"a":1,"z":[100.0,"A"]}},[],{{}}]"#));
    }

    #[test]
    fn a_document_of_any_size_reads_back_the_same() {
        for copies in [1, 2 * MAX_SPANS, MAX_KEPT_BYTES] {
            let (mut document, source) =
                Source::parse(format!("[{}]", vec![KEPT; copies].join(","))).unwrap();
            document.items_mut().iter_mut().step_by(2).for_each(|item| item["z"].make_list().clear());
            assert_eq!(Value::parse(&source.write(&document)).unwrap(), document);
        }
    }
}
