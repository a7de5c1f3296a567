//! Starts expressions: programs against the budget, and variables when they are first read.

use std::mem::replace;

use super::Evaluation;
use crate::cel::EvalError;
use crate::cel::compile::MAX_NESTING;
use crate::cel::fault::{Cause, Fault};
use crate::cel::meter::Meter;
use crate::cel::node::{Plan, Variable};
use crate::cel::value::Outcome;
use crate::object::quote;

impl<'a> Evaluation<'a> {
    /// Runs an expression from an empty stack. A chain of variables may be of any length, so one
    /// that finds the stack full is computed from here, and its reader starts again.
    pub(in crate::cel) fn run(&mut self, plan: &'a Plan) -> Outcome<'a> {
        match self.enter(plan).0 {
            Err(fault) if let Cause::Needs(index) = *fault.0 => self.run_after(index, plan),
            outcome => outcome,
        }
    }

    #[cold]
    fn run_after(&mut self, variable: usize, plan: &'a Plan) -> Outcome<'a> {
        let mut waiting = vec![variable];
        loop {
            let outcome = match waiting.last() {
                Some(&index) => self.variable(index),
                None => self.enter(plan).0,
            };
            match outcome.as_ref().map_err(|fault| &*fault.0) {
                Err(Cause::Needs(index)) => waiting.push(*index),
                Ok(_) | Err(Cause::Error(..)) if !waiting.is_empty() => waiting.truncate(waiting.len() - 1),
                _ => return outcome,
            }
        }
    }

    /// Runs one expression with a meter of its own. Also gives the memory that it built.
    fn enter(&mut self, plan: &'a Plan) -> (Outcome<'a>, usize) {
        let retained = self.retained;
        let outer_meter = replace(&mut self.meter, Meter::new(self.pace, retained));
        let outer_frame = replace(&mut self.frame, self.locals.len());
        self.depth += plan.depth;
        let outcome = self.eval(&plan.node);
        self.depth -= plan.depth;
        self.locals.truncate(replace(&mut self.frame, outer_frame));
        let mut meter = replace(&mut self.meter, outer_meter);
        let memory = meter.memory().saturating_sub(retained);
        if outcome.as_ref().is_err_and(|fault| matches!(*fault.0, Cause::Leave(_) | Cause::Needs(_))) {
            return (outcome, memory);
        }
        let Some(left) = self.budget.checked_sub(meter.cost()) else {
            self.budget = 0;
            return (Err(Cause::Leave(EvalError::OutOfBudget).into()), memory);
        };
        self.budget = left;
        (meter.settle().and(outcome), memory)
    }

    #[inline(never)]
    pub(super) fn variable(&mut self, index: usize) -> Outcome<'a> {
        if let Some(Some(outcome)) = self.computed.get(index) {
            return outcome.clone();
        }
        let Variable { name, plan } = self.variables.0.get(index).ok_or_else(Fault::no_overload)?;
        let failure =
            |what: String| Err(format!("composited variable {} fails to {what}", quote(name)).into());
        let outcome = match plan {
            Err(error) => failure(format!("compile: {error}")),
            Ok(plan) if self.depth > 0 && self.depth + plan.depth > MAX_NESTING => {
                return Err(Cause::Needs(index).into());
            }
            Ok(plan) => match self.enter(plan) {
                (Err(fault), _)
                    if matches!(*fault.0, Cause::Error(..) | Cause::Cancelled(_) | Cause::CostLimit) =>
                {
                    failure(format!("evaluate: {fault}"))
                }
                (outcome, memory) => {
                    self.retained = self.retained.saturating_add(memory);
                    Ok(outcome?)
                }
            },
        };
        self.computed.resize(self.variables.0.len(), None);
        if let Some(slot) = self.computed.get_mut(index) {
            *slot = Some(outcome.clone());
        }
        outcome
    }
}
