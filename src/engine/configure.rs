//! A [`Builder`]'s settings as methods. Each does what the flag of that name does.

use std::path::PathBuf;

use opentelemetry::metrics::Meter;

use super::Builder;
use crate::api::KubernetesVersion;

impl Builder {
    /// Adds a file or folder of manifests to the state.
    #[must_use]
    pub fn state(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.state.push(path.into());
        self
    }

    /// Takes the state from the cluster of this file's current context.
    #[must_use]
    pub fn kubeconfig(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.kubeconfig = Some(path.into());
        self
    }

    /// Takes the state from the cluster that this Pod runs in, unless a kubeconfig is given.
    #[must_use]
    pub fn in_cluster(mut self) -> Self {
        self.options.in_cluster = true;
        self
    }

    /// Decides as this release of Kubernetes.
    #[must_use]
    pub fn kubernetes_version(mut self, version: KubernetesVersion) -> Self {
        self.options.kubernetes_version = Some(version);
        self
    }

    /// Switches one of Kubernetes' feature gates on or off.
    #[must_use]
    pub fn feature_gate(mut self, name: &str, enabled: bool) -> Self {
        self.options.feature_gates.push(format!("{name}={enabled}"));
        self
    }

    /// Configures the plugins from an AdmissionConfiguration file.
    #[must_use]
    pub fn admission_control_config_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.admission_control_config_file = Some(path.into());
        self
    }

    /// Runs these plugins besides the default ones.
    #[must_use]
    pub fn enable_plugins(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.selection.enable.extend(names.into_iter().map(Into::into));
        self
    }

    /// Does not run these plugins.
    #[must_use]
    pub fn disable_plugins(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.selection.disable.extend(names.into_iter().map(Into::into));
        self
    }

    /// Runs these plugins in place of the default ones.
    #[must_use]
    pub fn only_plugins(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.selection.only = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Records metrics with this meter, instead of OpenTelemetry's global one.
    #[must_use]
    pub fn meter(self, meter: Meter) -> Self {
        Self { meter, ..self }
    }
}
