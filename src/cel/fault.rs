//! Why a part of an expression has no value.

use std::fmt;

use super::error::{EvalError, FailureKind};

/// Boxed, so that results stay small.
#[derive(Clone, Debug)]
pub(super) struct Fault(pub(super) Box<Cause>);

#[derive(Clone, Debug)]
pub(super) enum Cause {
    /// A CEL error, which `&&`, `||`, `all` and `exists` may absorb.
    Error(String, FailureKind),
    /// Ends the expression. To the reader of a variable it is an ordinary error.
    Cancelled(&'static str),
    /// The same, for an expression that has cost too much.
    CostLimit,
    Overdue,
    /// Ends the whole evaluation.
    Leave(EvalError),
    /// The stack has no room for this variable: compute it first, then start again.
    Needs(usize),
}

impl Fault {
    pub(super) fn no_overload() -> Self {
        Cause::Error("no such overload".into(), FailureKind::NoOverload).into()
    }

    pub(super) fn no_overload_of(call: impl fmt::Display) -> Self {
        Cause::Error(format!("no such overload: {call}"), FailureKind::NoOverload).into()
    }

    pub(super) fn kind(&self) -> FailureKind {
        match *self.0 {
            Cause::Error(_, kind) => kind,
            Cause::CostLimit => FailureKind::CostLimit,
            _ => FailureKind::Other,
        }
    }
}

impl From<Cause> for Fault {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self(Box::new(cause))
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Cause::Error(message, FailureKind::Other).into()
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &*self.0 {
            Cause::Error(message, _) => out.write_str(message),
            Cause::Cancelled(message) => out.write_str(message),
            Cause::CostLimit => out.write_str("operation cancelled: actual cost limit exceeded"),
            Cause::Overdue | Cause::Needs(_) => out.write_str("operation interrupted"),
            Cause::Leave(error) => error.fmt(out),
        }
    }
}
