//! Which Kubernetes release to decide as: the flag's, the cluster's, a snapshot's, or the default.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::{Options, StartError};
use crate::api::{KubernetesVersion, Release, ServerVersion};
use crate::manifest::scan::scan;
use crate::state::cluster::Cluster;

/// The first line of a snapshot, before the version. A comment, so that any reader of manifests takes the file.
pub(crate) const SNAPSHOT_MARK: &str = "# Kubernetes version: ";
/// A server starts without its cluster, and learns the version when the cluster answers.
const START_PATIENCE: Duration = Duration::from_secs(3);

/// What tells the version.
#[derive(Clone)]
pub(crate) enum VersionSource {
    Flag,
    Cluster(Arc<Cluster>),
    Snapshot(PathBuf),
    Default,
}

impl VersionSource {
    pub(super) fn of(options: &Options, cluster: Option<&Arc<Cluster>>) -> Self {
        if options.kubernetes_version.is_some() {
            return Self::Flag;
        }
        if let Some(cluster) = cluster {
            return Self::Cluster(cluster.clone());
        }
        // As with objects, a later source wins. A path that cannot be read is reported when the state loads.
        let mut files =
            options.state.iter().flat_map(|path| scan(path).unwrap_or_default()).map(|file| file.path).rev();
        files.find(|path| snapshot_version(path).is_some()).map_or(Self::Default, Self::Snapshot)
    }

    /// For logs, reports and metrics.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Cluster(_) => "cluster",
            Self::Snapshot(_) => "snapshot",
            Self::Default => "default",
        }
    }

    /// Whether the version can change while admitd runs.
    pub(super) fn can_change(&self) -> bool {
        matches!(self, Self::Cluster(_) | Self::Snapshot(_))
    }

    /// What the cluster or the snapshot says now, which may be a version that admitd does not know.
    pub(super) async fn ask(&self) -> Result<ServerVersion, String> {
        match self {
            Self::Cluster(cluster) => cluster.version().await.map_err(|cause| cause.to_string()),
            Self::Snapshot(path) => {
                snapshot_version(path).ok_or_else(|| format!("{} names none", path.display()))
            }
            Self::Flag | Self::Default => Err("there is no cluster or snapshot".into()),
        }
    }

    /// The release to start with, and what the source said, if it has answered.
    pub(super) async fn first_release(
        &self,
        options: &Options,
    ) -> Result<(&'static Release, Option<ServerVersion>), StartError> {
        let bad_gates = |cause| StartError::about("--feature-gates", cause);
        let gates = &options.feature_gates;
        if let Ok(Ok(stated)) = timeout(START_PATIENCE, self.ask()).await {
            return Ok((Release::new(nearest_known(stated), gates).map_err(bad_gates)?, Some(stated)));
        }
        let mut release = Release::new(options.kubernetes_version.unwrap_or_default(), gates);
        if release.is_err() && self.can_change() {
            // The gates may be meant for the release that the cluster turns out to be.
            release = KubernetesVersion::all()
                .find_map(|version| Release::new(version, gates).ok())
                .map_or(release, Ok);
        }
        Ok((release.map_err(bad_gates)?, None))
    }
}

/// Warns if that is not the stated version itself.
pub(super) fn nearest_known(stated: ServerVersion) -> KubernetesVersion {
    let nearest = KubernetesVersion::nearest(stated.major, stated.minor);
    if (stated.major, stated.minor) != (1, nearest.minor()) {
        tracing::warn!(
            "admitd does not know Kubernetes {stated}, and decides as {nearest}, the nearest release"
        );
    }
    nearest
}

/// A pipe can be read only once, so it is left to the state.
fn snapshot_version(path: &Path) -> Option<ServerVersion> {
    if !path.is_file() {
        return None;
    }
    let mut head = Vec::new();
    File::open(path).ok()?.take(64).read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(&head);
    let (major, minor) = head.lines().next()?.strip_prefix(SNAPSHOT_MARK)?.split_once('.')?;
    Some(ServerVersion { major: major.parse().ok()?, minor: minor.trim().parse().ok()? })
}
