//! Why an expression does not compile, and why it gives no value.

use super::Question;

/// An expression that Kubernetes would refuse too.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum CompileError {
    /// A mistake at one place. Lines and columns count from 1.
    #[error("compilation failed: ERROR: <input>:{line}:{column}: {message}")]
    Invalid { line: usize, column: usize, message: String },
    /// The expression cannot give what its field needs.
    #[error("must evaluate to {expected} but got {found}")]
    ResultType { expected: &'static str, found: String },
}

/// The first three print as Kubernetes words them. The last two ask the caller to start again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum EvalError {
    /// This expression failed, passed its own cost limit or met the deadline. Others may still run.
    #[error("expression '{expression}' resulted in error: {cause}")]
    Failed { expression: String, cause: String },
    /// The result is not of the program's result type, or cannot be written as JSON.
    #[error("{0}")]
    Result(String),
    /// The shared budget is spent, which voids the whole evaluation.
    #[error("validation failed due to running out of cost budget, no further validation rules will be run")]
    OutOfBudget,
    /// [`Inputs::authorize`](super::Inputs::authorize) has no answer to this yet.
    #[error("an authorization check has no answer yet")]
    Unanswered(Box<Question>),
    /// The work has outgrown [`Pace::trial`](super::Pace::trial).
    #[error("the evaluation needs a thread of its own")]
    TooHeavy,
}
