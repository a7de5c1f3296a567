//! The keywords of each node of a schema: those that Kubernetes does not take, and its own extensions.

use super::nested::any_schema_of;
use super::rules::{self, EnclosingSchemas, RuleChecker};
use super::topology;
use crate::api::open_api::OpenApi;
use crate::api::validation::Field;
use crate::object::Value;

/// Which of the checks that came after the first CRDs apply.
#[derive(Clone, Copy)]
pub(super) struct Checks([Option<fn(&Field)>; 3]);

impl Checks {
    /// Those that the old definition passes.
    pub(super) fn passed_by(spec: &Field, old: &Value) -> Self {
        let checks: [fn(&Field); 3] = [type_name, topology::atomic_set_items, topology::present_keys];
        Self(
            checks.map(|check| {
                (!any_schema_of(old, |schema| !spec.would_pass(schema, check))).then_some(check)
            }),
        )
    }
}

pub(super) fn validate(root: &Field, schema: &OpenApi, checks: Checks, rules: Option<&mut RuleChecker>) {
    let place = SchemaPosition {
        is_root: true,
        in_metadata: false,
        no_defaults: None,
        surroundings: Some(EnclosingSchemas::ROOT),
    };
    Walk { checks, rules }.node(root, Some(schema), place);
}

/// What the nodes above mean for a node.
#[derive(Clone, Copy)]
struct SchemaPosition<'p> {
    is_root: bool,
    in_metadata: bool,
    /// Where it is that defaults are not allowed.
    no_defaults: Option<&'p str>,
    /// None within an alternative, where no rule runs.
    surroundings: Option<EnclosingSchemas<'p>>,
}

struct Walk<'w> {
    checks: Checks,
    rules: Option<&'w mut RuleChecker>,
}

impl Walk<'_> {
    /// Returns whether the keywords here and below are right, whatever their rules' expressions are.
    fn node(&mut self, field: &Field, schema: Option<&OpenApi>, place: SchemaPosition) -> bool {
        if field.as_map().is_none() {
            return true;
        }
        let errors = field.run.error_count();
        self.checks.0.into_iter().flatten().for_each(|check| check(field));
        unsupported(field, place);
        topology::validate(field);
        rules::validate_entries(field, schema);
        let is_right = (field.run.error_count() == errors) & self.children(field, schema, place);
        if let (true, Some(rules), Some(schema), Some(surroundings)) =
            (is_right, &mut self.rules, schema, place.surroundings)
        {
            rules.compile(field, schema, surroundings);
        }
        is_right
    }

    fn children(&mut self, field: &Field, schema: Option<&OpenApi>, place: SchemaPosition) -> bool {
        let surroundings = place.surroundings.zip(schema).map(|(it, schema)| it.within(schema));
        let below = SchemaPosition { is_root: false, surroundings, ..place };

        let in_metadata =
            place.in_metadata.then_some("inside additionalProperties applying to object metadata");
        let of_entries = SchemaPosition { no_defaults: in_metadata.or(place.no_defaults), ..below };
        let mut are_right = self.node(
            &field.get("additionalProperties"),
            schema.and_then(|it| it.additional.as_deref()),
            of_entries,
        );

        let is_resource = place.is_root || field["x-kubernetes-embedded-resource"].is_true();
        for (name, property) in field.get("properties").entries() {
            let top_level;
            let mut place_below = below;
            if !matches!(field["x-kubernetes-map-type"].as_str(), None | Some("atomic" | "granular")) {
                place_below.surroundings = surroundings.map(|it| it.uncorrelated(field));
            }
            if is_resource && matches!(name, "apiVersion" | "kind" | "metadata") {
                place_below.in_metadata = true;
                if place.is_root {
                    top_level = format!("in top-level {name}");
                    place_below.no_defaults = Some(&top_level);
                }
            }
            are_right &= self.node(&property, schema.and_then(|it| it.properties.get(name)), place_below);
        }

        let is_keyed = field["x-kubernetes-list-type"].text() == "map";
        let of_items = SchemaPosition {
            surroundings: surroundings.map(|it| if is_keyed { it } else { it.uncorrelated(field) }),
            ..below
        };
        are_right &= self.node(&field.get("items"), schema.and_then(|it| it.items.as_deref()), of_items);

        let apart = SchemaPosition { surroundings: None, ..below };
        are_right &= self.node(&field.get("not"), None, apart);
        for keyword in ["items", "allOf", "oneOf", "anyOf"] {
            field.get(keyword).each().for_each(|nested| are_right &= self.node(&nested, None, apart));
        }
        for keyword in ["definitions", "dependencies"] {
            field.get(keyword).entries().for_each(|(_, nested)| are_right &= self.node(&nested, None, apart));
        }
        are_right
    }
}

fn type_name(schema: &Field) {
    schema.get("type").one_of(&["array", "boolean", "integer", "number", "object", "string"]);
}

fn unsupported(schema: &Field, place: SchemaPosition) {
    for keyword in ["id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref"] {
        if let Some(field) = schema.given(keyword) {
            field.forbidden(format_args!("{keyword} is not supported"));
        }
    }
    if let Some(reason) = place.no_defaults {
        schema.get("default").forbid(&format!("must not be set {reason}"));
    }
    let is_closed = !schema["additionalProperties"].is_null() && !schema["additionalProperties"].is_true();
    let refusals = [
        (
            "type",
            schema["type"].text() == "null",
            "type cannot be set to null, use nullable as an alternative",
        ),
        ("items", !schema["items"].items().is_empty(), "items must be a schema object and not an array"),
        (
            "x-kubernetes-embedded-resource",
            place.in_metadata && schema["x-kubernetes-embedded-resource"].is_true(),
            "must not be used inside of resource meta",
        ),
        (
            "uniqueItems",
            schema["uniqueItems"].is_true(),
            "uniqueItems cannot be set to true since the runtime complexity becomes quadratic",
        ),
        (
            "additionalProperties",
            is_closed && !schema["properties"].is_null(),
            "additionalProperties and properties are mutual exclusive",
        ),
    ];
    for (keyword, _, detail) in refusals.into_iter().filter(|(_, applies, _)| *applies) {
        schema.get(keyword).forbidden(detail);
    }
    let preserves = schema.get("x-kubernetes-preserve-unknown-fields");
    if preserves.as_bool() == Some(false) {
        preserves.invalid("must be true or undefined");
    }
}
