//! `-o sarif`: SARIF 2.1.0, which code scanning tools import.

use std::collections::BTreeSet;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::annotations::{self, Annotation, Level};
use crate::check::summary::Run;
use crate::object::visible_json;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(super) fn write(out: &mut impl Write, run: &Run) -> io::Result<()> {
    let annotations = annotations::of(run)?;
    let rules = BTreeSet::from_iter(annotations.iter().map(|annotation| &annotation.rule));
    let rules = rules.into_iter().map(|rule| json!({"id": rule, "shortDescription": {"text": rule}}));
    let driver =
        json!({"name": "admitd", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules)});
    let document = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "results": Vec::from_iter(annotations.iter().map(|annotation| result(annotation, run))),
            "properties": {"summary": run.summary},
        }],
    });
    writeln!(out, "{}", visible_json(serde_json::to_string_pretty(&document)?))
}

fn result(Annotation { level, rule, message, place }: &Annotation, run: &Run) -> Value {
    let level = match level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "note",
    };
    // GitHub refuses a whole file in which one result has no place.
    let first_file = run.findings.iter().find_map(|finding| finding.source.file.as_deref());
    let (file, line) = place.unwrap_or((first_file.unwrap_or("cluster").trim_start_matches("./"), 1));
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(file, ESCAPED_IN_PATHS));
    json!({
        "ruleId": rule,
        "level": level,
        "message": {"text": message},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}],
    })
}
