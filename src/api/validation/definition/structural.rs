//! What makes a schema structural: every value has a type, and alternatives only constrain what is declared outside.

use super::nested::each_schema;
use super::topology::must_be;
use crate::api::Behaviour;
use crate::api::validation::Field;
use crate::cel::Pattern;
use crate::object::{Text, Value};

const EMBEDDED: &str = "x-kubernetes-embedded-resource";
const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";

/// What an alternative may not have, and what it must be instead.
const NOT_IN_ALTERNATIVES: [(&str, &str); 13] = [
    ("type", "empty"),
    ("additionalProperties", "undefined"),
    ("default", "undefined"),
    ("title", "empty"),
    ("description", "empty"),
    ("nullable", "false"),
    (PRESERVES, "false"),
    (EMBEDDED, "false"),
    (INT_OR_STRING, "false"),
    ("x-kubernetes-list-map-keys", "empty"),
    ("x-kubernetes-list-type", "undefined"),
    ("x-kubernetes-map-type", "undefined"),
    ("x-kubernetes-validations", "empty"),
];

/// Why a schema cannot even be read as a structural one.
pub(super) fn unsupported(root: &Value) -> Option<String> {
    let keywords =
        ["id", "$schema", "$ref", "patternProperties", "dependencies", "additionalItems", "definitions"];
    let mut cause = None;
    each_schema(root, &mut |schema| {
        let is_there = |keyword: &&str| !schema[*keyword].is_null() && schema[*keyword].as_str() != Some("");
        if let Some(keyword) = keywords.into_iter().find(is_there) {
            cause.get_or_insert(format!("OpenAPIV3Schema '{}' is not supported", keyword.replace("$s", "s")));
        } else if !schema["items"].items().is_empty() {
            cause.get_or_insert("OpenAPIV3Schema 'items' must be a schema, but is an array".into());
        } else if schema[PRESERVES].as_bool() == Some(false) {
            cause.get_or_insert(format!("internal error: '{PRESERVES}' must be true or undefined"));
        }
    });
    cause
}

pub(super) fn validate(root: &Field) {
    node(root, None);
    alternatives_of(root, &mut |alternative| declared_outside(alternative, root));
}

/// `role` says what the node describes, and is none at the root.
fn node(schema: &Field, role: Option<&str>) {
    let json_type = schema.get("type");
    if schema["items"].as_map().is_some() {
        node(&schema.get("items"), Some("array items"));
    } else if json_type.text() == "array" {
        schema.get("items").missing("must be specified");
    }
    schema.get("properties").entries().for_each(|(_, property)| node(&property, Some("object fields")));
    let additional = schema.get("additionalProperties");
    if additional.as_map().is_some() {
        node(&additional, Some("object fields"));
    }
    if role.is_none() {
        additional.forbid("must not be used at the root");
        if !json_type.is_empty() && json_type.text() != "object" {
            json_type.invalid("must be object at the root");
        }
    }
    for name in [PRESERVES, EMBEDDED] {
        if schema[INT_OR_STRING].is_true() && schema[name].is_true() {
            schema.get(name).invalid(format_args!("must be false if {INT_OR_STRING} is true"));
        }
    }
    value_validation(schema, is_int_or_string(schema), true);

    if schema[EMBEDDED].is_true() {
        must_be(&json_type, "object", &format!("if {EMBEDDED} is true"));
        additional.forbid(&format!("must not be used if {EMBEDDED} is set"));
        if !schema[PRESERVES].is_true() {
            schema
                .get("properties")
                .require_that(&format!("must not be empty if {EMBEDDED} is true without {PRESERVES}"));
        }
    } else if !schema[INT_OR_STRING].is_true() && !schema[PRESERVES].is_true() && json_type.is_empty() {
        match role {
            Some(role) => json_type.missing(format_args!("must not be empty for specified {role}")),
            None => json_type.missing("must not be empty at the root"),
        }
    }
    if role.is_none() || schema[EMBEDDED].is_true() {
        resource(&schema.get("properties"), role.is_none());
    }
}

fn resource(properties: &Field, is_root: bool) {
    for (name, wanted) in [("kind", "string"), ("apiVersion", "string"), ("metadata", "object")] {
        let property = properties.key(name);
        if !property.is_null() && property["type"].text() != wanted {
            property.get("type").invalid(format_args!("must be {wanted}"));
        }
    }
    let is_allowed = |(keyword, value): (&Text, &Value)| match keyword.as_str() {
        "type" | "default" => true,
        "properties" => value.members().all(|(name, _)| name == "name" || name == "generateName"),
        other => is_dropped(other, properties),
    };
    if is_root && !properties["metadata"].members().all(is_allowed) {
        properties.key("metadata").forbidden(
            "must not specify anything other than name and generateName, but metadata is implicitly specified",
        );
    }
}

/// Whether Kubernetes leaves the keyword out of the form that it checks.
fn is_dropped(keyword: &str, schema: &Field) -> bool {
    matches!(keyword, "example" | "externalDocs") && !schema.has(Behaviour::StructuralSchemasKeepExamples)
}

/// Whether it has the one `anyOf` that may name types.
fn is_int_or_string(schema: &Field) -> bool {
    let is_only = |part: &Value, name: &str| {
        part["type"].text() == name
            && part.members().all(|(keyword, _)| keyword == "type" || is_dropped(keyword, schema))
    };
    matches!(schema["anyOf"].items(), [first, second] if is_only(first, "integer") && is_only(second, "string"))
}

fn value_validation(schema: &Field, skips_any_of: bool, is_outermost: bool) {
    for name in ["anyOf", "allOf", "oneOf"].into_iter().skip(skips_any_of.into()) {
        for (index, part) in schema.get(name).each().enumerate() {
            alternative(&part, is_outermost && name == "allOf" && index == 0 && is_int_or_string(&part));
        }
    }
    if let Some(not) = schema.given("not") {
        alternative(&not, false);
    }
    if let Some(Err(cause)) = schema["pattern"].as_str().map(Pattern::check) {
        schema.get("pattern").invalid(format_args!("must be a valid regular expression, but isn't: {cause}"));
    }
}

fn alternative(schema: &Field, skips_any_of: bool) {
    value_validation(schema, skips_any_of, false);
    if let Some(items) = schema.given("items") {
        alternative(&items, false);
    }
    let properties = schema.get("properties");
    properties.entries().for_each(|(_, property)| alternative(&property, false));
    for (name, wanted) in NOT_IN_ALTERNATIVES {
        if name == "default" || schema[name].as_bool() != Some(false) {
            schema.get(name).forbid(&format!("must be {wanted} to be structural"));
        }
    }
    properties.key("metadata").forbid("must not be specified in a nested context");
}

fn alternatives_of(schema: &Field, visit: &mut dyn FnMut(&Field)) {
    if let Some(not) = schema.given("not") {
        visit(&not);
    }
    for name in ["allOf", "anyOf", "oneOf"] {
        schema.get(name).each().for_each(|part| visit(&part));
    }
}

/// Kubernetes asks this only of the root's alternatives.
fn declared_outside(alternative: &Field, outside: &Field) {
    if outside.as_map().is_none() {
        return outside.missing(format_args!("because it is defined in {alternative}"));
    }
    alternatives_of(alternative, &mut |inner| declared_outside(inner, outside));
    if let Some(items) = alternative.given("items") {
        declared_outside(&items, &outside.get("items"));
    }
    for (name, property) in alternative.get("properties").entries() {
        declared_outside(&property, &outside.get("properties").key(name));
    }
}
