//! Runs `x-kubernetes-validations`.

use std::ops::ControlFlow::{self, Break, Continue};

use super::correlation::{Correlation, OldItems};
use crate::api::Behaviour;
use crate::api::open_api::{OLD_SELF, OpenApi, Rule};
use crate::api::validation::{ErrorType, Field, FieldError};
use crate::cel::{BINDING_BUDGET, EvalError, Evaluation, FailureKind, Program, Variables};
use crate::object::{Value, quote};

/// A longer result of a `messageExpression` is not used.
const LONGEST_MESSAGE: usize = 5 * 1024;
const NO_FURTHER: &str = "no further validation rules will be run";

pub(in crate::api::validation) fn validate(
    field: &Field,
    old: &Value,
    schema: &OpenApi,
    correlation: Option<&Correlation>,
) {
    let ratchet = Ratchet { nearest: correlation, is_own: true };
    _ = Walk { budget: BINDING_BUDGET }.node(field, old, schema, ratchet);
}

/// What excuses a failure: the value is unchanged or, if it has no old one, the nearest around it that has.
#[derive(Clone, Copy)]
struct Ratchet<'a> {
    nearest: Option<&'a Correlation<'a>>,
    is_own: bool,
}

impl<'a> Ratchet<'a> {
    fn own(self) -> Option<&'a Correlation<'a>> {
        self.nearest.filter(|_| self.is_own)
    }

    fn narrowed(self, part: Option<&'a Correlation<'a>>) -> Self {
        Self { nearest: part.or(self.nearest), is_own: part.is_some() }
    }
}

/// It breaks off once a cost limit is met.
struct Walk {
    budget: u64,
}

/// The values that one rule is run on.
struct RuleInputs<'s> {
    field: &'s Field<'s, 's>,
    old: &'s Value,
    schema: &'s OpenApi,
}

impl RuleInputs<'_> {
    /// Says that a rule has no result.
    fn fault(&self, detail: impl std::fmt::Display) {
        self.field.invalid_as(self.schema["type"].text(), detail);
    }
}

impl Walk {
    fn node(&mut self, field: &Field, old: &Value, schema: &OpenApi, ratchet: Ratchet) -> ControlFlow<()> {
        if !schema.has_rules || field.is_null() || schema.declared.is_none() {
            return Continue(());
        }
        if !schema.rules_are_ready() && !field.run.pace.may_compile() {
            return Break(());
        }
        for rule in schema.rules(field.run.api_type.release) {
            self.rule(rule, &RuleInputs { field, old, schema }, ratchet)?;
        }
        if let Some(item_schema) = schema.items.as_ref().filter(|items| items.has_rules) {
            let old_items = OldItems::of(old, schema);
            for item in field.each() {
                let part = ratchet.own().and_then(|list| list.item(item.value));
                let old = old_items.find(&item, old).unwrap_or(&Value::Null);
                self.node(&item, old, item_schema, ratchet.narrowed(part.as_ref()))?;
            }
        }
        for (name, _) in field.value.members() {
            let Some(member_schema) = schema.member(name).filter(|member| member.has_rules) else { continue };
            let member = if schema.properties.contains_key(name) { field.get(name) } else { field.key(name) };
            let part = ratchet.own().and_then(|object| object.member(name));
            let mut narrowed = ratchet.narrowed(part.as_ref());
            if ratchet.own().is_some_and(|object| !object.excuses(name)) {
                narrowed.nearest = None;
            }
            self.node(&member, &old[name.as_str()], member_schema, narrowed)?;
        }
        Continue(())
    }

    fn evaluate(
        &mut self,
        program: &Program,
        subject: &RuleInputs,
    ) -> ControlFlow<(), Result<Value, EvalError>> {
        let (inputs, variables) = ([subject.field.value, subject.old], Variables::default());
        let run = subject.field.run;
        let mut evaluation = Evaluation::new(&inputs, &variables, self.budget, run.pace);
        let result = evaluation.evaluate(program);
        self.budget = evaluation.remaining_budget();
        if result == Err(EvalError::TooHeavy) || run.pace.is_overdue() {
            return Break(());
        }
        Continue(result)
    }

