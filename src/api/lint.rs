//! What is probably a slip in a policy that the API would take: a field or a resource that does not exist.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::expressions::{Age, typed_environment};
use super::{ApiType, Catalog};
use crate::cel::{
    CompileError, DeclType, Environment, Form, Program, ResultType, Variables, compile_together,
};
use crate::object::{GroupVersionKind, Value, quote};

/// Kubernetes checks a policy against no more kinds.
const MOST_KINDS: usize = 10;

/// The CEL types of the kinds that policies have named so far. A Pod's takes longer to make than a policy to check.
#[derive(Default)]
pub(crate) struct DeclaredTypes(BTreeMap<GroupVersionKind, Option<Arc<DeclType>>>);

impl DeclaredTypes {
    fn of(&mut self, api_type: &ApiType) -> Option<Arc<DeclType>> {
        self.0.entry(api_type.kind.clone()).or_insert_with(|| api_type.declared_type()).clone()
    }
}

/// The warnings for a validating or a mutating policy, each of one line.
pub(crate) fn lint_policy(policy: &Value, catalog: &Catalog, types: &mut DeclaredTypes) -> Vec<String> {
    let spec = &policy["spec"];
    let mut warnings = Vec::new();
    for list in ["resourceRules", "excludeResourceRules"] {
        for (index, rule) in spec["matchConstraints"][list].items().iter().enumerate() {
            let unknown =
                texts(&rule["resources"]).filter_map(|resource| unknown_resource(rule, resource, catalog));
            warnings.extend(
                unknown.map(|text| format!("spec.matchConstraints.{list}[{index}].resources: {text}")),
            );
        }
    }
    warnings.extend(compile_together(|| type_check(spec, catalog, types)));
    warnings
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.items().iter().map(Value::text)
}

fn covers(list: &Value, wanted: &str) -> bool {
    texts(list).any(|text| text == "*" || text == wanted)
}

/// Says nothing of a group whose CRDs may just not have been given.
fn unknown_resource(rule: &Value, entry: &str, catalog: &Catalog) -> Option<String> {
    let name = entry.split('/').next().filter(|name| *name != "*")?;
    let in_groups = || catalog.types().filter(|known| covers(&rule["apiGroups"], &known.resource.group));
    let versions: Vec<_> = in_groups().filter(|known| known.resource.resource == name).collect();
    if versions.iter().any(|known| covers(&rule["apiVersions"], &known.resource.version)) {
        return None;
    }
    if let Some(served) = versions.iter().map(|known| &known.resource.version).min() {
        return Some(format!(
            "{} has none of these apiVersions; did you mean {}?",
            quote(name),
            quote(served)
        ));
    }
    let is_known = |group: &str| {
        !group.contains(['.', '*']) || catalog.types().any(|known| known.resource.group == group)
    };
    let distance = |known: &ApiType| match known.kind.kind.eq_ignore_ascii_case(name) {
        true => 1,
        false => strsim::osa_distance(name.get(..64).unwrap_or(name), &known.resource.resource),
    };
    let nearest = (catalog
        .types()
        .map(|known| (distance(known), !covers(&rule["apiGroups"], &known.resource.group), &known.resource)))
    .filter(|(distance, ..)| *distance <= 2)
    .min_by_key(|(distance, elsewhere, known)| (*distance, *elsewhere, &known.resource, &known.group));
    let is_slip = nearest.is_some_and(|(distance, elsewhere, _)| distance == 1 && !elsewhere);
    if !is_slip && !texts(&rule["apiGroups"]).all(is_known) {
        return None;
    }
    let hint = nearest
        .map(|(.., known)| format!("; did you mean {} in {}?", quote(&known.resource), quote(&known.group)));
    Some(format!("no resource {} exists in these apiGroups{}", quote(name), hint.unwrap_or_default()))
}

/// The kinds that a policy names without a wildcard.
fn matched_kinds<'c>(spec: &Value, catalog: &'c Catalog) -> BTreeMap<&'c GroupVersionKind, &'c ApiType> {
    let rules = spec["matchConstraints"]["resourceRules"].items();
    let is_named = |known: &&ApiType| {
        let wanted = [
            ("resources", &known.resource.resource),
            ("apiGroups", &known.resource.group),
            ("apiVersions", &known.resource.version),
        ];
        rules
            .iter()
            .any(|rule| wanted.iter().all(|(list, name)| texts(&rule[*list]).any(|text| text == *name)))
    };
    let all: BTreeMap<_, _> = catalog.types().filter(is_named).map(|known| (&known.kind, known)).collect();
    all.into_iter().take(MOST_KINDS).collect()
}

/// Like `status.typeChecking`, it reports a validation for each kind that it does not fit. That leaves out the other
/// expressions, which often pick a branch by kind, so these are reported only if they fit no kind.
fn type_check(spec: &Value, catalog: &Catalog, types: &mut DeclaredTypes) -> Vec<String> {
    let params = spec["paramKind"].as_map().map(|_| {
        let known = catalog.by_kind(&GroupVersionKind::of(&spec["paramKind"]));
        known.and_then(|known| types.of(known)).unwrap_or_else(|| Form::Dyn.declared())
    });
    let kinds = matched_kinds(spec, catalog);
    let mut by_path: BTreeMap<ExpressionPath, Vec<String>> = BTreeMap::new();
    for (kind, api_type) in &kinds {
        let Some(object) = types.of(api_type) else { continue };
        let environment = typed_environment(catalog.release().libraries(Age::Stored), object, params.clone());
        for (place, error) in errors(spec, &Environment { variables: true, ..environment.with_patch_types() })
        {
            let CompileError::Invalid(issues) = error else { continue };
            let issues: Vec<_> = issues.iter().take(MOST_KINDS).map(ToString::to_string).collect();
            let GroupVersionKind { group, version, kind } = kind;
            by_path
                .entry(place)
                .or_default()
                .push(format!("{group}/{version}, Kind={kind}: {}", issues.join("; ")));
        }
    }
    let reported = by_path
        .into_iter()
        .filter(|((list, ..), found)| *list == "validations" || found.len() == kinds.len());
    let lines = |((list, index, field), found): (ExpressionPath, Vec<String>)| {
        found.into_iter().map(move |text| format!("spec.{list}[{index}].{field}: {text}"))
    };
    reported.flat_map(lines).collect()
}

/// A list in a policy's `spec`, an index, and the path of an expression in that entry.
type ExpressionPath = (&'static str, usize, &'static str);

fn errors(spec: &Value, environment: &Environment) -> Vec<(ExpressionPath, CompileError)> {
    let mut variables = Variables::default();
    let mut errors = Vec::new();
    for (index, variable) in spec["variables"].items().iter().enumerate() {
        if let Err(error) = variables.add(variable["name"].text(), variable["expression"].text(), environment)
        {
            errors.push((("variables", index, "expression"), error));
        }
    }
    let fields = [
        ("matchConditions", "expression"),
        ("validations", "expression"),
        ("validations", "messageExpression"),
        ("auditAnnotations", "valueExpression"),
        ("mutations", "applyConfiguration.expression"),
        ("mutations", "jsonPatch.expression"),
    ];
    for (list, field) in fields {
        for (index, entry) in spec[list].items().iter().enumerate() {
            let source = field.split('.').fold(entry, |value, name| &value[name]).text();
            if !source.is_empty()
                && let Err(error) = Program::compile(source, ResultType::Any, environment, &variables)
            {
                errors.push(((list, index, field), error));
            }
        }
    }
    errors
}
