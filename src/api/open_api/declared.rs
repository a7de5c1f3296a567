//! The CEL type of a schema, with the sizes that Kubernetes assumes where the schema sets no limit.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::OpenApi;
use crate::api::{Behaviour, Release};
use crate::cel::{DeclType, Form};
use crate::object::{MAX_OBJECT_BYTES, Text, Value};

/// What a request has room for between two quotes or brackets.
const ROOM: u64 = MAX_OBJECT_BYTES as u64 - 2;
const LONGEST_NAME: u64 = 253;

/// The type, and the fewest bytes that a value takes in JSON. The nodes below are already declared.
pub(super) fn declare(node: &OpenApi, is_resource: bool, release: &Release) -> Option<(DeclType, u64)> {
    let characters = limit(node, "maxLength").map(in_bytes);
    let (form, max_size, min_json_bytes) = match (node["type"].text(), node["format"].text()) {
        _ if node.is_int_or_string() => (Form::Dyn, characters.unwrap_or(ROOM), 1),
        ("boolean", _) => (Form::Bool, 0, 4),
        ("integer", _) => (Form::Int, 0, 1),
        ("number", _) => (Form::Double, 0, 1),
        ("string", "byte") => (Form::Bytes, limit(node, "maxLength").unwrap_or(ROOM), 2),
        ("string", "duration") => (Form::Duration, 32, 3),
        ("string", "date") => (Form::Date, 12, 12),
        ("string", "date-time") => (Form::DateTime, 32, 21),
        ("string", _) => {
            let longest = node["enum"].items().iter().map(|allowed| allowed.text().len() as u64).max();
            (Form::String, characters.or(longest).unwrap_or(ROOM), 2)
        }
        ("array", _) => {
            let item = node.items.as_ref()?;
            let most = limit(node, "maxItems").unwrap_or(ROOM / (item.min_json_bytes + 1));
            (Form::List(item.declared.clone()?, node.list_type.clone()), most, 2)
        }
        ("object", _) if let Some(value) = &node.additional => {
            let most = limit(node, "maxProperties").unwrap_or(ROOM / (value.min_json_bytes + 6));
            (Form::Map(value.declared.clone()?), most, 2)
        }
        ("object", _) => (Form::Object(None, fields(node, is_resource, release)), 0, min_object_bytes(node)),
        _ => return None,
    };
    Some((DeclType { form, max_size }, min_json_bytes))
}

fn limit(node: &Value, keyword: &str) -> Option<u64> {
    node[keyword].as_i64().map(|limit| limit.max(0).unsigned_abs())
}

fn in_bytes(characters: u64) -> u64 {
    characters.saturating_mul(4)
}

/// A rule may read a resource's type and name, whatever its schema says.
fn fields(node: &OpenApi, is_resource: bool, release: &Release) -> BTreeMap<Text, Arc<DeclType>> {
    let declared = |(name, property): (&Text, &OpenApi)| Some((name.clone(), property.declared.clone()?));
    let mut fields: BTreeMap<_, _> = node.properties.iter().filter_map(declared).collect();
    let properties = &node["properties"];
    let names = &properties["metadata"]["properties"];
    let implied = [&properties["apiVersion"], &properties["kind"], &names["name"], &names["generateName"]];
    if !is_resource || implied.iter().all(|schema| schema["type"].text() == "string") {
        return fields;
    }
    let string = |max_size| Arc::new(DeclType { form: Form::String, max_size });
    let name = |field: &str, longest: u64| {
        let capped = in_bytes(limit(&names[field], "maxLength").unwrap_or(longest).min(longest));
        (field.into(), string(if release.has(Behaviour::RulesKnowNameLengths) { capped } else { ROOM }))
    };
    let metadata = [name("name", LONGEST_NAME), name("generateName", LONGEST_NAME - 1)];
    fields.insert("apiVersion".into(), string(ROOM));
    fields.insert("kind".into(), string(ROOM));
    fields.insert("metadata".into(), Form::Object(None, metadata.into()).declared());
    fields
}

/// The braces, and each member that must be written: its name, two quotes, a colon and a comma.
fn min_object_bytes(node: &OpenApi) -> u64 {
    let required: foldhash::HashSet<_> = node["required"].items().iter().map(Value::text).collect();
    let written = node.properties.iter().filter(|(name, property)| {
        required.contains(name.as_str()) && property.declared.is_some() && property["default"].is_null()
    });
    2 + written.map(|(name, property)| name.len() as u64 + property.min_json_bytes + 4).sum::<u64>()
}
