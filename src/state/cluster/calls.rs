//! Requests made on behalf of a decision: bounded in number and time, and counted.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::connection::Connection;
use super::failure::{Failure, within};
use super::metrics::Metrics;
use crate::state::Kind;

const MAX_CONCURRENT: usize = 64;
const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Calls {
    pub(super) connection: Connection,
    pub(super) metrics: Arc<Metrics>,
    permits: Semaphore,
}

impl Calls {
    pub(super) fn new(connection: Connection, metrics: Metrics) -> Self {
        Self { connection, metrics: Arc::new(metrics), permits: Semaphore::new(MAX_CONCURRENT) }
    }

    pub(super) async fn make<T>(
        &self,
        verb: &'static str,
        kind: &Kind,
        call: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let in_turn = async {
            let _permit = self.permits.acquire().await;
            call.await
        };
        let result = within(TIMEOUT, in_turn).await;
        self.metrics.called(verb, &kind.qualified(), result.as_ref().err());
        result
    }
}
