//! Reads and writes documents. Every reader refuses duplicate keys and nesting past the limit.

mod read;
pub(super) mod scan;
mod source;
mod write;

use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use self::source::Source;
use self::source::Spans;
use super::{MAX_DEPTH, Map, Text, Value};

/// Why some text is not a usable JSON document, with line and column.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct JsonError(serde_json::Error);

impl Value {
    /// Reads one JSON document.
    pub fn parse(json: &str) -> Result<Self, JsonError> {
        read::read(json, &mut Spans::default()).map_or_else(|| Self::parse_with_serde(json), Ok)
    }

    fn parse_with_serde(json: &str) -> Result<Self, JsonError> {
        let mut reader = serde_json::Deserializer::from_str(json);
        reader.disable_recursion_limit();
        let value = Self::deserialize(&mut reader).map_err(JsonError)?;
        reader.end().map_err(JsonError)?;
        Ok(value)
    }

    /// Compact JSON text, with keys in order.
    pub fn to_json(&self) -> String {
        Source::default().write(self)
    }

    /// Reads the document into a struct; the error names the field. For configuration, not for each request.
    pub(crate) fn decode<T: DeserializeOwned>(&self) -> Result<T, String> {
        let tree = serde_json::to_value(self).map_err(|error| error.to_string())?;
        serde_path_to_error::deserialize(tree).map_err(|error| error.to_string())
    }
}

/// Reads a document through serde, which words the errors.
struct Builder {
    depth: usize,
}

impl Builder {
    fn descend<E: de::Error>(&mut self) -> Result<(), E> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(E::custom(format_args!("nested deeper than {MAX_DEPTH} levels")));
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        Builder { depth: 0 }.deserialize(reader)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Builder {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        self.descend()?;
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(&mut *self)? {
            items.push(item);
        }
        self.depth -= 1;
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        self.descend()?;
        let mut members = Vec::new();
        while let Some(key) = source.next_key::<Text>()? {
            members.push((key, source.next_value_seed(&mut *self)?));
        }
        self.depth -= 1;
        without_repeats(members).map_err(|key| de::Error::custom(format_args!("duplicate key {key:?}")))
    }
}

/// The error is a key that repeats.
fn without_repeats(mut members: Vec<(Text, Value)>) -> Result<Value, Text> {
    members.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    if let Some([(key, _), _]) = members.array_windows().find(|[a, b]| a.0 == b.0) {
        return Err(key.clone());
    }
    members.shrink_to_fit();
    Ok(Map::from_sorted(members).into())
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => writer.serialize_unit(),
            Self::Bool(value) => writer.serialize_bool(*value),
            Self::Int(value) => writer.serialize_i64(*value),
            Self::Uint(value) => writer.serialize_u64(*value),
            Self::Float(value) => writer.serialize_f64(*value),
            Self::String(value) => writer.serialize_str(value),
            Self::List(items) => writer.collect_seq(items),
            Self::Map(map) => writer.collect_map(map.iter()),
        }
    }
}

impl From<serde_json::Value> for Value {
    fn from(value: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match value {
            Json::Null => Self::Null,
            Json::Bool(value) => value.into(),
            Json::Number(number) => (number.as_i64().map(Self::Int))
                .or(number.as_u64().map(Self::Uint))
                .or(number.as_f64().map(Self::Float))
                .unwrap_or_default(),
            Json::String(text) => text.into(),
            Json::Array(items) => items.into_iter().collect(),
            Json::Object(members) => Self::Map(members.into_iter().collect()),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.to_json())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Pieces of documents, right and wrong. Many mixtures of them are well formed.
    const PIECES: &str = r#"{ } [ ] , : "a": "b":1 "é" "\n\"" "\ud83d\ude00" "\ud83d" "\x" " "longer-than-a-word\\" 0 -0 01 -7 \
        1.5 1e2 1. + 9223372036854775807 18446744073709551615 1e999 true nul null [] {} {"a":[1,2],"b":{}}"#;

    proptest! {
        #![proptest_config(crate::object::seeded(20_000))]
        #[test]
        fn the_quick_reader_and_writer_agree_with_serde(
            pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(PIECES.split(' ').chain([" ", "\t", "\u{1}"]))), 0..5),
            around in prop::sample::select(&[("", ""), ("[", "]"), ("{", "}"), ("{\"a\":", "}"), ("\"", "\"")]),
        ) {
            let json = [around.0, &pieces.concat(), around.1].concat();
            let value = Value::parse_with_serde(&json).ok();
            prop_assert_eq!(&read::read(&json, &mut Spans::default()), &value);
            prop_assert_eq!(value.as_ref().map(Value::to_json), value.map(|value| serde_json::to_string(&value).unwrap()));
        }
    }

    fn error(json: &str) -> String {
        Value::parse(json).unwrap_err().to_string()
    }

    #[test]
    fn keeps_64_bit_integers_exact() {
        let json = "[-9223372036854775808,9007199254740993,18446744073709551615,0.1]";
        assert_eq!(Value::parse(json).unwrap().to_json(), json);
    }

    #[test]
    fn refuses_duplicate_keys_however_they_are_spelled() {
        assert_eq!(error(r#"{"a":{"x":1,"y":2,"\u0078":3}}"#), r#"duplicate key "x" at line 1 column 29"#);
    }

    #[test]
    fn refuses_nesting_past_the_limit() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert_eq!(Value::parse(&nested(MAX_DEPTH)).unwrap().to_json(), nested(MAX_DEPTH));
        assert!(error(&nested(MAX_DEPTH + 1)).starts_with("nested deeper than 256 levels"));
    }

    #[test]
    fn refuses_cut_off_and_trailing_text() {
        assert!(error(r#"{"a":"#).starts_with("EOF while parsing"));
        assert!(error("{} {}").starts_with("trailing characters"));
    }
}
