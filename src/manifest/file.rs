//! Reads the objects of a file: JSON documents one after the other, or YAML documents.

use rayon::prelude::*;

use super::sections::{self, Dialect};
use super::{Document, FieldLines, Manifest, ManifestError, NOT_TEXT, Section, json, noun, yaml};
use crate::object::{MAX_OBJECT_BYTES, Value};

/// How many times its own length a file may grow by aliases, on top of one object's size.
const ALIAS_GROWTH: usize = 32;
/// So many sections are worth reading side by side.
const SECTIONS_AT_ONCE: usize = 256;

/// Every object that kubectl finds in a file, in order, with the items of a List in place of the List.
pub(crate) fn read(bytes: &[u8]) -> Result<Vec<Manifest>, ManifestError> {
    let mut manifests = Vec::new();
    read_file(bytes, Dialect::Kubectl, &mut |manifest| manifests.push(manifest))?;
    Ok(manifests)
}

/// The objects of a state file, handed on as they are read, so that a large file is not held all at once.
/// No document is passed over, even where kubectl would do so.
pub(crate) fn read_each(bytes: &[u8], mut found: impl FnMut(Manifest)) -> Result<(), ManifestError> {
    read_file(bytes, Dialect::Yaml, &mut found)
}

fn read_file(bytes: &[u8], dialect: Dialect, found: &mut dyn FnMut(Manifest)) -> Result<(), ManifestError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let alias_bytes = bytes.len().saturating_mul(ALIAS_GROWTH).saturating_add(MAX_OBJECT_BYTES);
    let mut file = File { dialect, is_malformed, alias_bytes, found };
    let mut rest = Section { text: &text, line: 1 };
    let mut json_documents = 0;
    loop {
        match json::first(rest, &mut file.alias_bytes) {
            Some(Ok((document, length))) => {
                file.add(document, Section { text: rest.text.get(..length).unwrap_or_default(), ..rest })?;
                rest = rest.after(length);
                json_documents += 1;
            }
            // YAML may start with a brace too, or with one document that is JSON.
            Some(Err(as_json)) if json_documents > 1 => return Err(as_json),
            Some(Err(as_json)) => return file.yaml(rest).map_err(|as_yaml| json::likelier(as_json, as_yaml)),
            None => return file.yaml(rest),
        }
    }
}

struct File<'a> {
    dialect: Dialect,
    /// Whether bytes were replaced in decoding, as kubectl replaces them too.
    is_malformed: bool,
    alias_bytes: usize,
    found: &'a mut dyn FnMut(Manifest),
}

impl File<'_> {
    fn yaml(&mut self, whole: Section) -> Result<(), ManifestError> {
        let dialect = self.dialect;
        let read = |section: Section, alias_bytes: &mut usize| match dialect {
            Dialect::Kubectl => yaml::only(section, alias_bytes).map(Vec::from_iter),
            Dialect::Yaml => yaml::all(section, alias_bytes),
        };
        for batch in sections::split(whole, dialect)?.chunks(SECTIONS_AT_ONCE) {
            let mut read_ahead = Vec::new();
            // `read_each` holds one document at a time, so it does not read ahead.
            if batch.len() == SECTIONS_AT_ONCE && matches!(dialect, Dialect::Kubectl) {
                // Aliases draw on the whole file's allowance, so a section that may have one waits its turn.
                let without_alias = |it: &Section| (!it.text.contains('*')).then(|| read(*it, &mut 0));
                read_ahead = batch.par_iter().map(without_alias).collect();
            }
            let mut read_ahead = read_ahead.into_iter();
            for section in batch {
                let documents = read_ahead.next().flatten();
                for document in documents.unwrap_or_else(|| read(*section, &mut self.alias_bytes))? {
                    self.add(document, *section)?;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, mut document: Document, section: Section) -> Result<(), ManifestError> {
        if self.is_malformed
            && let Some(offset) = section.text.find(char::REPLACEMENT_CHARACTER)
        {
            let cause = format!("{NOT_TEXT}, so a character became U+FFFD");
            document.warnings.push(ManifestError::new(section.line_at(offset), cause));
        }
        document.warnings.sort_by_key(|warning| warning.line);
        self.flatten(document, FieldLines::new(section))
    }

    fn flatten(&mut self, document: Document, fields: FieldLines) -> Result<(), ManifestError> {
        let Document { value: mut object, line, item_lines, warnings } = document;
        if object.as_map().is_none() {
            return Err(ManifestError::new(line, format!("expected an object, found a {}", noun(&object))));
        }
        let kind = object["kind"].to_text();
        // kubectl goes by `items` alone, so it applies the objects inside whatever the kind says.
        let items = match object.member_mut("items") {
            Some(Value::List(items)) => std::mem::take(items),
            Some(Value::Null) if kind.ends_with("List") => return Ok(()),
            Some(other) if kind.ends_with("List") => {
                let cause = format!("items: expected a list, found a {}", noun(other));
                return Err(ManifestError::new(line, cause));
            }
            None if kind == "List" => return Ok(()),
            _ => {
                (self.found)(Manifest { object, line, warnings, fields });
                return Ok(());
            }
        };
        let item_kind = kind.strip_suffix("List").unwrap_or(&kind);
        let mut warnings = warnings.into_iter().peekable();
        for (index, mut item) in items.into_iter().enumerate() {
            let untyped = item.as_map().is_some() && item["kind"].is_null() && item["apiVersion"].is_null();
            if untyped && !item_kind.is_empty() {
                item["kind"] = item_kind.into();
                item["apiVersion"] = object["apiVersion"].clone();
            }
            let next_line = item_lines.get(index + 1).copied().unwrap_or(usize::MAX);
            let item = Document {
                value: item,
                line: item_lines.get(index).copied().unwrap_or(line),
                item_lines: Vec::new(),
                warnings: std::iter::from_fn(|| warnings.next_if(|it| it.line < next_line)).collect(),
            };
            self.flatten(item, fields.of_item(index))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::MAX_DEPTH;

    #[test]
    fn sections_that_are_read_side_by_side_keep_their_order_aliases_and_first_error() {
        let section = |number: usize| match number % 3 {
            0 => format!("---\na: &a {number}\nb: *a\n"),
            _ => format!("---\na: 0\nb: {number}\n"),
        };
        let mut sections: Vec<String> = (0..2 * SECTIONS_AT_ONCE + 1).map(section).collect();
        let manifests = read(sections.concat().as_bytes()).unwrap();
        assert_eq!(manifests.len(), sections.len());
        for (number, manifest) in manifests.iter().enumerate() {
            assert_eq!((manifest.line, &manifest.object["b"]), (3 * number + 2, &Value::Int(number as i64)));
        }

        sections[100] = format!("---\na: {}\n", "[".repeat(MAX_DEPTH + 1));
        sections[200] = "---\n- no object\n".into();
        let error = read(sections.concat().as_bytes()).unwrap_err();
        assert_eq!(error, ManifestError::new(302, format!("nested deeper than {MAX_DEPTH} levels")));
    }
}
