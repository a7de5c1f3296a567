//! The bindings of validating and mutating policies.

use foldhash::HashSet;

use super::matching;
use crate::api::validation::{Field, selector};
use crate::object::{Value, syntax};

pub(super) fn validating(object: &Field, _: &Value) {
    let spec = object.get("spec");
    common(&spec);
    let actions = spec.get("validationActions").require_that("at least one validation action is required");
    let mut seen = HashSet::default();
    for action in actions.each() {
        action.one_of(&["Audit", "Deny", "Warn"]);
        if !seen.insert(action.text()) {
            action.duplicate();
        }
    }
    if seen.contains("Deny") && seen.contains("Warn") {
        actions.invalid(
            "must not contain both Deny and Warn (repeating the same validation failure information in the API \
             response and headers serves no purpose)",
        );
    }
}

pub(super) fn mutating(object: &Field, _: &Value) {
    common(&object.get("spec"));
    matching::mutable_operations(&object.at("spec.matchResources"));
}

fn common(spec: &Field) {
    spec.get("policyName").require().check(syntax::dns1123_subdomain);
    if let Some(reference) = spec.given("paramRef") {
        param_ref(&reference);
    }
    matching::resources(&spec.get("matchResources"));
}

fn param_ref(reference: &Field) {
    let name = reference.get("name").unless_empty().check(syntax::path_segment);
    let labels = reference.get("selector");
    selector::labels(&labels);
    match (name.is_null(), labels.is_null()) {
        (true, true) => reference.missing("one of name or selector must be specified"),
        (false, false) => {
            [name, labels].iter().for_each(|it| it.forbidden("name and selector are mutually exclusive"))
        }
        _ => {}
    }
    reference.get("parameterNotFoundAction").require().one_of(&["Deny", "Allow"]);
}
