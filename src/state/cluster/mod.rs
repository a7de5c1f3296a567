//! State from a cluster: watches that fill the store, and calls that go past it.

mod calls;
mod connection;
mod direct;
mod discovery;
mod failure;
mod flights;
mod health;
mod list;
mod metrics;
mod params;
mod reviews;
mod shape;
mod snapshot;
#[cfg(test)]
mod tests;
mod watch;
mod watches;

use std::sync::{Arc, OnceLock};

use opentelemetry::metrics::Meter;
use tokio_util::sync::CancellationToken;

use self::calls::Calls;
pub(crate) use self::connection::Connection;
use self::flights::Flights;
use self::metrics::Metrics;
use self::reviews::Reviews;
use self::watches::Watches;
use super::{LiveError, State, Stored};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// List each kind once, and give up if that keeps failing.
    Once,
    /// Watch, and keep trying for ever.
    Follow,
}

/// Who answers plugins' questions about permissions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Authorization {
    AccessReviews,
    /// The evaluator over RBAC objects, which are then part of the state.
    Objects,
}

/// One cluster, as the source of a [`State`].
pub(crate) struct Cluster {
    calls: Arc<Calls>,
    /// Live reads under way, by path.
    reads: Flights<String, Vec<Arc<Stored>>>,
    reviews: Option<Arc<Reviews>>,
    watches: OnceLock<Arc<Watches>>,
}

impl Cluster {
    /// Sends nothing yet.
    pub(crate) fn new(connection: Connection, authorization: Authorization, meter: &Meter) -> Arc<Self> {
        let calls = Arc::new(Calls::new(connection, Metrics::new(meter)));
        let reviews =
            (authorization == Authorization::AccessReviews).then(|| Reviews::new(calls.clone()).into());
        Arc::new(Self { calls, reads: Flights::new(), reviews, watches: OnceLock::new() })
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.calls.connection
    }

    /// Starts to fill the state's base with the kinds that its plugins have asked for. Call it once.
    pub(crate) fn start(
        &self,
        state: &Arc<State>,
        mode: Mode,
        stop: CancellationToken,
    ) -> Result<(), LiveError> {
        let metrics = &self.calls.metrics;
        let watches =
            Watches::start(self.connection(), state, mode, metrics.clone(), stop).map_err(LiveError)?;
        metrics.observe(&Arc::downgrade(self.watches.get_or_init(|| watches)));
        Ok(())
    }

    /// Returns once the store has those kinds. Only in [`Mode::Once`] does it give up, and then says why.
    pub(crate) async fn loaded(&self) -> Result<(), LiveError> {
        self.watches()?.loaded().await
    }

    /// Returns once the params of the state's policies have loaded or failed to, or after some seconds.
    pub(crate) async fn params_settled(&self, state: &State) {
        if let Some(watches) = self.watches.get() {
            watches.params_settled(state).await;
        }
    }

    fn watches(&self) -> Result<&Arc<Watches>, LiveError> {
        self.watches.get().ok_or_else(|| LiveError("the cluster is not yet being read".into()))
    }
}
