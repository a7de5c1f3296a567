//! Plugins read objects by field name, and a misspelt name reads as null. So every name must be in a schema table.

use std::collections::BTreeSet;

use regex::Regex;

/// Names that are no field of an API object: keys of configuration files and replies, and words in messages.
const NOT_FIELDS: [&str; 15] = [
    "allowTTL",
    "camelCase",
    "clusterDefaultNodeSelector",
    "cpu",
    "denyTTL",
    "imagePullSecret",
    "kubeConfigFile",
    "patch",
    "podNodeSelectorPluginConfig",
    "response",
    "retryBackoff",
    "runtimeClass",
    "runtimeClasses",
    "staticManifestsDir",
    "warnings",
];

/// Words that index a value, and any literal in lowerCamelCase, which may do so through a variable.
fn names_in(code: &str) -> BTreeSet<String> {
    let name = Regex::new(r#"(?:[\w\])]\[|member(?:_mut)?\()"(\w+)"|"([a-z]+[A-Z]\w*)""#).unwrap();
    name.captures_iter(code).map(|found| found.get(1).or(found.get(2)).unwrap().as_str().to_owned()).collect()
}

#[test]
fn every_field_that_a_plugin_names_is_in_a_schema() {
    let tables = crate::files("api/release/tables", "txt");
    let schemas = tables.iter().filter(|(path, _)| path.ends_with("schema.txt"));
    let field_lines = schemas.flat_map(|(_, text)| text.lines()).filter(|line| line.starts_with(' '));
    let fields: BTreeSet<_> = field_lines.filter_map(|line| line.split_whitespace().next()).collect();

    let code: String = crate::code("plugins").into_iter().map(|(_, text)| text).collect();
    let mut others = names_in(&code);
    others.retain(|name| !fields.contains(name.as_str()));
    assert_eq!(Vec::from_iter(others), NOT_FIELDS);
}

#[test]
fn every_way_to_name_a_field_is_seen() {
    let code = r#"pod["a"]["b"].member("c"); for list in ["initContainers", "not a name"] {}"#;
    assert_eq!(Vec::from_iter(names_in(code)), ["a", "b", "c", "initContainers"]);
}
