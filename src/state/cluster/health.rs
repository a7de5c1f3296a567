//! How one watch is doing.

use std::time::Duration;

use tokio::time::Instant;

/// What the store has of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Unknown,
    /// All of its objects, as of some moment.
    Loaded,
    /// Nothing, since the cluster has no such kind.
    Unserved,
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
    pub(super) fault: Option<String>,
    /// Whether that is because the API server is down, rather than something that it said.
    pub(super) is_outage: bool,
}

impl Health {
    pub(super) fn new() -> Self {
        let (content, confirmed) = (Content::Unknown, Instant::now());
        Self { content, objects: 0, streaming: false, confirmed, failures: 0, fault: None, is_outage: false }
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
