//! The fields that a CRD's `scale` subresource reads.

use crate::api::validation::Field;
use crate::cel::format_double;
use crate::object::Value;

pub(super) fn validate_spec(object: &Field) {
    replicas(object, "specReplicasPath");
}

pub(super) fn validate_status(object: &Field) {
    replicas(object, "statusReplicasPath");
    let Some(path) = object.run.api_type.scale_paths()["labelSelectorPath"].as_str() else { return };
    match find(object, path) {
        Ok(Some(found)) if found.as_str().is_none() => {
            object.get(path).invalid_as("", mistyped(path, found, "string"))
        }
        Ok(_) => {}
        Err(cause) => object.get(path).invalid_as("", cause),
    }
}

fn replicas(object: &Field, keyword: &str) {
    let Some(path) = object.run.api_type.scale_paths()[keyword].as_str() else { return };
    let field = object.get(path);
    match find(object, path) {
        Ok(None) => {}
        Ok(Some(&Value::Int(count))) if count < 0 => {
            field.invalid_as(count, "should be a non-negative integer")
        }
        Ok(Some(&Value::Int(count))) if count > i32::MAX.into() => {
            field.invalid_as(count, format_args!("should be less than or equal to {}", i32::MAX));
        }
        Ok(Some(Value::Int(_))) => {}
        Ok(Some(other)) => field.invalid_as(0, mistyped(path, other, "int64")),
        Err(cause) => field.invalid_as(0, cause),
    }
}

/// The error says that the path leads through something that is no object.
fn find<'v>(object: &'v Value, path: &str) -> Result<Option<&'v Value>, String> {
    let mut found = object;
    let mut reached = String::new();
    for name in path.strip_prefix('.').unwrap_or(path).split('.') {
        reached.extend([".", name]);
        match found.member(name) {
            Some(member) => found = member,
            None if found.is_null() || found.as_map().is_some() => return Ok(None),
            None => return Err(mistyped(&reached, found, "map[string]interface{}")),
        }
    }
    Ok(Some(found))
}

fn mistyped(path: &str, found: &Value, wanted: &str) -> String {
    let (shown, go_type) = match found {
        Value::Null => ("<nil>".into(), "<nil>"),
        Value::String(text) => (text.to_string(), "string"),
        Value::Float(number) => (format_double(*number), "float64"),
        Value::Bool(_) => (found.to_json(), "bool"),
        Value::Int(_) | Value::Uint(_) => (found.to_json(), "int64"),
        Value::List(_) => (found.to_json(), "[]interface {}"),
        Value::Map(_) => (found.to_json(), "map[string]interface {}"),
    };
    format!("{path} accessor error: {shown} is of the type {go_type}, expected {wanted}")
}
