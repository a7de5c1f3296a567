//! One field that holds CEL, and the ways in which it gives no value.

use crate::api::expressions::Input;
use crate::cel::{
    CompileError, Environment, EvalError, Evaluation, Observation, Program, Question, ResultType, Variables,
};
use crate::object::Value;

/// A compiled field. One that did not compile fails each time, since a cluster's objects cannot be refused.
#[derive(Debug)]
pub(crate) struct Expression(Result<Program, CompileError>);

/// Why an expression has no value. The failure policy decides what follows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    pub(crate) message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    Compilation,
    Invalid,
    /// It voids the results of all the expressions that share the budget.
    OutOfBudget,
}

/// Why a job must start again.
#[derive(Debug)]
pub(crate) enum Interrupt {
    Unanswered(Box<Question>),
    TooHeavy,
}

impl Expression {
    /// `path` names the field in faults.
    pub(crate) fn compile(
        source: &Value,
        result: ResultType,
        environment: &Environment,
        variables: &Variables,
        path: impl std::fmt::Display,
        faults: &mut Vec<String>,
    ) -> Self {
        let program = Program::compile(source.text(), result, environment, variables);
        match &program {
            Err(_) if source.text().trim().is_empty() => faults.push(format!("{path}: required")),
            Err(cause) => faults.push(format!("{path}: {cause}")),
            Ok(_) => {}
        }
        Self(program)
    }

    pub(crate) fn evaluate<'a>(
        &'a self,
        evaluation: &mut Evaluation<'a>,
    ) -> Result<Result<Value, Fault>, Interrupt> {
        let (kind, message) = match self.0.as_ref().map(|program| evaluation.evaluate(program)) {
            Ok(Ok(value)) => return Ok(Ok(value)),
            Ok(Err(EvalError::Unanswered(question))) => return Err(Interrupt::Unanswered(question)),
            Ok(Err(EvalError::TooHeavy)) => return Err(Interrupt::TooHeavy),
            Ok(Err(error @ EvalError::OutOfBudget)) => (FaultKind::OutOfBudget, error.to_string()),
            Ok(Err(error)) => (FaultKind::Invalid, error.to_string()),
            Err(error) => (FaultKind::Compilation, format!("compilation error: {error}")),
        };
        Ok(Err(Fault { kind, message }))
    }

    /// The values that the result rests on.
    pub(crate) fn blame<'a>(&'a self, evaluation: Evaluation<'a>) -> Vec<Observation> {
        self.0.as_ref().map(|program| evaluation.blame(program, &Input::NAMES)).unwrap_or_default()
    }
}

impl Fault {
    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self { kind: FaultKind::Invalid, message: message.to_string() }
    }

    pub(crate) fn is_out_of_budget(&self) -> bool {
        self.kind == FaultKind::OutOfBudget
    }
}

impl FaultKind {
    /// The `error_type` label of kube-apiserver's metrics.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Compilation => "compile_error",
            Self::Invalid => "invalid_error",
            Self::OutOfBudget => "out_of_budget",
        }
    }
}
