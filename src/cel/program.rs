//! Compiled expressions.

use super::compile::{Purpose, compile};
use super::environment::Environment;
use super::error::CompileError;
use super::node::{Plan, Variable, Variables};
use super::result::ResultType;

impl Variables {
    /// Adds a variable. One that does not compile is still added, and fails whatever reads it.
    pub(crate) fn add(
        &mut self,
        name: &str,
        source: &str,
        environment: &Environment,
    ) -> Result<(), CompileError> {
        let plan = compile(source, environment, self, Purpose::Run);
        let error = plan.as_ref().err().cloned();
        self.0.push(Variable { name: name.into(), plan });
        error.map_or(Ok(()), Err)
    }
}

/// A compiled expression.
#[derive(Debug)]
pub(crate) struct Program {
    source: String,
    pub(super) plan: Plan,
    pub(super) result: ResultType,
}

impl Program {
    /// Compiles an expression, which may be of type `dyn`. It must be evaluated with the same `variables`.
    pub(crate) fn compile(
        source: &str,
        result: ResultType,
        environment: &Environment,
        variables: &Variables,
    ) -> Result<Self, CompileError> {
        let plan = compile(source, environment, variables, Purpose::Run)?;
        if !result.may_be(&plan.result) {
            return Err(result.mismatch(plan.result.to_string()));
        }
        Ok(Self { source: source.into(), plan, result })
    }

    /// Compiles an expression as the API does before it stores one: the type must be exact, and the cost is
    /// estimated from the sizes in the type of the first document.
    pub(crate) fn compile_strictly(
        source: &str,
        result: ResultType,
        environment: &Environment,
        variables: &Variables,
    ) -> Result<Self, CompileError> {
        let plan = compile(source, environment, variables, Purpose::Estimate)?;
        if !result.is(&plan.result) {
            return Err(result.mismatch(plan.result.to_string()));
        }
        Ok(Self { source: source.into(), plan, result })
    }

    /// The expression as it was written.
    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    /// Whether the expression names the document in this slot.
    pub(crate) fn reads(&self, slot: usize) -> bool {
        self.plan.slots.contains(&slot)
    }

    /// The most that Kubernetes expects a run to cost, for a program that was compiled strictly.
    pub(crate) fn estimated_cost(&self) -> Option<u64> {
        self.plan.estimated_cost
    }
}
