//! Fills the state from the sources that the flags name: a cluster, and files over it.

use std::path::PathBuf;
use std::sync::Arc;

use opentelemetry::KeyValue;
use opentelemetry::metrics::Meter;
use tokio_util::sync::CancellationToken;
use tracing::subscriber::{NoSubscriber, with_default};

use super::{Assembly, Options, StartError};
use crate::state::cluster::{Connection, Mode};
use crate::state::files::Reloader;
use crate::state::{State, Store};

/// Reads the credentials that the flags name, if any. It sends nothing.
pub(super) async fn connection(options: &Options) -> Result<Option<Connection>, StartError> {
    let connection = match &options.kubeconfig {
        Some(path) => Connection::from_kubeconfig(path)
            .await
            .map_err(|cause| StartError::about(format_args!("--kubeconfig {}", path.display()), cause)),
        None if options.in_cluster => {
            Connection::in_cluster().map_err(|cause| StartError::about("--in-cluster", cause))
        }
        None => return Ok(None),
    };
    connection.map(Some)
}

impl Assembly {
    /// Loads the state as it is now, and does not follow it.
    pub(crate) async fn load_state(&self) -> Result<(), StartError> {
        let state = &self.shared.state;
        if let Some(cluster) = &self.cluster {
            cluster.start(state, Mode::Once, self.shared.shutdown.clone()).map_err(StartError::new)?;
            let loaded = cluster.loaded().await;
            loaded.map_err(|cause| StartError::about(&cluster.connection().config.cluster_url, cause))?;
        }
        self.files().open()?;
        state.set_ready();
        Ok(())
    }

    /// Loads the state and keeps it current. With a cluster it returns at once, and the state is ready later.
    pub(crate) fn follow_state(&self) -> Result<(), StartError> {
        let (state, files, stop) = (self.shared.state.clone(), self.files(), self.shared.shutdown.clone());
        let Some(cluster) = self.cluster.clone() else {
            files.follow(files.open()?)?;
            state.set_ready();
            return Ok(());
        };
        // Files are read now, so that a bad one stops the start, and again once the cluster's CRDs and
        // objects are there to complete them with. Only the second reading knows what to warn of.
        let first = with_default(NoSubscriber::new(), || files.open())?;
        cluster.start(&state, Mode::Follow, stop.clone()).map_err(StartError::new)?;
        tokio::spawn(stop.run_until_cancelled_owned(async move {
            let outcome = async {
                cluster.loaded().await.map_err(StartError::new)?;
                let reloader = files.open().unwrap_or_else(|error| {
                    tracing::error!(%error, "state not reloaded; the last good state stays");
                    first
                });
                files.follow(reloader)?;
                cluster.params_settled(&state).await;
                Ok::<_, StartError>(())
            };
            match outcome.await {
                Ok(()) => state.set_ready(),
                Err(error) => tracing::error!(%error, "the state cannot be loaded"),
            }
        }));
        Ok(())
    }

    /// Follows a second state, for which `paths` come after the `--state` files. `publish` gets each store.
    pub(crate) fn follow_overlay(
        &self,
        paths: &[PathBuf],
        publish: impl Fn(Store) + Send + 'static,
    ) -> Result<(), StartError> {
        let (state, stop) = (self.shared.state.clone(), self.shared.shutdown.clone());
        let paths = [&self.options.state, paths].concat();
        let first = Reloader::open(state.clone(), paths.clone()).map_err(StartError::new)?;
        let follow = move |(reloader, store): (Reloader, Store)| {
            publish(store);
            reloader.follow(stop, move |store| store.into_iter().for_each(&publish))
        };
        if self.cluster.is_none() {
            return follow(first).map_err(StartError::new);
        }
        tokio::spawn(async move {
            state.ready().await;
            if let Err(error) = follow(Reloader::open(state, paths).unwrap_or(first)) {
                tracing::error!(%error, "the shadow state cannot be followed");
            }
        });
        Ok(())
    }

    fn files(&self) -> Files {
        Files {
            state: self.shared.state.clone(),
            paths: self.options.state.clone(),
            meter: self.shared.meter.clone(),
            stop: self.shared.shutdown.clone(),
        }
    }
}

/// The `--state` files, of which there may be none.
struct Files {
    state: Arc<State>,
    paths: Vec<PathBuf>,
    meter: Meter,
    stop: CancellationToken,
}

impl Files {
    /// Reads the files, and publishes their store.
    fn open(&self) -> Result<Option<Reloader>, StartError> {
        if self.paths.is_empty() {
            return Ok(None);
        }
        let (reloader, store) =
            Reloader::open(self.state.clone(), self.paths.clone()).map_err(StartError::new)?;
        self.state.publish(store);
        Ok(Some(reloader))
    }

    fn follow(&self, reloader: Option<Reloader>) -> Result<(), StartError> {
        let Some(reloader) = reloader else { return Ok(()) };
        let reloads = (self.meter.u64_counter("admitd_state_reloads_total"))
            .with_description("Edits of --state files, by whether they were loaded or refused.")
            .build();
        let count = move |result, count| reloads.add(count, &[KeyValue::new("result", result)]);
        // An alert on the increase needs the zero.
        ["loaded", "refused"].into_iter().for_each(|result| count(result, 0));
        let state = self.state.clone();
        let changed = move |store| match store {
            Some(store) => {
                state.publish(store);
                count("loaded", 1);
            }
            None => count("refused", 1),
        };
        reloader.follow(self.stop.clone(), changed).map_err(|error| StartError::about("--state", error))
    }
}
