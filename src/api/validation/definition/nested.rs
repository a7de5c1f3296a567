//! Visits the schemas within a schema.

use crate::object::Value;

/// Visits a schema and all those in it.
pub(super) fn each_schema(schema: &Value, visit: &mut dyn FnMut(&Value)) {
    if schema.as_map().is_none() {
        return;
    }
    visit(schema);
    for (keyword, value) in schema.members() {
        match keyword.as_str() {
            "properties" | "patternProperties" | "definitions" | "dependencies" => {
                value.members().for_each(|(_, nested)| each_schema(nested, visit));
            }
            "items" | "additionalItems" | "additionalProperties" | "not" | "allOf" | "anyOf" | "oneOf" => {
                std::iter::once(value).chain(value.items()).for_each(|nested| each_schema(nested, visit));
            }
            _ => {}
        }
    }
}

/// The same for all versions of a CRD's `spec`.
pub(super) fn each_schema_of(spec: &Value, visit: &mut dyn FnMut(&Value)) {
    spec["versions"]
        .items()
        .iter()
        .for_each(|version| each_schema(&version["schema"]["openAPIV3Schema"], visit));
}

pub(super) fn any_schema_of(spec: &Value, test: impl Fn(&Value) -> bool) -> bool {
    let mut found = false;
    each_schema_of(spec, &mut |schema| found = found || test(schema));
    found
}
