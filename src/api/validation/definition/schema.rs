//! One `openAPIV3Schema`. Each stage runs only if the one before it passes: its structure, its defaults, its rules.

use super::keywords::{self, Checks};
use super::rules::RuleChecker;
use super::{defaults, nested, structural};
use crate::api::open_api::OpenApi;
use crate::api::validation::Field;
use crate::object::Value;

/// What may stand at the root of a schema with a status subresource, which is validated apart. Kubernetes names
/// the fields of its Go struct.
const AT_THE_ROOT: &str = "Description Type Format Title Maximum ExclusiveMaximum Minimum ExclusiveMinimum MaxLength \
    MinLength Pattern MaxItems MinItems UniqueItems MultipleOf Required Items Properties ExternalDocs Example \
    XPreserveUnknownFields XValidations";

/// A definition that was stored before a rule existed may go on breaking it.
pub(super) struct Leniency<'a> {
    old: &'a Value,
    lacks_schema: bool,
    preserves_unknown: bool,
    needs_structure: bool,
    has_unpruned_defaults: bool,
    checks: Checks,
}

impl<'a> Leniency<'a> {
    pub(super) fn new(spec: &Field, old: &'a Value) -> Self {
        let schemas = || old["versions"].items().iter().map(|version| &version["schema"]["openAPIV3Schema"]);
        let preserves_unknown = spec["preserveUnknownFields"].is_true();
        let was_structural = || {
            let is_structural = |schema| {
                structural::unsupported(schema).is_none() && spec.would_pass(schema, structural::validate)
            };
            schemas().filter(|schema| !schema.is_null()).all(is_structural)
        };
        let uses_extensions = |schema: &Value| {
            schema.members().any(|(name, _)| {
                name == "default" || name.starts_with("x-kubernetes-") && name != "x-kubernetes-map-type"
            })
        };
        Self {
            old,
            lacks_schema: schemas().any(Value::is_null),
            preserves_unknown,
            needs_structure: !preserves_unknown
                || nested::any_schema_of(spec, uses_extensions)
                || was_structural(),
            has_unpruned_defaults: schemas()
                .any(|schema| defaults::any_unpruned(&OpenApi::root(schema, spec.run.api_type.release))),
            checks: Checks::passed_by(spec, old),
        }
    }

    /// Reports a version without a schema.
    pub(super) fn require_schema(&self, version: &Field) {
        if !self.lacks_schema {
            version.at("schema.openAPIV3Schema").missing("");
        } else if !self.preserves_unknown && version["served"].is_true() {
            version.at("schema.openAPIV3Schema").missing("because otherwise all fields are pruned");
        }
    }
}

/// The cost of a single rule is not held against a schema that `is_unchanged`.
pub(super) fn validate(schema: &Field, has_status: bool, is_unchanged: bool, leniency: &Leniency) {
    if schema.is_null() || !schema.run.pace.may_compile() {
        return;
    }
    let errors = || schema.run.error_count();
    let at_start = errors();
    if has_status {
        root_with_status(schema);
    }
    if schema["nullable"].is_true() {
        schema.get("nullable").forbidden("nullable cannot be true at the root");
    }
    let compiled = OpenApi::root(schema, schema.run.api_type.release);
    let unsupported = structural::unsupported(schema).filter(|_| leniency.needs_structure);
    let before_structure = errors();
    let mut rules = None;
    if leniency.needs_structure && unsupported.is_none() {
        structural::validate(schema);
        if errors() == before_structure {
            defaults::validate(schema, &compiled, !leniency.has_unpruned_defaults);
        }
        if errors() == before_structure {
            rules = Some(RuleChecker::new(leniency.old, is_unchanged));
        }
    }
    keywords::validate(schema, &compiled, leniency.checks, rules.as_mut());
    if let Some(rules) = rules {
        rules.conclude(schema);
    }
    if let Some(cause) = unsupported.filter(|_| errors() == at_start) {
        schema.invalid_as("", cause);
    }
}

fn root_with_status(schema: &Field) {
    let is_allowed = |keyword: &str| {
        let go_name = keyword.replace("x-kubernetes-", "x").replace('-', "");
        AT_THE_ROOT.split(' ').any(|name| name.eq_ignore_ascii_case(&go_name))
    };
    // Only the first fault counts, and these come before the type.
    let has_identity = ["id", "$schema", "$ref"].iter().any(|keyword| !schema[*keyword].is_null());
    if !has_identity && !matches!(schema["type"].text(), "" | "object") {
        schema.get("type").invalid(
            r#"only "object" is allowed as the type at the root of the schema if the status subresource is enabled"#,
        );
    } else if !schema.members().all(|(keyword, _)| is_allowed(keyword)) {
        schema.invalid(format_args!(
            "only [{AT_THE_ROOT}] fields are allowed at the root of the schema if the status subresource is enabled"
        ));
    }
}
