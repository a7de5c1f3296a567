//! Reads YAML and JSON files as kubectl does, and writes YAML that it reads back the same.

mod encoding;
mod file_error;
mod json;
mod parallel;
mod scalar;
pub(crate) mod scan;
mod write;
mod yaml;

pub(crate) use file_error::FileError;
pub(crate) use write::to_yaml;

use crate::object::{MAX_OBJECT_BYTES, Value};

/// How many times its own length a file may grow by aliases, on top of one object's size.
const ALIAS_GROWTH: usize = 32;

/// An object, and the line of its file on which it starts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Manifest {
    pub(crate) object: Value,
    pub(crate) line: usize,
}

/// Why a file cannot be read. The cause never quotes a value, which could be a Secret's.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub(crate) struct ManifestError {
    pub(crate) line: usize,
    pub(crate) cause: String,
}

impl ManifestError {
    fn new(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }
}

/// A document that is not empty.
struct Document {
    value: Value,
    line: usize,
    /// Where each entry of a top-level `items` starts.
    item_lines: Vec<usize>,
}

/// How much of a file to read.
#[derive(Clone, Copy)]
struct Extent {
    documents: usize,
    alias_bytes: usize,
}

/// Every object in a file, in order, with the items of a List in place of the List.
pub(crate) fn read(bytes: &[u8]) -> Result<Vec<Manifest>, ManifestError> {
    let text = encoding::decode(bytes)?;
    if !may_be_json(&text)
        && let Some(manifests) = parallel::read(&text)
    {
        return Ok(manifests);
    }
    let mut manifests = Vec::new();
    read_each(bytes, |manifest| manifests.push(manifest))?;
    Ok(manifests)
}

/// The same, handed on as they are read, so that a large file is not held as documents all at once.
pub(crate) fn read_each(bytes: &[u8], mut found: impl FnMut(Manifest)) -> Result<(), ManifestError> {
    let alias_bytes = bytes.len().saturating_mul(ALIAS_GROWTH).saturating_add(MAX_OBJECT_BYTES);
    documents(bytes, Extent { documents: usize::MAX, alias_bytes }, |document| flatten(document, &mut found))
}

/// The first document, whatever it holds, or `null` if there is none.
pub(crate) fn read_one(bytes: &[u8]) -> Result<Value, ManifestError> {
    let mut first = Value::Null;
    documents(bytes, Extent { documents: 1, alias_bytes: MAX_OBJECT_BYTES }, |document| {
        first = document.value;
        Ok(())
    })?;
    Ok(first)
}

fn documents(
    bytes: &[u8],
    extent: Extent,
    mut found: impl FnMut(Document) -> Result<(), ManifestError>,
) -> Result<(), ManifestError> {
    let text = encoding::decode(bytes)?;
    if !may_be_json(&text) {
        return yaml::documents(&text, extent).try_for_each(|document| found(document?));
    }
    // YAML may start with a brace too. If neither reading works, the one that got further was meant.
    let all = json::documents(&text, extent).or_else(|as_json| {
        let as_yaml: Result<_, _> = yaml::documents(&text, extent).collect();
        as_yaml.map_err(|as_yaml| if as_yaml.line > as_json.line { as_yaml } else { as_json })
    });
    all?.into_iter().try_for_each(found)
}

fn may_be_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

fn flatten(document: Document, found: &mut impl FnMut(Manifest)) -> Result<(), ManifestError> {
    let Document { value: mut object, line, item_lines } = document;
    if object.as_map().is_none() {
        return Err(ManifestError::new(line, format!("expected an object, found a {}", noun(&object))));
    }
    let kind = object["kind"].to_text();
    // kubectl goes by `items` alone, so it applies the objects inside whatever the kind says.
    let items = match object.member_mut("items") {
        Some(Value::List(items)) => std::mem::take(items),
        Some(Value::Null) if kind.ends_with("List") => return Ok(()),
        Some(other) if kind.ends_with("List") => {
            return Err(ManifestError::new(line, format!("items: expected a list, found a {}", noun(other))));
        }
        None if kind == "List" => return Ok(()),
        _ => {
            found(Manifest { object, line });
            return Ok(());
        }
    };
    let item_kind = kind.strip_suffix("List").unwrap_or(&kind);
    for (index, mut item) in items.into_iter().enumerate() {
        let untyped = item.as_map().is_some() && item["kind"].is_null() && item["apiVersion"].is_null();
        if untyped && !item_kind.is_empty() {
            item["kind"] = item_kind.into();
            item["apiVersion"] = object["apiVersion"].clone();
        }
        let line = item_lines.get(index).copied().unwrap_or(line);
        flatten(Document { value: item, line, item_lines: Vec::new() }, found)?;
    }
    Ok(())
}

fn noun(value: &Value) -> &'static str {
    match value {
        Value::List(_) => "list",
        Value::Map(_) => "map",
        other => other.type_name(),
    }
}

#[cfg(test)]
mod tests;