    fn rule(&mut self, rule: &Rule, subject: &RuleInputs, ratchet: Ratchet) -> ControlFlow<()> {
        let source = rule["rule"].text().trim();
        let program = match &rule.program {
            Ok(program) => program,
            Err(_) if source.is_empty() => return Continue(()),
            Err(cause) => {
                subject.fault(format_args!("rule compile error: {cause}"));
                return Continue(());
            }
        };
        let is_transition = program.reads(OLD_SELF);
        if is_transition && subject.old.is_null() && !rule["optionalOldSelf"].is_true() {
            return Continue(());
        }
        let message = rule["message"].text();
        let name = if message.is_empty() { source } else { message.trim() };
        match self.evaluate(program, subject)? {
            Ok(Value::Bool(true)) => {}
            Ok(_) => {
                let is_excused = !is_transition && ratchet.nearest.is_some_and(Correlation::is_unchanged);
                let fixed = if message.is_empty() { format!("failed rule: {source}") } else { name.into() };
                return self.fail(rule, subject, fixed, is_excused);
            }
            Err(EvalError::Failed { cause, kind: FailureKind::NoOverload, .. }) => subject.fault(format_args!(
                "'{cause}': call arguments did not match a supported operator, function or macro signature for rule: {name}"
            )),
            Err(EvalError::Failed { cause, kind: FailureKind::CostLimit, .. }) => {
                subject.fault(format_args!("'{cause}': {NO_FURTHER} due to call cost exceeds limit for rule: {name}"));
                return Break(());
            }
            Err(EvalError::Failed { cause, .. }) => subject.fault(format_args!("{cause} evaluating rule: {name}")),
            Err(spent) => {
                subject.fault(spent);
                return Break(());
            }
        }
        Continue(())
    }

    /// Reports a rule that is false. If it is excused, the error is a warning.
    fn fail(
        &mut self,
        rule: &Rule,
        subject: &RuleInputs,
        fixed: String,
        is_excused: bool,
    ) -> ControlFlow<()> {
        let RuleInputs { field, schema, .. } = *subject;
        let place = rule.field_path.as_ref().map_or(*field, |path| field.get(path));
        let add = |error_type, value: Option<&Value>, detail: &str| match is_excused {
            true => place.warn_in_full(&FieldError::new(error_type, place, value, detail)),
            false => place.report(error_type, value, &detail),
        };
        let json_type = Value::from(schema["type"].text());
        let message = match self.message(rule, subject)? {
            Ok(computed) => computed.unwrap_or(fixed),
            Err(spent) => {
                add(ErrorType::Invalid, Some(&json_type), &spent);
                return Break(());
            }
        };
        let shown = match json_type.text() {
            _ if !field.has(Behaviour::RulesShowTheirValue) => Some(&json_type),
            "object" | "array" => None,
            _ => Some(field.value),
        };
        match rule["reason"].text() {
            "FieldValueForbidden" => add(ErrorType::Forbidden, None, &message),
            "FieldValueRequired" => add(ErrorType::Required, None, &message),
            "FieldValueDuplicate" => add(ErrorType::Duplicate, shown, ""),
            _ => add(ErrorType::Invalid, shown, &message),
        }
        Continue(())
    }

    /// The computed message, if there is one that can be used. The error says which cost limit it met.
    fn message(
        &mut self,
        rule: &Rule,
        subject: &RuleInputs,
    ) -> ControlFlow<(), Result<Option<String>, String>> {
        let Some(Ok(program)) = &rule.message_expression else { return Continue(Ok(None)) };
        Continue(match self.evaluate(program, subject)? {
            Ok(computed) => {
                let message = computed.text().trim();
                let is_usable = (1..=LONGEST_MESSAGE).contains(&message.len()) && !message.contains('\n');
                Ok(is_usable.then(|| message.into()))
            }
            Err(EvalError::OutOfBudget) => Err(format!(
                "messageExpression evaluation failed due to running out of cost budget, {NO_FURTHER}"
            )),
            Err(EvalError::Failed { kind: FailureKind::CostLimit, expression, .. }) => Err(format!(
                "{NO_FURTHER} due to call cost exceeds limit for messageExpression: {}",
                quote(&expression)
            )),
            Err(_) => Ok(None),
        })
    }
}
