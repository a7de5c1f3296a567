//! Reads the tolerations in a namespace's annotation as Go's `encoding/json` does, since its leniency decides
//! which annotations work and its errors reach the Pod's author.

use std::{fmt, iter};

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use super::configuration::Toleration;
use crate::object::Value;

pub(super) fn parse(text: &str) -> Result<Vec<Value>, String> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let json: Json = serde_json::from_str(text).map_err(|error| syntax_error(text, &error))?;
    if !json.is_array() && !json.is_null() {
        return Err(mismatch(type_name(&json), "value", "[]v1.Toleration"));
    }
    let items: Option<Vec<Item>> = serde_json::from_str(text).map_err(|error| error.to_string())?;
    items.into_iter().flatten().map(|item| Ok(toleration(item)?.to_value())).collect()
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Item {
    Object(#[serde(deserialize_with = "in_written_order")] Vec<(String, Json)>),
    Other(Json),
}

/// The last of a repeated field counts, and the first fault.
fn in_written_order<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<(String, Json)>, D::Error> {
    struct Members;

    impl<'de> Visitor<'de> for Members {
        type Value = Vec<(String, Json)>;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
            iter::from_fn(|| members.next_entry().transpose()).collect()
        }
    }
    source.deserialize_map(Members)
}

/// Field names match in any case, and unknown fields and nulls are passed over.
fn toleration(item: Item) -> Result<Toleration, String> {
    let mut toleration = Toleration::default();
    let fields = match item {
        Item::Object(fields) => fields,
        Item::Other(Json::Null) => return Ok(toleration),
        Item::Other(other) => return Err(mismatch(type_name(&other), "value", "v1.Toleration")),
    };
    for (name, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
        let name = name.to_lowercase();
        let (field, go_type) = match name.as_str() {
            "key" => (&mut toleration.key, "string"),
            "operator" => (&mut toleration.operator, "v1.TolerationOperator"),
            "value" => (&mut toleration.value, "string"),
            "effect" => (&mut toleration.effect, "v1.TaintEffect"),
            "tolerationseconds" => {
                toleration.toleration_seconds = Some(seconds(&value)?);
                continue;
            }
            _ => continue,
        };
        let wrong = || mismatch(type_name(&value), &format!("struct field Toleration.{name}"), go_type);
        *field = Some(value.as_str().ok_or_else(wrong)?.into());
    }
    Ok(toleration)
}

fn seconds(value: &Json) -> Result<i64, String> {
    value.as_i64().ok_or_else(|| {
        let found = if value.is_number() { format!("number {value}") } else { type_name(value).into() };
        mismatch(&found, "struct field Toleration.tolerationSeconds", "int64")
    })
}

fn type_name(value: &Json) -> &'static str {
    if value.is_boolean() { "bool" } else { Value::from(value.clone()).type_name() }
}

fn mismatch(found: &str, place: &str, go_type: &str) -> String {
    format!("json: cannot unmarshal {found} into Go {place} of type {go_type}")
}

/// Go's words for a mistake in the JSON's structure. One within a string keeps serde's.
fn syntax_error(text: &str, error: &serde_json::Error) -> String {
    if error.is_eof() {
        return "unexpected end of JSON input".into();
    }
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let found = line.as_bytes().get(error.column().saturating_sub(1)).map_or('\n', |byte| char::from(*byte));
    let own_words = error.to_string();
    let place = match (own_words.split(" at line ").next().unwrap_or_default(), found) {
        ("key must be a string", _) | ("trailing comma", '}') => "looking for beginning of object key string",
        ("expected value" | "trailing comma", _) => "looking for beginning of value",
        ("expected `:`", _) => "after object key",
        ("expected `,` or `}`", _) => "after object key:value pair",
        ("expected `,` or `]`", _) => "after array element",
        ("invalid number", _) => "in numeric literal",
        ("trailing characters", _) => "after top-level value",
        ("expected ident", _) => return bad_literal(line, error.column()).unwrap_or(own_words),
        _ => return own_words,
    };
    format!("invalid character {found:?} {place}")
}

/// For a word that starts like `true`, `false` or `null` and departs from it at this column.
fn bad_literal(line: &str, column: usize) -> Option<String> {
    let (read, rest) = line.split_at_checked(column.checked_sub(1)?)?;
    let start = read.rsplit(|letter: char| !letter.is_ascii_lowercase()).next()?;
    let literal = ["true", "false", "null"].into_iter().find(|literal| literal.starts_with(start))?;
    let (found, expected) = (rest.chars().next()?, literal.chars().nth(start.len())?);
    Some(format!("invalid character {found:?} in literal {literal} (expecting {expected:?})"))
}
