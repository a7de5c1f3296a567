//! A default must be a value that its own schema accepts.

use crate::api::open_api::OpenApi;
use crate::api::validation::Field;
use crate::api::validation::custom::{embedded, rules, values};
use crate::object::Value;

fn is_resource_field(name: &str) -> bool {
    matches!(name, "apiVersion" | "kind" | "metadata")
}

pub(super) fn validate(root: &Field, schema: &OpenApi, must_be_pruned: bool) {
    node(root, schema, true, must_be_pruned);
}

/// Kubernetes does not look under `additionalProperties`, nor prune within metadata.
fn node(field: &Field, schema: &OpenApi, is_root: bool, must_be_pruned: bool) {
    if let Some(default) = field.given("default") {
        if must_be_pruned && has_unknown_fields(&default, schema, is_root, false) {
            default.invalid("must not have unknown fields");
        }
        value(&default, schema);
    }
    if let Some(items) = &schema.items {
        node(&field.get("items"), items, false, must_be_pruned);
    }
    for (name, property) in &schema.properties {
        let is_metadata = (is_root || schema.is_embedded()) && is_resource_field(name);
        node(&field.get("properties").key(name), property, false, must_be_pruned && !is_metadata);
    }
}

/// Rules see it both as unchanged and as new.
fn value(default: &Field, schema: &OpenApi) {
    let stages: [&dyn Fn(); 4] = [
        &|| embedded::validate(default, schema),
        &|| values::validate_default(default, schema),
        &|| rules::validate(default, default, schema, None),
        &|| rules::validate(default, &Value::Null, schema, None),
    ];
    let errors = default.run.error_count();
    for stage in stages {
        if default.run.error_count() == errors {
            stage();
        }
    }
}

pub(super) fn any_unpruned(schema: &OpenApi) -> bool {
    has_unknown_fields(&schema["default"], schema, false, false)
        || schema.properties.iter().any(|(name, property)| name != "metadata" && any_unpruned(property))
        || schema.items.as_deref().is_some_and(any_unpruned)
}

/// A list that is `preserving` passes that on to its items.
fn has_unknown_fields(value: &Value, schema: &OpenApi, is_root: bool, preserving: bool) -> bool {
    let preserving = preserving || schema["x-kubernetes-preserve-unknown-fields"].is_true();
    let is_unknown = |name: &str, member: &Value| match schema.member(name) {
        _ if (is_root || schema.is_embedded()) && is_resource_field(name) => false,
        Some(member_schema) => has_unknown_fields(member, member_schema, false, false),
        None if !schema["additionalProperties"].is_null() => member.members().count() > 0,
        None => !preserving,
    };
    let item_has_any =
        |item| schema.items.as_ref().is_some_and(|items| has_unknown_fields(item, items, false, preserving));
    value.members().any(|(name, member)| is_unknown(name, member)) || value.items().iter().any(item_has_any)
}
