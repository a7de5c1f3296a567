//! How one watch is doing.

use std::time::Duration;

use tokio::time::Instant;

use super::failure::Failure;
use crate::state::Kind;

/// What the store has of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Unknown,
    /// All of its objects, as of some moment.
    Loaded,
    /// Nothing, since the cluster has no such kind.
    Unserved,
}

/// What a watch was doing, and how that failed.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fault {
    pub(super) verb: &'static str,
    pub(super) failure: Failure,
}

impl Fault {
    pub(super) fn explain(&self, kind: &Kind) -> String {
        self.failure.explain(self.verb, &kind.qualified())
    }
}

#[derive(Clone, Debug)]
pub(super) struct Health {
    pub(super) content: Content,
    pub(super) objects: usize,
    /// Whether changes are arriving as they happen.
    pub(super) streaming: bool,
    /// The last moment at which the store is known to have been right.
    pub(super) confirmed: Instant,
    /// Attempts that have failed in a row, and why the last one did.
    pub(super) failures: u32,
    pub(super) fault: Option<Fault>,
}

impl Health {
    pub(super) fn new() -> Self {
        Self {
            content: Content::Unknown,
            objects: 0,
            streaming: false,
            confirmed: Instant::now(),
            failures: 0,
            fault: None,
        }
    }

    /// Whether the API server is down, rather than has said something.
    pub(super) fn is_outage(&self) -> bool {
        self.fault.as_ref().is_some_and(|fault| fault.failure.is_outage())
    }

    /// Whether a first attempt has ended, well or badly.
    pub(super) fn is_settled(&self) -> bool {
        self.content != Content::Unknown || self.failures > 0
    }

    pub(super) fn staleness(&self) -> Duration {
        let is_current = self.streaming || (self.content != Content::Unknown && self.fault.is_none());
        if is_current { Duration::ZERO } else { self.confirmed.elapsed() }
    }
}
