//! The flags that `serve`, `check` and `snapshot` share.

use std::path::PathBuf;

use super::{Selection, Validation};
use crate::api::{KubernetesVersion, RuntimeSetting};
use crate::plugins::Settings;

/// What to decide with: the state, the plugins and their configuration.
#[derive(Clone, Debug, clap::Parser)]
pub(crate) struct Options {
    /// Kubernetes manifests to add to the state: a file, or a folder of YAML and JSON files (repeatable)
    #[arg(long, value_name = "FILE|DIR", help_heading = "State")]
    pub(crate) state: Vec<PathBuf>,

    /// Take the state from the cluster of this file's current context, instead of the embedded default
    #[arg(long, value_name = "FILE", help_heading = "State")]
    pub(crate) kubeconfig: Option<PathBuf>,

    /// Take the state from the cluster that this Pod runs in, as the Pod's ServiceAccount
    #[arg(long, conflicts_with = "kubeconfig", help_heading = "State")]
    pub(crate) in_cluster: bool,

    /// The Kubernetes release to decide as: 1.34 to 1.37, or latest [default: the cluster's, a snapshot's, or 1.34]
    #[arg(long, value_name = "1.N|latest", help_heading = "Plugins")]
    pub(crate) kubernetes_version: Option<KubernetesVersion>,

    /// An AdmissionConfiguration file, as for kube-apiserver
    #[arg(long, value_name = "FILE", help_heading = "Plugins")]
    pub(crate) admission_control_config_file: Option<PathBuf>,

    /// Feature gates, as for kube-apiserver
    #[arg(long, value_name = "NAME=BOOL,...", value_delimiter = ',', help_heading = "Plugins")]
    pub(crate) feature_gates: Vec<String>,

    /// What to do with an object that the API's own validation would refuse [default: ignore, but warn for check]
    #[arg(long, value_name = "MODE", help_heading = "Plugins")]
    pub(crate) validate: Option<Validation>,

    /// API versions to switch on or off, as for kube-apiserver. Only --validate asks which are served
    #[arg(long, value_name = "GROUP/VERSION=BOOL,...", value_delimiter = ',', help_heading = "Plugins")]
    pub(crate) runtime_config: Vec<RuntimeSetting>,

    /// Keep in logs and reports what webhooks and policies say where a Secret took part. They may quote it
    #[arg(long, help_heading = "Plugins")]
    pub(crate) show_secret_messages: bool,

    #[command(flatten)]
    pub(crate) selection: Selection,

    #[command(flatten)]
    pub(crate) settings: Settings,
}

/// As if no flag were given, so that each default is stated once.
impl Default for Options {
    fn default() -> Self {
        <Self as clap::Parser>::parse_from(["admitd"])
    }
}
