//! Custom resources, by the schema of their CRD.

mod alternatives;
mod correlation;
pub(super) mod embedded;
mod lists;
mod numbers;
pub(super) mod rules;
mod scale;
pub(super) mod values;
mod walk;

use std::collections::BTreeSet;

use self::correlation::Correlation;
use super::{ErrorType, Field, Rules};
use crate::api::open_api::OpenApi;
use crate::object::{Value, quote};

pub(super) const RULES: Rules =
    Rules { validate, validate_subresource: validate_status, warn, ..Rules::METADATA };

fn validate(object: &Field, old: &Value) {
    let schema = object.run.api_type.open_api();
    let correlation = schema.and_then(|schema| Correlation::root(object.value, old, schema));
    if let Some(schema) = schema {
        values::validate(object, schema, correlation.as_ref());
    }
    scale::validate_spec(object);
    scale::validate_status(object);
    if let Some(schema) = schema {
        embedded::validate_below(object, schema);
        validate_lists_and_rules(object, old, schema, correlation.as_ref());
    }
}

fn validate_status(object: &Field, old: &Value) {
    let schema = object.run.api_type.open_api();
    let correlation = schema.and_then(|schema| Correlation::root(object.value, old, schema));
    if let Some(status) = schema.and_then(|schema| schema.properties.get("status"))
        && object.member("status").is_some()
    {
        values::validate(
            &object.get("status"),
            status,
            correlation.as_ref().and_then(|it| it.member("status")).as_ref(),
        );
    }
    scale::validate_status(object);
    if let Some(schema) = schema {
        validate_lists_and_rules(object, old, schema, correlation.as_ref());
    }
}

fn validate_lists_and_rules(
    object: &Field,
    old: &Value,
    schema: &OpenApi,
    correlation: Option<&Correlation>,
) {
    // An object that was stored with repeated items may keep them, and get more.
    if old.is_null() || object.would_pass(old, |old| lists::validate(old, schema)) {
        lists::validate(object, schema);
    }
    if !schema.has_rules {
        return;
    }
    // Rules rely on types and sizes, so they do not run on an object that breaks those.
    use ErrorType::{NotSupported, Required, TooLong, TooMany, TypeInvalid};
    if object.run.has_error_of(&[NotSupported, Required, TooLong, TooMany, TypeInvalid]) {
        let detail = "some validation rules were not checked because the object was invalid; correct the existing \
                      errors to complete validation";
        object.invalid_as(Value::Null, detail);
    } else {
        rules::validate(object, old, schema, correlation);
    }
}

fn warn(object: &Field, old: &Value) {
    let api_type = object.run.api_type;
    if let Some(warning) = api_type.definition().and_then(|definition| definition.deprecation.as_ref()) {
        object.warn_in_full(warning);
    }
    if api_type.definition().is_some_and(|definition| definition.lost_its_rules)
        && !api_type.open_api().is_some_and(|schema| schema.has_rules)
    {
        object.warn_in_full(&format_args!(
            "any x-kubernetes-validations of {} are not checked, since the snapshot of its CRD was written without \
             them: run `admitd snapshot` again",
            api_type.kind.kind
        ));
    }
    let names = |object: &Value| {
        object["metadata"]["finalizers"].items().iter().map(Value::to_text).collect::<BTreeSet<_>>()
    };
    for name in names(object).difference(&names(old)) {
        let mut complaints = (object.run.qualified_name)(name);
        if !name.contains('/') && !matches!(name.as_str(), "orphan" | "foregroundDeletion" | "kubernetes") {
            let path = if name.contains('.') { " including a path (/)" } else { "" };
            complaints.push(format!(
                "prefer a domain-qualified finalizer name{path} to avoid accidental conflicts with other finalizer writers"
            ));
        }
        for complaint in complaints {
            object.at("metadata.finalizers").warn(format_args!("{}: {complaint}", quote(name)));
        }
    }
}
