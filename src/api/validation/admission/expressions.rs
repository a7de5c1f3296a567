//! The fields that hold CEL.

use foldhash::HashSet;

use crate::api::validation::Field;
use crate::api::{Age, expressions};
use crate::cel::{Environment, Program, ResultType, Variables};
use crate::object::Value;

const MOST_CONDITIONS: usize = 64;

/// Compiles the expressions of one object.
pub(super) struct Compiler {
    pub(super) has_params: bool,
    /// None where expressions cannot name `variables`.
    pub(super) variables: Option<Variables>,
}

/// The expressions that the old object has in one kind of field. They may go on using what only stored ones may.
#[derive(Default)]
pub(super) struct Stored<'a>(HashSet<&'a str>);

impl<'a> Stored<'a> {
    /// Those at a dotted path in each of `entries`.
    pub(super) fn of(entries: impl IntoIterator<Item = &'a Value>, path: &str) -> Self {
        Self(
            entries
                .into_iter()
                .map(|entry| path.split('.').fold(entry, |value, name| &value[name]).text())
                .collect(),
        )
    }
}

impl Compiler {
    pub(super) fn environment(&self, field: &Field, stored: &Stored) -> Environment {
        let age = if stored.0.contains(field.text()) { Age::Stored } else { Age::New };
        let environment =
            expressions::environment(field.run.api_type.release.libraries(age), self.has_params);
        Environment { variables: self.variables.is_some(), ..environment }
    }

    /// `source` is the field's text, which Kubernetes trims for some fields.
    pub(super) fn check(&self, field: &Field, source: &str, result: ResultType, environment: &Environment) {
        if !field.run.pace.may_compile() {
            return;
        }
        let none = Variables::default();
        if let Err(error) =
            Program::compile_strictly(source, result, environment, self.variables.as_ref().unwrap_or(&none))
        {
            field.invalid_as(source, error.report(source));
        }
    }

    pub(super) fn add_variables(&mut self, list: &Field, old: &Value) {
        let stored = Stored::of(old.items(), "expression");
        for variable in list.each() {
            let name = variable.get("name");
            if name.text().trim().is_empty() {
                name.missing("name is not specified");
            } else if !crate::cel::is_identifier(name.text()) {
                name.invalid("must be a valid CEL identifier");
            }
            let expression = variable.get("expression");
            let environment = self.environment(&expression, &stored);
            if expression.text().trim().is_empty() {
                expression.missing("expression is not specified");
            } else if let Some(variables) = self.variables.as_mut().filter(|_| list.run.pace.may_compile())
                && let Err(error) = variables.add(name.text(), expression.text(), &environment)
            {
                expression.invalid(error.report(expression.text()));
            }
        }
    }
}

pub(super) fn match_conditions(conditions: &Field, has_params: bool, stored: &Stored) {
    let compiler = Compiler { has_params, variables: None };
    conditions.max_items(MOST_CONDITIONS);
    let mut names = HashSet::default();
    for condition in conditions.each() {
        let expression = condition.get("expression");
        match expression.text().trim() {
            "" => expression.missing(""),
            source => compiler.check(
                &expression,
                source,
                ResultType::Bool,
                &compiler.environment(&expression, stored),
            ),
        }
        let name = condition.get("name").require().check(conditions.run.qualified_name);
        if !name.is_null() && !names.insert(condition.value["name"].text()) {
            name.duplicate();
        }
    }
}
