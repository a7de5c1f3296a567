//! CEL as Kubernetes runs it: the same language, libraries, error texts and costs.
//!
//! The caller says in an [`Environment`] which documents there are, of which types, and which libraries. An
//! expression is parsed, type-checked and planned once, into a [`Program`] that is `Send + Sync`. It then runs over
//! borrowed documents:
//!
//! ```text
//! // At load.
//! let object = Document { name: "object", slot: 0, of: Form::Dyn.declared(), reading: Reading::Json };
//! let environment = Environment { variables: true, ..Environment::new(vec![object], libraries) };
//! let mut variables = Variables::default();
//! variables.add("containers", "object.spec.containers", &environment)?;
//! let program = Program::compile("size(variables.containers) < 5", ResultType::Bool, &environment, &variables)?;
//!
//! // For a request. `inputs` is the caller's own `Inputs`, or an array of documents.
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
mod decl_type;
mod environment;
mod error;
mod eval;
mod fault;
mod inputs;
mod library;
mod meter;
mod node;
mod pace;
mod program;
mod result;
#[cfg(test)]
mod tests;
mod types;
mod value;

pub(crate) use compile::compile_together;
pub(crate) use decl_type::{DeclType, Form, ListType, is_identifier};
pub(crate) use environment::{Document, Environment, Libraries, Reading};
pub(crate) use error::{CompileError, EvalError, FailureKind};
pub(crate) use eval::{Evaluation, Observation};
pub(crate) use inputs::{Answer, Inputs, Question, ResourceCheck, ResourceOrPath, ServiceAccount};
pub(crate) use node::Variables;
pub(crate) use pace::Pace;
pub(crate) use program::Program;
pub(crate) use result::ResultType;
pub(crate) use value::{Pattern, Url, format_double, formats};

/// The most that one expression may cost.
pub(crate) const EXPRESSION_LIMIT: u64 = 1_000_000;
/// The budget of a binding's validations, of its audit annotations, of one mutation, and of a custom resource's rules.
pub(crate) const BINDING_BUDGET: u64 = 10_000_000;
/// The budget of a policy's or a webhook's match conditions.
pub(crate) const MATCH_CONDITIONS_BUDGET: u64 = 2_500_000;
