//! The cluster source against a mock API server.

mod calls;
mod decisions;
pub(crate) mod mock;
mod watching;

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::{CancellationToken, DropGuard};

use self::mock::Mock;
use super::{Cluster, Connection, Mode};
use crate::object::{Value, document};
use crate::state::{Kind, State};

static CONFIG_MAP: Kind = Kind::new("", "v1", "ConfigMap", "configmaps");

/// A source that is not yet started, so that a test can first say what is read.
struct Source {
    cluster: Arc<Cluster>,
    state: Arc<State>,
    stop: DropGuard,
}

impl Source {
    fn new(mock: &Mock) -> Self {
        let cluster = mock.cluster();
        let state = State::new(Arc::default(), Some(cluster.clone()));
        Self { cluster, state, stop: CancellationToken::new().drop_guard() }
    }

    async fn load(&self, mode: Mode) -> Result<(), String> {
        self.cluster.start(&self.state, mode, self.stop.token().clone()).unwrap();
        self.cluster.loaded().await.map_err(|error| error.to_string())
    }

    fn names(&self, kind: &Kind) -> Vec<String> {
        self.state.store().all(&kind.key).iter().map(|object| object.name().to_owned()).collect()
    }
}

fn named(name: &str) -> Value {
    document!({"metadata": {"name": name}})
}

fn in_shop(name: &str) -> Value {
    document!({"metadata": {"name": name, "namespace": "shop"}})
}

async fn eventually(mut check: impl FnMut() -> bool) {
    let poll = async {
        while !check() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), poll).await.expect("it never happened");
}
