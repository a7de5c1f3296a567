//! The quick way to read a well-formed document. Parsing is the largest part of a call.
//!
//! It gives no reasons: whatever it does not take goes to serde_json, which also reads escapes and fractions.

use super::Spans;
use super::scan::end_of_plain;
use crate::object::key::key_hash;
use crate::object::{MAX_DEPTH, Map, Text, Value};

/// More digits might not fit in 64 bits.
const MOST_DIGITS: usize = 18;

pub(super) fn read(json: &str, spans: &mut Spans) -> Option<Value> {
    let mut reader =
        Reader { json, built: Vec::with_capacity(20), members: Vec::with_capacity(24), depth: 0, spans };
    let (value, end) = reader.value(0)?;
    if let Part::Plain(string) = value {
        reader.built.push(string.into());
    }
    reader.built.pop().filter(|_| reader.token(end).is_none())
}

/// A key or a value whose container is still open. Moving a `Text` stalls the processor, so a string stays in the
/// source until its place is known.
#[derive(Clone, Copy)]
enum Part<'a> {
    Plain(&'a str),
    /// An index of `Reader::built`.
    Built(usize),
}

#[derive(Clone, Copy)]
struct Member<'a> {
    /// The key's first bytes, which mostly settle the order.
    prefix: u64,
    key: Part<'a>,
    value: Part<'a>,
}

/// Each method takes a position in the text, and gives the position after what it has read.
struct Reader<'a> {
    json: &'a str,
    /// The children of every open container, so that each is allocated once, at its final size.
    built: Vec<Value>,
    members: Vec<Member<'a>>,
    depth: usize,
    spans: &'a mut Spans,
}

/// A copy of a fixed length is a few moves. One of any length is a call, and what it writes is slow to read back.
#[inline(always)]
fn text(string: &str) -> Text {
    macro_rules! by_length {
        ($($length:literal)+) => {
            match string.len() {
                $($length if let Some(string) = string.get(..$length) => Text::new_inline(string),)+
                _ => Text::new(string),
            }
        };
    }
    by_length!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23)
}

#[inline(always)]
fn spelling<'a>(key: Part<'a>, built: &'a [Value]) -> &'a str {
    match key {
        Part::Plain(string) => string,
        Part::Built(index) => built.get(index).map_or("", Value::text),
    }
}

#[inline(always)]
fn prefix(key: &str) -> u64 {
    let short = || key.bytes().rev().fold(0, |prefix, byte| prefix >> 8 | u64::from(byte) << 56);
    key.as_bytes().first_chunk().map_or_else(short, |bytes| u64::from_be_bytes(*bytes))
}

impl<'a> Reader<'a> {
    /// The first byte after any white space.
    #[inline(always)]
    fn token(&self, at: usize) -> Option<(u8, usize)> {
        match *self.json.as_bytes().get(at)? {
            ..=b' ' => self.token_after_space(at),
            byte => Some((byte, at + 1)),
        }
    }

    #[cold]
    fn token_after_space(&self, at: usize) -> Option<(u8, usize)> {
        let mut bytes = self.json.as_bytes().get(at..)?.iter().copied().zip(at + 1..);
        bytes.find(|(byte, _)| !matches!(byte, b' ' | b'\n' | b'\r' | b'\t'))
    }

    #[inline(always)]
    fn value(&mut self, at: usize) -> Option<(Part<'a>, usize)> {
        let built = Part::Built(self.built.len());
        match self.token(at)? {
            (b'"', at) => self.string(at),
            (b'{', at) => Some((built, self.object(at)?)),
            (b'[', at) => Some((built, self.array(at)?)),
            (_, at) => Some((built, self.scalar(at - 1)?)),
        }
    }

