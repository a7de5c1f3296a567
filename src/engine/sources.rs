//! Fills the state from the sources that the flags name: a cluster, and files over it.

use std::path::PathBuf;
use std::sync::Arc;

use opentelemetry::KeyValue;
use tracing::subscriber::{NoSubscriber, with_default};

use super::{Assembly, Options, StartError, upgrade};
use crate::state::cluster::{Connection, Mode};
use crate::state::files::{Pipes, Poller, StateFiles, StaticManifests, Update};
use crate::state::{Store, Writer};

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
        self.load_static_manifests()?;
        if let Some(cluster) = &self.cluster {
            cluster.start(state, Mode::Once, self.shared.shutdown.clone()).map_err(StartError::new)?;
            let loaded = cluster.loaded().await;
            loaded.map_err(|cause| StartError::about(&cluster.connection().config.cluster_url, cause))?;
            self.upgrades().settle().await;
        }
        if let Some(mut files) = self.state_files(Pipes::default()) {
            files.load().map_err(StartError::new)?;
        }
        state.set_ready();
        Ok(())
    }

    /// Loads the state and keeps it current. With a cluster it returns at once, and the state is ready later.
    pub(crate) fn follow_state(&self) -> Result<(), StartError> {
        for manifests in self.load_static_manifests()? {
            self.polling.follow(manifests).map_err(|error| StartError::about("staticManifestsDir", error))?;
        }
        let state = self.shared.state.clone();
        let mut files = self.state_files(self.polling.pipes.clone());
        upgrade::observe(&self.shared.meter, &state, &self.version_source);
        let mut upgrades = self.upgrades();
        let stop = self.shared.shutdown.clone();
        let Some(cluster) = self.cluster.clone() else {
            if let Some(mut files) = files {
                files.load().map_err(StartError::new)?;
                self.polling.follow(files).map_err(|error| StartError::about("--state", error))?;
            }
            upgrade::announce(state.release().version(), &self.version_source);
            state.set_ready();
            tokio::spawn(stop.run_until_cancelled_owned(upgrades.follow()));
            return Ok(());
        };
        // Files are read now, so that a bad one stops the start, and again once the cluster's CRDs and
        // objects are there to complete them with. Only the second reading knows what to warn of.
        if let Some(files) = &mut files {
            with_default(NoSubscriber::new(), || files.load()).map_err(StartError::new)?;
        }
        upgrade::announce(state.release().version(), &self.version_source);
        cluster.start(&state, Mode::Follow, stop.clone()).map_err(StartError::new)?;
        let polling = self.polling.clone();
        tokio::spawn(stop.run_until_cancelled_owned(async move {
            let outcome = async {
                cluster.loaded().await.map_err(StartError::new)?;
                upgrades.settle().await;
                if let Some(files) = files {
                    polling.load_and_follow(files).map_err(|error| StartError::about("--state", error))?;
                }
                cluster.params_settled(&state).await;
                Ok::<_, StartError>(())
            };
            match outcome.await {
                Ok(()) => state.set_ready(),
                Err(error) => tracing::error!(%error, "the state cannot be loaded"),
            }
            upgrades.follow().await;
        }));
        Ok(())
    }

    /// Follows a second state, for which `paths` come after the `--state` files. `publish` gets each store.
    /// While its files are broken there is none, and that stops nothing else.
    pub(crate) fn follow_overlay(
        &self,
        paths: &[PathBuf],
        publish: impl Fn(Arc<Store>) + Send + 'static,
    ) -> Result<(), StartError> {
        let state = self.shared.state.clone();
        let paths = [&self.options.state, paths].concat();
        let notify = move |update| match update {
            Update::First(store) | Update::Reloaded(store) => publish(store),
            Update::Refused => {}
        };
        let files =
            Poller::new(StateFiles::new("shadow", state.clone(), paths, self.polling.pipes.clone(), notify));
        if state.is_ready() {
            return self.polling.load_and_follow(files).map_err(StartError::new);
        }
        let polling = self.polling.clone();
        tokio::spawn(async move {
            state.ready().await;
            if let Err(error) = polling.follow(files) {
                tracing::error!(%error, "the shadow state cannot be followed");
            }
        });
        Ok(())
    }

    /// A function that has all followed files loaded again, changed or not. It does not wait for that.
    pub(crate) fn reloader(&self) -> impl Fn() + Send + use<> {
        let polling = self.polling.clone();
        move || polling.reload_now()
    }

    /// Each directory is a layer, and needs nothing of the others.
    fn load_static_manifests(&self) -> Result<Vec<Poller<StaticManifests>>, StartError> {
        let state = &self.shared.state;
        let mut loaded = Vec::new();
        for directory in state.static_directories() {
            let subject = format!("admission plugin {}: staticManifestsDir", directory.plugin);
            let source = StaticManifests::new(directory, Writer::of_new_layer(state), &self.shared.meter);
            let mut poller = Poller::new(source);
            poller.load().map_err(|error| StartError::about(subject, error))?;
            loaded.push(poller);
        }
        Ok(loaded)
    }

    /// The `--state` files, if there are any, not yet loaded.
    fn state_files(&self, pipes: Pipes) -> Option<Poller<StateFiles>> {
        if self.options.state.is_empty() {
            return None;
        }
        let reloads = (self.shared.meter.u64_counter("admitd_state_reloads_total"))
            .with_description("Edits of --state files, by whether they were loaded or refused.")
            .build();
        let count = move |result, count| reloads.add(count, &[KeyValue::new("result", result)]);
        // An alert on the increase needs the zero.
        count("loaded", 0);
        count("refused", 0);
        let state = self.shared.state.clone();
        let notify = move |update| match update {
            Update::First(store) => state.publish(store),
            Update::Reloaded(store) => {
                state.publish(store);
                count("loaded", 1);
            }
            Update::Refused => count("refused", 1),
        };
        let paths = self.options.state.clone();
        Some(Poller::new(StateFiles::new("state", self.shared.state.clone(), paths, pipes, notify)))
    }
}
