//! How long the evaluations of one request may run.

use std::cell::Cell;
use std::time::Instant;

/// Some hundreds of microseconds. A unit of work is about one unit of cost.
const TRIAL_WORK: u64 = 20_000;

/// A deadline and an allowance of work, which all the evaluations that borrow it share.
#[derive(Debug)]
pub(crate) struct Pace {
    deadline: Option<Instant>,
    allowance: Cell<u64>,
}

impl Pace {
    /// For an async worker: more than a little work ends as [`EvalError::TooHeavy`](super::EvalError::TooHeavy).
    pub(crate) fn trial(deadline: Option<Instant>) -> Self {
        Self { deadline, allowance: Cell::new(TRIAL_WORK) }
    }

    /// For a thread that may block: only cost and the deadline end an evaluation.
    pub(crate) fn full(deadline: Option<Instant>) -> Self {
        Self { deadline, allowance: Cell::new(u64::MAX) }
    }

    /// Takes work out of the allowance, and says whether there was enough.
    pub(super) fn spend(&self, work: u64) -> bool {
        let left = self.allowance.get().checked_sub(work);
        self.allowance.set(left.unwrap_or_default());
        left.is_some()
    }

    pub(super) fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
