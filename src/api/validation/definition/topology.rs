//! The extensions that say how lists and maps merge.

use foldhash::HashSet;

use crate::api::validation::Field;
use crate::object::Value;

const LIST_TYPE: &str = "x-kubernetes-list-type";
const MAP_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";

/// Reports a keyword that is absent or has another value.
pub(super) fn must_be(keyword: &Field, wanted: &str, condition: &str) {
    if keyword.is_null() {
        keyword.missing(format_args!("must be {wanted} {condition}"));
    } else if keyword.text() != wanted {
        keyword.invalid(format_args!("must be {wanted} {condition}"));
    }
}

pub(super) fn validate(schema: &Field) {
    if let Some(map_type) = schema.given(MAP_TYPE) {
        must_be(&schema.get("type"), "object", &format!("if {MAP_TYPE} is specified"));
        map_type.one_of(&["atomic", "granular"]);
    }
    if let Some(list_type) = schema.given(LIST_TYPE) {
        must_be(&schema.get("type"), "array", &format!("if {LIST_TYPE} is specified"));
        list_type.one_of(&["atomic", "set", "map"]);
    }
    if !schema.get(MAP_KEYS).is_empty() {
        must_be(&schema.get(LIST_TYPE), "map", &format!("if {MAP_KEYS} is non-empty"));
    }
    if schema[LIST_TYPE].text() == "map" {
        keyed_list(schema);
    }
}

fn keyed_list(schema: &Field) {
    let keys = schema.get(MAP_KEYS).require_that(&format!("must not be empty if {LIST_TYPE} is map"));
    let items = schema.get("items");
    if items.is_null() {
        return items.missing(format_args!("must have a schema if {LIST_TYPE} is map"));
    }
    if items.as_map().is_none() {
        return items.invalid(format_args!("must only have a single schema if {LIST_TYPE} is map"));
    }
    if items["type"].text() != "object" {
        return items
            .get("type")
            .invalid(format_args!("must be object if parent array's {LIST_TYPE} is map"));
    }
    let properties = items.get("properties");
    let mut seen = HashSet::default();
    for name in keys.items().iter().map(Value::text) {
        let property = properties.key(name);
        if property.is_null() {
            keys.invalid("entries must all be names of item properties");
        } else if matches!(property["type"].text(), "array" | "object") {
            property.get("type").invalid_as(
                "object",
                format_args!("must be a scalar type if parent array's {LIST_TYPE} is map"),
            );
        }
        if !seen.insert(name) {
            keys.invalid("must not contain duplicate entries");
        }
    }
}

pub(super) fn atomic_set_items(schema: &Field) {
    let items = schema.get("items");
    let keyword = match items["type"].text() {
        _ if schema[LIST_TYPE].text() != "set" || schema["type"].text() != "array" => return,
        "array" if !items[LIST_TYPE].is_null() => LIST_TYPE,
        "object" => MAP_TYPE,
        _ => return,
    };
    if items[keyword].text() != "atomic" {
        items.get(keyword).invalid_as(
            items[LIST_TYPE].clone(),
            format_args!("must be atomic as item of a list with {LIST_TYPE}=set"),
        );
    }
}

/// Whatever identifies an item is always there.
pub(super) fn present_keys(schema: &Field) {
    let list_type = schema[LIST_TYPE].text();
    let items = schema.get("items");
    if matches!(list_type, "set" | "map") && items["nullable"].is_true() {
        items.get("nullable").forbidden(format_args!("cannot be nullable when {LIST_TYPE} is {list_type}"));
    }
    if list_type != "map" {
        return;
    }
    let required: HashSet<_> = items["required"].items().iter().map(Value::text).collect();
    let properties = items.get("properties");
    for name in schema[MAP_KEYS].items().iter().map(Value::text).filter(|name| !properties[*name].is_null()) {
        let property = properties.key(name);
        if !required.contains(name) && property["default"].is_null() {
            property.get("default").missing(format_args!(
                "this property is in {MAP_KEYS}, so it must have a default or be a required property"
            ));
        }
        if property["nullable"].is_true() {
            property
                .get("nullable")
                .forbidden(format_args!("this property is in {MAP_KEYS}, so it cannot be nullable"));
        }
    }
}
