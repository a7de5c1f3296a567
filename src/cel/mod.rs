//! CEL as Kubernetes 1.34 runs it: the same language, libraries, error texts and run-time cost.
//!
//! An expression is parsed, type-checked and planned once, into a [`Program`] that is `Send + Sync`.
//! It then runs over borrowed documents:
//!
//! ```text
//! // At load.
//! let scope = Environment { params: true, authorizer: true, patch_types: false };
//! let mut variables = Variables::default();
//! variables.add("containers", "object.spec.containers", scope)?;
//! let program = Program::compile("size(variables.containers) < 5", ResultType::Bool, scope, &variables)?;
//!
//! // For a request. `inputs` is the caller's own `Inputs`.
//! let pace = Pace::trial(deadline);
//! let mut evaluation = Evaluation::new(&inputs, &variables, BINDING_BUDGET, &pace);
//! match evaluation.evaluate(&program) {
//!     Ok(value) => value.is_true(),
//!     Err(EvalError::Unanswered(question)) => ..., // ask, remember the answer, and start again
//!     Err(EvalError::TooHeavy) => ...,             // start again on a blocking thread with `Pace::full`
//!     Err(error) => ...,                           // prints as Kubernetes' message
//! }
//! ```
//!
//! An [`Evaluation`] is one run of a list of expressions: they share a cost budget and the values of
//! variables. Evaluation has no side effects, so starting again is always safe.

mod compile;
mod error;
mod eval;
mod inputs;
mod library;
mod meter;
mod node;
mod pace;
mod program;
#[cfg(test)]
mod tests;
mod types;
mod value;

pub(crate) use error::{CompileError, EvalError};
pub(crate) use eval::Evaluation;
pub(crate) use inputs::{Answer, Input, Inputs, Question, ResourceCheck, ServiceAccount, Subject};
pub(crate) use pace::Pace;
pub(crate) use program::{Environment, Program, ResultType, Variables};

/// The most that one expression may cost.
pub(crate) const EXPRESSION_LIMIT: u64 = 1_000_000;
/// The budget of a binding's validations, of its audit annotations, and of one mutation.
pub(crate) const BINDING_BUDGET: u64 = 10_000_000;
/// The budget of a policy's or a webhook's match conditions.
pub(crate) const MATCH_CONDITIONS_BUDGET: u64 = 2_500_000;
