//! Reads YAML and JSON files as kubectl does, and writes YAML that it reads back the same.

mod events;
mod file;
mod file_error;
mod json;
mod lines;
mod scalar;
pub(crate) mod scan;
mod sections;
mod write;
mod yaml;

use std::path::Path;

pub(crate) use file::{read, read_each};
pub(crate) use file_error::FileError;
pub(crate) use lines::FieldLines;
pub(crate) use write::to_yaml;

use crate::object::{MAX_OBJECT_BYTES, Value};

/// The `apiVersion` of a suite for `admitd test`.
pub(crate) const TEST_SUITE_VERSION: &str = "admitd/v1";

/// An object of a file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Manifest {
    pub(crate) object: Value,
    /// The line on which it starts.
    pub(crate) line: usize,
    /// What kubectl takes without a word, though it is most likely a slip.
    pub(crate) warnings: Vec<ManifestError>,
    pub(crate) fields: FieldLines,
}

impl Manifest {
    /// Why it is no object of a cluster, if it is a tool's own file, such as lies among manifests.
    pub(crate) fn why_foreign(&self, file: &Path) -> Option<&'static str> {
        let is_named_so = file.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("kustomization"));
        match self.object["apiVersion"].text() {
            TEST_SUITE_VERSION if self.object["kind"].text() == "TestSuite" => {
                Some("a test suite is for `admitd test`")
            }
            // A kustomization may leave its type out.
            version
                if version.starts_with("kustomize.config.k8s.io/") || version.is_empty() && is_named_so =>
            {
                Some("a kustomization is not built; `kubectl kustomize` does that")
            }
            _ => None,
        }
    }
}

/// A fault in a text. The cause never quotes a value, which could be a Secret's.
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

/// A part of a file, and the line on which it starts.
#[derive(Clone, Copy)]
struct Section<'a> {
    text: &'a str,
    line: usize,
}

impl Section<'_> {
    fn line_at(self, offset: usize) -> usize {
        self.line + self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
    }

    fn after(self, offset: usize) -> Self {
        Self { text: self.text.get(offset..).unwrap_or_default(), line: self.line_at(offset) }
    }
}

/// A YAML or JSON document.
struct Document {
    value: Value,
    line: usize,
    /// Where each entry of a top-level `items` starts.
    item_lines: Vec<usize>,
    warnings: Vec<ManifestError>,
}

const NOT_TEXT: &str = "the text is not valid UTF-8, nor UTF-16 with a byte-order mark";

/// The first document of a request's body or a configuration file, or `null` if there is none.
/// What is a warning in a manifest, such as a repeated key, is an error here.
pub(crate) fn read_one(bytes: &[u8]) -> Result<Value, ManifestError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let whole = Section { text: &text, line: 1 };
    if is_malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        return Err(ManifestError::new(whole.line_at(offset), NOT_TEXT));
    }
    let mut alias_bytes = MAX_OBJECT_BYTES;
    let first = match json::first(whole, &mut alias_bytes) {
        Some(Ok((document, _))) => Some(document),
        Some(Err(as_json)) => {
            yaml::first(whole, &mut alias_bytes).map_err(|as_yaml| json::likelier(as_json, as_yaml))?
        }
        None => yaml::first(whole, &mut alias_bytes)?,
    };
    let Some(Document { value, warnings, .. }) = first else { return Ok(Value::Null) };
    warnings.into_iter().next().map_or(Ok(value), Err)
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
