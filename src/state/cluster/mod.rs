//! State from a cluster: watches that fill the store, and calls that go past it.

mod activation;
mod calls;
mod connection;
mod counted;
mod direct;
mod discovery;
mod failure;
mod flights;
mod health;
mod list;
mod metrics;
mod params;
mod shape;
mod snapshot;
#[cfg(test)]
pub(crate) mod tests;
mod watch;
mod watches;

use std::sync::{Arc, OnceLock};

use opentelemetry::metrics::Meter;
use tokio_util::sync::CancellationToken;

pub(crate) use self::activation::{Activation, PROBE_ANSWER};
use self::calls::Calls;
pub(crate) use self::connection::Connection;
use self::flights::Flights;
use self::metrics::Metrics;
pub(crate) use self::watch::Mode;
use self::watches::Watches;
use super::{LiveError, State, Stored};
use crate::object::Value;
pub(crate) use counted::LISTS_USERS;

/// One cluster, as the source of a [`State`].
pub(crate) struct Cluster {
    calls: Arc<Calls>,
    /// Live reads under way, by path.
    reads: Flights<String, Vec<Arc<Stored>>>,
    /// Reviews under way, by their JSON.
    reviews: Flights<String, Value>,
    watches: OnceLock<Arc<Watches>>,
}

impl Cluster {
    /// Sends nothing yet.
    pub(crate) fn new(connection: Connection, meter: &Meter) -> Arc<Self> {
        let calls = Arc::new(Calls::new(connection, Metrics::new(meter)));
        Arc::new(Self { calls, reads: Flights::new(), reviews: Flights::new(), watches: OnceLock::new() })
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
        let watches = Arc::downgrade(self.watches.get_or_init(|| watches));
        metrics.observe(move || watches.upgrade().map(|watches| watches.health()).unwrap_or_default());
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