    fn scalar(&mut self, start: usize) -> Option<usize> {
        let rest = self.json.as_bytes().get(start..)?;
        let (value, length) = match rest {
            [b't', b'r', b'u', b'e', ..] => (true.into(), 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (false.into(), 5),
            [b'n', b'u', b'l', b'l', ..] => (Value::Null, 4),
            _ => {
                let is_numeric = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-');
                let length = rest.iter().take_while(is_numeric).count();
                (number(rest.get(..length)?)?, length)
            }
        };
        self.built.push(value);
        Some(start + length)
    }

    #[inline(always)]
    fn string(&mut self, start: usize) -> Option<(Part<'a>, usize)> {
        let end = end_of_plain(self.json.as_bytes(), start);
        match self.json.as_bytes().get(end)? {
            b'"' => Some((Part::Plain(self.json.get(start..end)?), end + 1)),
            _ => Some((Part::Built(self.built.len()), self.escaped_string(start - 1)?)),
        }
    }

    #[cold]
    fn escaped_string(&mut self, quote: usize) -> Option<usize> {
        let mut strings = serde_json::Deserializer::from_str(self.json.get(quote..)?).into_iter();
        self.built.push(Value::String(strings.next()?.ok()?));
        Some(quote + strings.byte_offset())
    }

    /// Reads each item or member with `read`, and then the bracket that closes them.
    #[inline(always)]
    fn contents(
        &mut self,
        mut at: usize,
        bracket: u8,
        read: impl Fn(&mut Self, usize) -> Option<usize>,
    ) -> Option<usize> {
        self.depth += 1;
        let (mut byte, mut end) = self.token(at).filter(|_| self.depth <= MAX_DEPTH)?;
        while byte != bracket {
            at = read(self, at)?;
            (byte, end) = self.token(at).filter(|(byte, _)| *byte == b',' || *byte == bracket)?;
            at = end;
        }
        self.depth -= 1;
        Some(end)
    }

    fn array(&mut self, at: usize) -> Option<usize> {
        let first = self.built.len();
        let end = self.contents(at, b']', |reader, at| {
            let (item, end) = reader.value(at)?;
            if let Part::Plain(string) = item {
                reader.built.push(string.into());
            }
            Some(end)
        })?;
        let list = Value::List(self.built.drain(first..).collect());
        self.spans.note(self.built.push_mut(list), at - 1..end);
        Some(end)
    }

    fn object(&mut self, at: usize) -> Option<usize> {
        let (first_built, first_member) = (self.built.len(), self.members.len());
        let end = self.contents(at, b'}', |reader, at| {
            let (b'"', at) = reader.token(at)? else { return None };
            let (key, at) = reader.string(at)?;
            let (b':', at) = reader.token(at)? else { return None };
            let (value, end) = reader.value(at)?;
            reader.members.push(Member { prefix: prefix(spelling(key, &reader.built)), key, value });
            Some(end)
        })?;
        let map = close(self.members.get_mut(first_member..)?, &mut self.built)?;
        self.members.truncate(first_member);
        // What is left of these is null, but for a key that had escapes.
        self.built.truncate(first_built);
        self.spans.note(self.built.push_mut(Value::Map(map)), at - 1..end);
        Some(end)
    }
}

/// None if a key repeats.
#[inline(never)]
fn close(members: &mut [Member], built: &mut [Value]) -> Option<Map> {
    let order = |a: &Member, b: &Member| {
        a.prefix.cmp(&b.prefix).then_with(|| spelling(a.key, built).cmp(spelling(b.key, built)))
    };
    members.sort_unstable_by(order);
    if members.array_windows().any(|[a, b]| order(a, b).is_eq()) {
        return None;
    }
    let mut entries: Vec<_> = members.iter().map(|_| (Text::new_static(""), Value::Null)).collect();
    for ((key, value), member) in entries.iter_mut().zip(&*members) {
        *key = text(spelling(member.key, built));
        match member.value {
            Part::Plain(string) => *value = Value::String(text(string)),
            Part::Built(index) => std::mem::swap(value, built.get_mut(index)?),
        }
    }
    Some(Map::from_hashed(entries, members.iter().map(|member| key_hash(spelling(member.key, built)))))
}

#[inline]
fn number(text: &[u8]) -> Option<Value> {
    match text {
        [b'0'] => Some(Value::Int(0)),
        [b'1'..=b'9', ..] if text.len() <= MOST_DIGITS && text.iter().all(u8::is_ascii_digit) => {
            Some(Value::Int(text.iter().fold(0, |number, digit| 10 * number + i64::from(digit - b'0'))))
        }
        _ => Some(serde_json::Value::Number(serde_json::from_slice(text).ok()?).into()),
    }
}
