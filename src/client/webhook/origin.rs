//! The request for which a call is made.

use std::time::Duration;

use tokio::time::Instant;

/// What a call needs of the request's context, which concurrent calls cannot all borrow.
pub(crate) struct CallOrigin {
    pub(crate) deadline: Option<Instant>,
    pub(crate) trace: opentelemetry::Context,
}

impl CallOrigin {
    /// A call that fails once its caller has given up says nothing of the webhook.
    pub(crate) fn has_given_up(&self) -> bool {
        self.time_left().is_zero()
    }

    pub(super) fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| deadline.duration_since(Instant::now()))
    }
}
