//! Follows a cluster across an upgrade. The old release decides until the new one's plugins have all that they read.

use std::sync::{Arc, Weak};
use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::metrics::Meter;
use tokio::time::{sleep, timeout};

use super::StartError;
use super::chains::Chains;
use super::release::{VersionSource, nearest_known};
use crate::api::{KubernetesVersion, Release, ServerVersion};
use crate::state::State;
use crate::state::files::Polling;

const INTERVAL: Duration = Duration::from_secs(3);
/// After this long, the wait for kinds that a new release reads is reported and begun again.
const LOAD_PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Upgrades {
    pub(super) source: VersionSource,
    pub(super) state: Arc<State>,
    pub(super) polling: Arc<Polling>,
    pub(super) gates: Vec<String>,
    pub(super) engines: Vec<Weak<Chains>>,
    /// The source's answer that the release in use rests on.
    pub(super) stated: Option<ServerVersion>,
}

impl Upgrades {
    /// Asks again if the source did not answer at the start.
    pub(super) async fn settle(&mut self) {
        if self.stated.is_some() || !self.source.can_change() {
            return;
        }
        match self.source.ask().await {
            Ok(stated) => self.adopt(stated).await,
            Err(cause) => {
                let version = self.state.release().version();
                tracing::warn!("cannot tell the Kubernetes version, so admitd decides as {version}: {cause}");
            }
        }
    }

    /// While an upgrade goes from one API server to the next, answers alternate, so one counts when it is repeated.
    pub(super) async fn follow(mut self) {
        let mut previous = None;
        while self.source.can_change() {
            sleep(INTERVAL).await;
            let answer = self.source.ask().await.ok();
            if let Some(stated) = answer.filter(|_| answer == previous && answer != self.stated) {
                self.adopt(stated).await;
            }
            previous = answer;
        }
    }

    async fn adopt(&mut self, stated: ServerVersion) {
        let (old, new) = (self.state.release().version(), nearest_known(stated));
        if new != old {
            if let Err(error) = self.switch_to(new).await {
                return tracing::error!(%error, "cannot decide as Kubernetes {new}; {old} stays for now");
            }
            announce(new, &self.source);
        }
        self.stated = Some(stated);
    }

    async fn switch_to(&self, version: KubernetesVersion) -> Result<(), StartError> {
        let release = Release::new(version, &self.gates_for(version)).map_err(StartError::new)?;
        for chains in self.engines.iter().filter_map(Weak::upgrade) {
            chains.of(release)?;
        }
        if let VersionSource::Cluster(cluster) = &self.source {
            let loaded = timeout(LOAD_PATIENCE, cluster.load_new_interests(&self.state)).await;
            loaded
                .map_err(|_| StartError::new("the kinds that its plugins read have not loaded"))?
                .map_err(StartError::new)?;
        }
        self.state.set_release(release);
        // Hand-written objects get the new release's defaults.
        self.polling.reload_now();
        Ok(())
    }

    /// A gate that a release has removed or locked must not hold it back.
    fn gates_for(&self, version: KubernetesVersion) -> Vec<String> {
        let mut accepted = Vec::new();
        for setting in &self.gates {
            match Release::check_gates(version, std::slice::from_ref(setting)) {
                Ok(()) => accepted.push(setting.clone()),
                Err(cause) => tracing::warn!("--feature-gates: ignored for Kubernetes {version}: {cause}"),
            }
        }
        accepted
    }
}

pub(super) fn announce(version: KubernetesVersion, source: &VersionSource) {
    tracing::info!(source = source.name(), "deciding as Kubernetes {version}");
}

pub(super) fn observe(meter: &Meter, state: &Arc<State>, source: &VersionSource) {
    let (state, source) = (Arc::downgrade(state), source.name());
    (meter.u64_observable_gauge("admitd_kubernetes_version_info"))
        .with_description("The Kubernetes release that admitd decides as, and what told it.")
        .with_callback(move |gauge| {
            if let Some(state) = state.upgrade() {
                let version = state.release().version().to_string();
                gauge.observe(1, &[KeyValue::new("version", version), KeyValue::new("source", source)]);
            }
        })
        .build();
}
