//! How long the evaluations of one request may run.

use std::cell::Cell;
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::EvalError;
use super::fault::{Cause, Fault};

/// The work between two looks at the clock.
pub(super) const STRIDE: u64 = 2048;
/// Some hundreds of microseconds. A unit of work is about one unit of cost.
const TRIAL_WORK: u64 = 20_000;

/// A deadline and an allowance of work, which all the evaluations that borrow it share.
#[derive(Debug)]
pub(crate) struct Pace {
    deadline: Option<Instant>,
    cancelled: Option<CancellationToken>,
    allowance: Cell<u64>,
    overdue: Cell<bool>,
}

impl Pace {
    /// For an async worker: more than a little work ends as [`EvalError::TooHeavy`](super::EvalError::TooHeavy).
    pub(crate) fn trial(deadline: Option<Instant>) -> Self {
        Self { deadline, cancelled: None, allowance: Cell::new(TRIAL_WORK), overdue: Cell::new(false) }
    }

    /// For a thread that may block: only cost and the deadline end an evaluation.
    pub(crate) fn full(deadline: Option<Instant>) -> Self {
        Self { allowance: Cell::new(u64::MAX), ..Self::trial(deadline) }
    }

    /// Brings the deadline forward to the moment when nobody wants the result any more.
    pub(crate) fn until(self, cancelled: CancellationToken) -> Self {
        Self { cancelled: Some(cancelled), ..self }
    }

    fn has_ended(&self) -> bool {
        self.deadline.is_some_and(|end| Instant::now() >= end)
            || self.cancelled.as_ref().is_some_and(CancellationToken::is_cancelled)
    }

    /// Whether an evaluation has met the deadline.
    pub(crate) fn is_overdue(&self) -> bool {
        self.overdue.get()
    }

    /// Whether a trial has run out, so that the work must start again on a thread of its own.
    pub(crate) fn is_spent(&self) -> bool {
        self.allowance.get() == 0
    }

    /// Whether to go on and compile something. That takes more than a trial allows.
    pub(crate) fn may_compile(&self) -> bool {
        self.spend(TRIAL_WORK).is_ok()
    }

    /// Takes work out of the allowance. Only now and then is that worth a look at the clock.
    pub(super) fn spend(&self, work: u64) -> Result<(), Fault> {
        let before = self.allowance.get();
        let after = before.saturating_sub(work);
        self.allowance.set(after);
        if before / STRIDE != after / STRIDE && self.has_ended() {
            self.overdue.set(true);
            return Err(Cause::Overdue.into());
        }
        if after == 0 { Err(Cause::Leave(EvalError::TooHeavy).into()) } else { Ok(()) }
    }
}
