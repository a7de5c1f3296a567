//! Spares requests the wait for a webhook that is down.

use std::num::NonZeroU32;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

/// One webhook's circuit breaker.
pub(super) struct Breaker {
    threshold: NonZeroU32,
    probe_interval: Duration,
    circuit: Mutex<Circuit>,
}

#[derive(Clone, Copy)]
enum Circuit {
    Closed { unanswered: u32 },
    Open { next_probe: Instant },
}

/// A change of state, for the log.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Change {
    Opened,
    Closed,
}

impl Breaker {
    pub(super) fn new(threshold: NonZeroU32, probe_interval: Duration) -> Self {
        Self { threshold, probe_interval, circuit: Mutex::new(Circuit::Closed { unanswered: 0 }) }
    }

    /// Whether to make a call. A probe takes its turn here, so one that is cancelled blocks no later one.
    pub(super) fn lets_through(&self) -> bool {
        let mut circuit = self.lock();
        match *circuit {
            Circuit::Closed { .. } => true,
            Circuit::Open { next_probe } if Instant::now() < next_probe => false,
            Circuit::Open { .. } => {
                *circuit = self.open();
                true
            }
        }
    }

    pub(super) fn note(&self, answered: bool) -> Option<Change> {
        let mut circuit = self.lock();
        let (next, change) = match (*circuit, answered) {
            (Circuit::Closed { .. }, true) => (Circuit::Closed { unanswered: 0 }, None),
            (Circuit::Open { .. }, true) => (Circuit::Closed { unanswered: 0 }, Some(Change::Closed)),
            (Circuit::Closed { unanswered }, false) if unanswered + 1 < self.threshold.get() => {
                (Circuit::Closed { unanswered: unanswered + 1 }, None)
            }
            (Circuit::Closed { .. }, false) => (self.open(), Some(Change::Opened)),
            (Circuit::Open { .. }, false) => (self.open(), None),
        };
        *circuit = next;
        change
    }

    fn open(&self) -> Circuit {
        Circuit::Open { next_probe: Instant::now() + self.probe_interval }
    }

    fn lock(&self) -> MutexGuard<'_, Circuit> {
        self.circuit.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTERVAL: Duration = Duration::from_secs(5);

    #[tokio::test(start_paused = true)]
    async fn opens_after_failures_in_a_row_and_probes_once_an_interval() {
        let breaker = Breaker::new(NonZeroU32::new(2).unwrap(), INTERVAL);
        let changes = [false, true, false, false].map(|answered| breaker.note(answered));
        assert_eq!(changes, [None, None, None, Some(Change::Opened)]);
        assert!(!breaker.lets_through());

        // The first probe is cancelled and never reports, the second fails, and the third is answered.
        for (answered, change) in [(None, None), (Some(false), None), (Some(true), Some(Change::Closed))] {
            tokio::time::advance(INTERVAL - Duration::from_millis(1)).await;
            assert!(!breaker.lets_through());
            tokio::time::advance(Duration::from_millis(1)).await;
            assert_eq!([breaker.lets_through(), breaker.lets_through()], [true, false]);
            assert_eq!(answered.and_then(|answered| breaker.note(answered)), change);
        }
        assert!(breaker.lets_through());
    }
}
