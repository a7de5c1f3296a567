//! The quick way to read a well-formed document. Parsing is the largest part of a call.
//!
//! It gives no reasons: whatever it does not take goes to serde_json, which also reads escapes and fractions.

use std::borrow::Cow;

use super::{Builder, Spans, plain_length};
use crate::object::{MAX_DEPTH, Text, Value};

/// More digits might not fit in 64 bits.
const MOST_DIGITS: usize = 18;

pub(super) fn read(json: &str, spans: &mut Spans) -> Option<Value> {
    let mut reader = Reader { json, at: 0, open: Builder::new(), spans };
    let value = reader.value()?;
    reader.next_token().is_none().then_some(value)
}

#[inline(always)]
fn text(string: &str) -> Text {
    if string.len() <= Text::INLINE_CAP { Text::new_inline(string) } else { Text::new(string) }
}

struct Reader<'a> {
    json: &'a str,
    at: usize,
    open: Builder,
    spans: &'a mut Spans,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        self.json.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Takes the first byte after any white space.
    #[inline]
    fn next_token(&mut self) -> Option<u8> {
        loop {
            let byte = *self.json.as_bytes().get(self.at)?;
            self.at += 1;
            if byte > b' ' || !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                return Some(byte);
            }
        }
    }

    fn value(&mut self) -> Option<Value> {
        let first = self.next_token()?;
        self.value_from(first)
    }

    #[inline(always)]
    fn value_from(&mut self, first: u8) -> Option<Value> {
        match first {
            b'"' => self.string().map(|string| Value::String(text(&string))),
            b'{' | b'[' => self.container(first),
            b't' => self.word(b"rue", true.into()),
            b'f' => self.word(b"alse", false.into()),
            b'n' => self.word(b"ull", Value::Null),
            _ => self.number(),
        }
    }

    fn word(&mut self, ending: &[u8], value: Value) -> Option<Value> {
        let is_there = self.rest().starts_with(ending);
        self.at += ending.len();
        is_there.then_some(value)
    }

    fn number(&mut self) -> Option<Value> {
        let start = self.at - 1;
        self.at += self
            .rest()
            .iter()
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'))
            .count();
        let text = self.json.get(start..self.at)?;
        match text.as_bytes() {
            [b'0'] => Some(Value::Int(0)),
            [b'1'..=b'9', ..]
                if text.len() <= MOST_DIGITS
                    && let Ok(number) = text.parse() =>
            {
                Some(Value::Int(number))
            }
            _ => serde_json::from_str::<serde_json::Number>(text)
                .ok()
                .map(|number| serde_json::Value::from(number).into()),
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Option<Cow<'a, str>> {
        let start = self.at;
        self.at += plain_length(self.rest()) + 1;
        match self.json.as_bytes().get(self.at - 1)? {
            b'"' => self.json.get(start..self.at - 1).map(Cow::Borrowed),
            _ => self.escaped_string(start - 1).map(Cow::Owned),
        }
    }

    #[cold]
    fn escaped_string(&mut self, quote: usize) -> Option<String> {
        let mut strings = serde_json::Deserializer::from_str(self.json.get(quote..)?).into_iter();
        let text = strings.next()?.ok();
        self.at = quote + strings.byte_offset();
        text
    }

    /// Reads each item or member with `read`, which gets its first byte.
    #[inline]
    fn contents(&mut self, end: u8, mut read: impl FnMut(&mut Self, u8) -> Option<()>) -> Option<()> {
        self.open.depth += 1;
        let mut first = self.next_token().filter(|_| self.open.depth <= MAX_DEPTH)?;
        if first != end {
            loop {
                read(self, first)?;
                match self.next_token()? {
                    b',' => first = self.next_token()?,
                    other if other == end => break,
                    _ => return None,
                }
            }
        }
        self.open.depth -= 1;
        Some(())
    }

    fn container(&mut self, bracket: u8) -> Option<Value> {
        let start = self.at - 1;
        let value = if bracket == b'{' { self.object() } else { self.array() }?;
        self.spans.note(&value, start..self.at);
        Some(value)
    }

    fn array(&mut self) -> Option<Value> {
        let start = self.open.items.len();
        self.contents(b']', |reader, first| {
            reader.value_from(first).map(|item| reader.open.items.push(item))
        })?;
        Some(self.open.close_list(start))
    }

    fn object(&mut self) -> Option<Value> {
        let start = self.open.members.len();
        self.contents(b'}', |reader, first| {
            let key = if first == b'"' { reader.string()? } else { return None };
            reader.next_token().filter(|colon| *colon == b':')?;
            // Moving a text that was just written stalls the processor, so each is made where it is to stay.
            match reader.next_token()? {
                b'"' => {
                    let string = reader.string()?;
                    reader.open.members.push((text(&key), Value::String(text(&string))));
                }
                first => {
                    let value = reader.value_from(first)?;
                    reader.open.members.push((text(&key), value));
                }
            }
            Some(())
        })?;
        self.open.close_map(start).ok()
    }
}
