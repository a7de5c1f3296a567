//! A policy, compiled as it loads.

use std::sync::Arc;

use super::Rules;
use crate::api::{Age, Release, expressions};
use crate::cel::{Environment, Variables, compile_together};
use crate::object::{GroupVersionKind, Value};
use crate::rules::expressions::Conditions;
use crate::rules::matcher::Matcher;
use crate::state::{CompiledForRelease, Kind};

pub(super) struct Policy<R> {
    pub(super) name: Arc<str>,
    pub(super) matcher: Matcher,
    pub(super) conditions: Option<Arc<Conditions>>,
    pub(super) param_kind: Option<GroupVersionKind>,
    pub(super) fails_open: bool,
    pub(super) rules: R,
}

impl<R: Rules> CompiledForRelease for Policy<R> {
    const KIND: Kind = R::POLICY;

    fn compile_for(object: &Value, release: &'static Release, faults: &mut Vec<String>) -> Self {
        compile_together(|| Self::compile(object, release, faults))
    }
}

impl<R: Rules> Policy<R> {
    fn compile(object: &Value, release: &'static Release, faults: &mut Vec<String>) -> Self {
        let name = object.name();
        let spec = &object["spec"];
        if spec["matchConstraints"]["resourceRules"].items().is_empty() {
            faults.push("spec.matchConstraints.resourceRules: required".into());
        }
        let failure_policy = spec["failurePolicy"].as_str().unwrap_or("Fail");
        if !matches!(failure_policy, "Fail" | "Ignore") {
            faults.push("spec.failurePolicy: must be Fail or Ignore".into());
        }
        let param_kind = spec["paramKind"].as_map().map(|_| GroupVersionKind::of(&spec["paramKind"]));
        if param_kind.as_ref().is_some_and(|kind| kind.version.is_empty() || kind.kind.is_empty()) {
            faults.push("spec.paramKind: needs apiVersion and kind".into());
        }
        let environment = Environment {
            variables: true,
            ..expressions::environment(release.libraries(Age::Stored), param_kind.is_some())
        };
        let variables = compile_variables(spec, &environment, faults);
        Self {
            name: name.into(),
            matcher: Matcher::for_policy(&spec["matchConstraints"], "spec.matchConstraints", faults),
            conditions: Conditions::compile(spec, name, &environment, "spec", faults),
            param_kind,
            fails_open: failure_policy == "Ignore",
            rules: R::compile(spec, &environment, variables, faults),
        }
    }
}

fn compile_variables(spec: &Value, environment: &Environment, faults: &mut Vec<String>) -> Variables {
    let mut variables = Variables::default();
    for (index, variable) in spec["variables"].items().iter().enumerate() {
        let name = variable["name"].text();
        if name.is_empty() {
            faults.push(format!("spec.variables[{index}].name: required"));
        }
        if let Err(cause) = variables.add(name, variable["expression"].text(), environment) {
            faults.push(format!("spec.variables[{index}].expression: {cause}"));
        }
    }
    variables
}
