//! What a plugin's factory is given: its own configuration, and what all plugins share.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use opentelemetry::metrics::Meter;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use crate::api::Release;
use crate::authz::{Authorizer, AuthorizerSource};
use crate::object::Value;
use crate::plugins::Settings;
use crate::rules::expressions::Services;
use crate::state::database::{Database, Ledger};
use crate::state::{CompiledForRelease, Kind, Reader, State};

/// Shared by every plugin of every front.
#[derive(Clone)]
pub(crate) struct Dependencies {
    pub(crate) state: Arc<State>,
    /// `--store`, which only `serve` has.
    pub(crate) database: Option<Arc<Database>>,
    pub(crate) authorizer: AuthorizerSource,
    pub(crate) release: &'static Release,
    pub(crate) settings: Settings,
    pub(crate) meter: Meter,
    /// Ends background work.
    pub(crate) shutdown: CancellationToken,
}

impl Dependencies {
    /// None without both `--store` and `--charge-quota`.
    pub(crate) fn ledger(&self) -> Option<&Arc<Ledger>> {
        self.database.as_ref().filter(|_| self.settings.charge_quota).map(|database| &database.ledger)
    }

    pub(crate) fn authorizer(&self) -> Arc<dyn Authorizer> {
        self.authorizer.authorizer(&self.state)
    }
}

/// One plugin's part of the AdmissionConfiguration.
#[derive(Clone, Debug)]
pub(crate) struct Configuration {
    pub(crate) document: Value,
    /// The file that holds it.
    pub(crate) path: PathBuf,
}

/// Why a plugin cannot start. The plugin's name is added for it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// It lacks this configuration or dependency.
    #[error("needs {0}")]
    Missing(String),
    /// Its configuration has this fault.
    #[error("invalid configuration: {0}")]
    Invalid(String),
}

/// What a factory builds its plugin from.
pub struct Setup<'a> {
    pub(crate) shared: &'a Dependencies,
    pub(crate) configuration: Option<&'a Configuration>,
    /// False for a front that sits beside an API server's own chain. It leaves out the webhooks and policies
    /// that come from the cluster.
    pub(crate) cluster_rules: bool,
    /// False for a front that must never write to the cluster.
    pub(crate) may_write: bool,
}

impl Setup<'_> {
    /// The plugin's entry in the AdmissionConfiguration, if it has one.
    pub fn configuration<T: DeserializeOwned>(&self) -> Result<Option<T>, SetupError> {
        self.configuration
            .map(|found| found.document.decode().map_err(|cause| self.invalid(cause)))
            .transpose()
    }

    /// The same, for a plugin that cannot do without.
    pub fn required_configuration<T: DeserializeOwned>(&self) -> Result<T, SetupError> {
        let missing = || SetupError::Missing("a configuration in --admission-control-config-file".into());
        self.configuration()?.ok_or_else(missing)
    }

    /// A fault in the plugin's configuration, with the file that holds it.
    pub fn invalid(&self, cause: impl Display) -> SetupError {
        SetupError::Invalid(match self.configuration {
            Some(configuration) => format!("{}: {cause}", configuration.path.display()),
            None => cause.to_string(),
        })
    }

    /// A reader for whole objects of a kind.
    pub fn reader(&self, kind: Kind) -> Reader {
        self.shared.state.reader(kind, None)
    }

    /// A reader that needs only these dotted paths, besides name, namespace and uid. Objects are trimmed to
    /// what all plugins together have named, whether they come from a cluster or from files.
    pub fn reader_of(&self, kind: Kind, fields: &[&'static str]) -> Reader {
        self.shared.state.reader(kind, Some(fields))
    }

    /// A reader for objects that are compiled as they load; see [`CompiledForRelease`].
    pub(crate) fn compiled<T: CompiledForRelease>(&self) -> Reader {
        self.shared.state.compile_on_load::<T>()
    }

    /// Asking for the authorizer is what makes admitd read the state that it needs.
    pub fn authorizer(&self) -> Arc<dyn Authorizer> {
        self.shared.authorizer()
    }

    /// The meter behind admitd's own metrics.
    pub fn meter(&self) -> &Meter {
        &self.shared.meter
    }

    /// Whether this instance is for the shadow, which decides each request a second time. It must then have
    /// no side effect, as in a dry run.
    pub fn is_shadow(&self) -> bool {
        self.shared.settings.webhooks_as_dry_runs
    }

    /// Whether this feature gate of Kubernetes is on.
    pub fn gate(&self, name: &str) -> bool {
        self.release().gate(name)
    }

    /// When a cluster is upgraded the factory runs again, so a plugin may keep what it learns from this.
    pub(crate) fn release(&self) -> &'static Release {
        self.shared.release
    }
}

impl Services for Setup<'_> {
    fn authorizer(&self) -> Arc<dyn Authorizer> {
        Setup::authorizer(self)
    }

    fn meter(&self) -> &Meter {
        &self.shared.meter
    }
}
