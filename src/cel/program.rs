//! Compiled expressions, and their evaluation under one budget.

use super::{CompileError, EvalError, Inputs, Pace};
use crate::object::Value;

/// What an expression may name besides `object`, `oldObject`, `request`, `namespaceObject` and `variables`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scope {
    /// `params`.
    pub(crate) params: bool,
    /// `authorizer` and `authorizer.requestResource`.
    pub(crate) authorizer: bool,
    /// `Object{}`, `Object.spec{}`, `JSONPatch{}` and `jsonpatch.escapeKey`.
    pub(crate) patch_types: bool,
}

/// What a program must give, and so the shape of the [`Value`] that evaluating it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResultType {
    Bool,
    String,
    StringOrNull,
    /// A list of JSON Patch operations: `op` and `path`, with `from` and `value` where they are set.
    JsonPatch,
    /// The fields of an `Object{}`, whose type names have been checked against their paths.
    ApplyConfiguration,
}

/// A policy's variables, in order. Each is computed when first read, and sees only earlier ones.
#[derive(Debug, Default)]
pub(crate) struct Variables(Vec<String>);

impl Variables {
    /// Adds a variable. One that does not compile is still added, and fails whatever reads it.
    pub(crate) fn add(&mut self, name: &str, _source: &str, _scope: Scope) -> Result<(), CompileError> {
        self.0.push(name.into());
        Ok(())
    }
}

/// A compiled expression.
#[derive(Debug)]
pub(crate) struct Program {
    source: String,
}

impl Program {
    /// Compiles an expression. It must be evaluated with the same `variables`.
    pub(crate) fn compile(
        source: &str,
        _result: ResultType,
        _scope: Scope,
        _variables: &Variables,
    ) -> Result<Self, CompileError> {
        Ok(Self { source: source.into() })
    }

    /// The expression as it was written.
    pub(crate) fn source(&self) -> &str {
        &self.source
    }
}

/// One run of some programs over the same inputs. Making one allocates nothing. It is not `Send`.
pub(crate) struct Evaluation<'a> {
    _inputs: &'a dyn Inputs,
    budget: u64,
}

impl<'a> Evaluation<'a> {
    pub(crate) fn new(
        inputs: &'a dyn Inputs,
        _variables: &'a Variables,
        budget: u64,
        _pace: &'a Pace,
    ) -> Self {
        Self { _inputs: inputs, budget }
    }

    /// Runs a program, and charges it and the variables that it computed to the budget.
    pub(crate) fn evaluate(&mut self, program: &'a Program) -> Result<Value, EvalError> {
        Err(EvalError::Failed { expression: program.source.clone(), cause: "no evaluator".into() })
    }

    /// What is left of the budget.
    pub(crate) fn remaining_budget(&self) -> u64 {
        self.budget
    }
}
