//! Objects within an object, which `x-kubernetes-embedded-resource` marks.

use crate::api::open_api::OpenApi;
use crate::api::validation::{Field, metadata};
use crate::object::{Value, syntax};

/// Visits each item and member that has a schema, unless it is a scalar.
pub(super) fn each_part(field: &Field, schema: &OpenApi, visit: &mut dyn FnMut(&Field, &OpenApi)) {
    let is_nested = |value: &Value| matches!(value, Value::List(_) | Value::Map(_));
    if let Some(item_schema) = &schema.items {
        field.each().filter(|item| is_nested(item)).for_each(|item| visit(&item, item_schema));
    }
    for (name, _) in field.members().filter(|(_, value)| is_nested(value)) {
        match (schema.properties.get(name), &schema.additional) {
            (Some(property), _) => visit(&field.get(name), property),
            (None, Some(entry)) => visit(&field.key(name), entry),
            (None, None) => {}
        }
    }
}

pub(super) fn validate_below(field: &Field, schema: &OpenApi) {
    each_part(field, schema, &mut validate);
}

pub(in crate::api::validation) fn validate(field: &Field, schema: &OpenApi) {
    if schema.is_embedded() && field.as_map().is_some() {
        resource(field);
    }
    validate_below(field, schema);
}

/// The name of a kind is a DNS label, but for its capitals.
pub(in crate::api::validation) fn kind_name(kind: &str) -> Vec<String> {
    let complaints = syntax::dns1035_label(&kind.to_lowercase());
    if complaints.is_empty() {
        return complaints;
    }
    vec![format!("may have mixed case, but should otherwise match: {}", complaints.join(","))]
}

pub(in crate::api::validation) fn group_version(text: &str) -> Vec<String> {
    if text.matches('/').count() > 1 {
        vec![format!("unexpected GroupVersion string: {text}")]
    } else {
        Vec::new()
    }
}

fn resource(object: &Field) {
    for (name, check) in [("apiVersion", group_version as syntax::Check), ("kind", kind_name)] {
        let field = object.get(name);
        match object.member(name).map(Value::as_str) {
            None => field.missing(""),
            Some(None) => field.invalid_as(field.value.clone(), "must be a string"),
            Some(Some("")) => field.invalid("must not be empty"),
            Some(Some(text)) => field.check_text(text, check),
        }
    }
    let Some(meta) = object.given("metadata") else { return };
    meta.get("generateName")
        .check(|prefix| if matches!(prefix, "." | "..") { Vec::new() } else { syntax::path_segment(prefix) });
    meta.get("name").check(syntax::path_segment);
    meta.get("namespace").unless_empty().check(syntax::dns1123_label);
    metadata::common(&meta);
    for entry in meta.get("managedFields").each() {
        if !matches!(entry["operation"].text(), "Apply" | "Update") {
            entry.get("operation").invalid("must be `Apply` or `Update`");
        }
        if !matches!(entry["fieldsType"].text(), "" | "FieldsV1") {
            entry.get("fieldsType").invalid("must be `FieldsV1`");
        }
    }
}
