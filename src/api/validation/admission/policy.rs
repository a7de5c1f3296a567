//! Validating and mutating admission policies.

use foldhash::HashSet;

use super::expressions::{self, Compiler, Stored};
use super::matching;
use crate::api::validation::Field;
use crate::api::validation::custom::embedded::{group_version, kind_name};
use crate::api::validation::definition::joined;
use crate::cel::{ResultType, Variables};
use crate::object::{Value, syntax};

const MOST_ANNOTATIONS: usize = 20;
const LONGEST_VALUE_EXPRESSION: usize = 5 * 1024;

pub(super) fn validating(object: &Field, old: &Value) {
    let spec = object.get("spec");
    let old = &old["spec"];
    let compiler = common(&spec, old, !spec.get("variables").is_empty());
    let lists = [spec.get("validations"), spec.get("auditAnnotations")];
    if lists.iter().all(Field::is_empty) {
        lists
            .iter()
            .for_each(|list| list.missing("validations or auditAnnotations must contain at least one item"));
    }
    let [validations, annotations] = lists;
    validate_validations(&validations, &old["validations"], &compiler);
    validate_annotations(&annotations, &old["auditAnnotations"], object.name(), &compiler);
}

pub(super) fn mutating(object: &Field, old: &Value) {
    let spec = object.get("spec");
    let old = &old["spec"];
    let compiler = common(&spec, old, true);
    matching::mutable_operations(&spec.get("matchConstraints"));
    let kinds = [
        ("ApplyConfiguration", "applyConfiguration", ResultType::ApplyConfiguration),
        ("JSONPatch", "jsonPatch", ResultType::JsonPatch),
    ];
    let stored =
        kinds.map(|(_, name, _)| Stored::of(old["mutations"].items(), &format!("{name}.expression")));
    for mutation in spec.get("mutations").require_that("mutations must contain at least one item").each() {
        let chosen = mutation.get("patchType").require();
        chosen.one_of(&kinds.map(|(patch_type, ..)| patch_type));
        let Some((chosen, ..)) = kinds.into_iter().find(|(patch_type, ..)| *patch_type == chosen.text())
        else {
            continue;
        };
        for ((patch_type, name, result), stored) in kinds.into_iter().zip(&stored) {
            let patch = mutation.get(name);
            let expression = patch.get("expression");
            match (patch_type == chosen, patch.is_null(), expression.text().trim()) {
                (true, true, _) => {
                    patch.missing(format_args!("must be specified when patchType is {chosen}"))
                }
                (true, false, "") => expression.missing(""),
                (true, false, source) => {
                    compiler.check(
                        &expression,
                        source,
                        result,
                        &compiler.environment(&expression, stored).with_patch_types(),
                    );
                }
                (false, false, _) => {
                    patch.invalid_as(
                        format!("{{{name}}}"),
                        format_args!("must not be specified when patchType is {chosen}"),
                    );
                }
                (false, true, _) => {}
            }
        }
    }
    spec.get("reinvocationPolicy").require().one_of(matching::REINVOCATION_POLICIES);
}

/// Returns the compiler of the other expressions.
fn common(spec: &Field, old: &Value, has_variables: bool) -> Compiler {
    spec.get("failurePolicy").one_of(matching::FAILURE_POLICIES);
    let has_params = !spec["paramKind"].is_null();
    if has_params {
        param_kind(&spec.get("paramKind"));
    }
    let constraints = spec.get("matchConstraints");
    if constraints.is_null() {
        constraints.missing("");
    } else {
        matching::resources(&constraints);
        constraints.get("resourceRules").require();
    }
    if ["paramKind", "matchConditions"].iter().any(|name| spec[*name] != old[*name]) {
        let stored = Stored::of(old["matchConditions"].items(), "expression");
        expressions::match_conditions(&spec.get("matchConditions"), has_params, &stored);
    }
    let mut compiler = Compiler { has_params, variables: has_variables.then(Variables::default) };
    compiler.add_variables(&spec.get("variables"), &old["variables"]);
    compiler
}

fn param_kind(kind: &Field) {
    let api_version = kind.get("apiVersion").require().check(group_version);
    let text = api_version.text();
    if !text.is_empty() && group_version(text).is_empty() {
        let (group, version) = text.split_once('/').unwrap_or(("", text));
        if !group.is_empty() {
            api_version.check_text(group, |group| joined(syntax::dns1123_subdomain(group)));
        }
        if version.is_empty() {
            api_version.invalid("version must be specified");
        } else {
            api_version.check_text(version, |version| joined(syntax::dns1035_label(version)));
        }
    }
    kind.get("kind").require().check(kind_name);
}

fn validate_validations(validations: &Field, old: &Value, compiler: &Compiler) {
    let stored = Stored::of(old.items(), "expression");
    let stored_messages = Stored::of(old.items(), "messageExpression");
    for validation in validations.each() {
        let expression = validation.get("expression");
        if expression.text().trim().is_empty() {
            expression.missing("expression is not specified");
        } else {
            compiler.check(
                &expression,
                expression.text(),
                ResultType::Bool,
                &compiler.environment(&expression, &stored),
            );
        }
        let computed = validation.get("messageExpression");
        if !computed.text().trim().is_empty() {
            let environment = compiler.environment(&computed, &stored_messages).without_authorizer();
            compiler.check(&computed, computed.text(), ResultType::String, &environment);
        } else if !computed.is_empty() {
            computed.invalid("must be non-empty if specified");
        }
        let message = validation.get("message");
        if !message.is_empty() && message.text().trim().is_empty() {
            message.invalid("must be non-empty if specified");
        } else if message.text().trim().contains(['\n', '\r']) {
            message.invalid("must not contain line breaks");
        }
        validation.get("reason").one_of(&["Forbidden", "Invalid", "RequestEntityTooLarge"]);
    }
}

fn validate_annotations(annotations: &Field, old: &Value, policy: &str, compiler: &Compiler) {
    if annotations.items().len() > MOST_ANNOTATIONS {
        annotations.invalid(format_args!("must not have more than {MOST_ANNOTATIONS} auditAnnotations"));
    }
    let stored = Stored::of(old.items(), "valueExpression");
    let mut keys = HashSet::default();
    for annotation in annotations.each() {
        let key = annotation.get("key");
        if policy.is_empty() {
            key.invalid("requires metadata.name be non-empty");
        } else {
            key.qualified_text(&format!("{policy}/{}", key.text()));
        }
        let expression = annotation.get("valueExpression");
        match expression.text().trim() {
            "" => expression.missing("valueExpression is not specified"),
            source if source.len() > LONGEST_VALUE_EXPRESSION => {
                expression
                    .missing(format_args!("must not exceed {LONGEST_VALUE_EXPRESSION} bytes in length"));
            }
            source => compiler.check(
                &expression,
                source,
                ResultType::StringOrNull,
                &compiler.environment(&expression, &stored),
            ),
        }
        if !keys.insert(key.text()) {
            key.duplicate();
        }
    }
}
