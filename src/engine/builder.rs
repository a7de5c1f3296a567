//! Builds the shared dependencies, then an engine for each front, and then loads the state.

use std::ffi::OsString;
use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use clap::Parser;
use opentelemetry::metrics::{Meter, MeterProvider};
use opentelemetry_sdk::metrics::SdkMeterProvider;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::chains::Chains;
use super::configuration::Configurations;
use super::release::VersionSource;
use super::selection::require_known;
use super::served::Served;
use super::upgrade::Upgrades;
use super::{Engine, Options, Selection, sources};
use crate::admission::Decorator;
use crate::api::ServedVersions;
use crate::api::{PerRelease, ServerVersion};
use crate::authz::{Authorization, AuthorizerSource};
use crate::object::visible;
use crate::plugins::{Dependencies, Registry};
use crate::state::cluster::Cluster;
use crate::state::files::Polling;
use crate::state::{State, Store};

/// Why admitd cannot start: the flag, file or plugin, and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(String);

impl StartError {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(visible(cause).to_string())
    }

    /// Each cause on a line of its own. No other way gets a control character into the message.
    pub(crate) fn several(causes: impl IntoIterator<Item = impl Display>) -> Self {
        let lines: Vec<_> = causes.into_iter().map(|cause| visible(cause).to_string()).collect();
        Self(lines.join("\nadmitd: "))
    }

    pub(crate) fn about(subject: impl Display, cause: impl Display) -> Self {
        Self::new(format_args!("{subject}: {cause}"))
    }
}

/// Makes an [`Engine`] for use within a program.
#[derive(Clone)]
pub struct Builder {
    pub(crate) registry: Registry,
    pub(crate) options: Options,
    pub(crate) decorators: Vec<Arc<dyn Decorator>>,
    pub(crate) meter: Meter,
}

impl Builder {
    /// Starts from a registry's default plugins and the embedded state.
    pub fn new(registry: Registry) -> Self {
        let meter = opentelemetry::global::meter("admitd");
        Self { registry, options: Options::default(), decorators: Vec::new(), meter }
    }

    /// Sets the state, the plugins and their configuration, by the flags that `admitd serve` has for them.
    pub fn flags(self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, StartError> {
        let arguments = std::iter::once("admitd".into()).chain(flags.into_iter().map(Into::into));
        Ok(Self {
            options: Options::try_parse_from::<_, OsString>(arguments).map_err(StartError::new)?,
            ..self
        })
    }

    /// Wraps every plugin and both phases. The first decorator added is the outermost.
    #[must_use]
    pub fn decorator(mut self, decorator: impl Decorator) -> Self {
        self.decorators.push(Arc::new(decorator));
        self
    }

    /// Builds the plugins and loads the state, which is then followed until the engine is dropped.
    /// A cluster's state may still be on its way, and the first requests wait for it.
    pub async fn build(self) -> Result<Engine, StartError> {
        let assembly = self.connect().await?;
        let engine = assembly.engine(&assembly.whole_chain())?;
        assembly.follow_state()?;
        Ok(engine)
    }

    pub(crate) async fn connect(self) -> Result<Assembly, StartError> {
        self.connect_with(Authorization::AccessReviews).await
    }

    pub(crate) async fn connect_with(self, authorization: Authorization) -> Result<Assembly, StartError> {
        let Self { registry, options, decorators, meter } = self;
        let configurations = options.admission_control_config_file.as_deref().map(Configurations::read);
        let configurations = configurations.transpose().map_err(StartError::new)?.unwrap_or_default();
        for cause in configurations.names().filter_map(|name| require_known(&registry, name).err()) {
            tracing::warn!("--admission-control-config-file: {cause}");
        }
        let connection = sources::connection(&options).await?;
        let cluster = connection.map(|connection| Cluster::new(connection, &meter));
        let version_source = VersionSource::of(&options, cluster.as_ref());
        let (release, stated_version) = version_source.first_release(&options).await?;
        let state = match &cluster {
            Some(cluster) => State::new(Arc::new(Store::new(release)), Some(cluster.clone())),
            None => State::embedded(release),
        };
        let shutdown = CancellationToken::new();
        let running = Arc::new(shutdown.clone().drop_guard());
        let polling = Arc::new(Polling::new(meter.clone(), shutdown.clone()));
        let authorizer = AuthorizerSource::new(cluster.clone(), authorization);
        let settings = options.settings.clone();
        let shared = Dependencies { state, database: None, authorizer, release, settings, meter, shutdown };
        Ok(Assembly {
            registry: registry.into(),
            options,
            decorators,
            configurations: configurations.into(),
            version_source,
            stated_version,
            engines: Mutex::default(),
            shared,
            cluster,
            polling,
            running,
        })
    }
}

/// How one front's chain differs from another's. See [`Setup`](crate::plugins::Setup) for the two switches.
#[derive(Clone)]
pub(crate) struct ChainOptions {
    pub(crate) selection: Selection,
    pub(crate) cluster_rules: bool,
    pub(crate) may_write: bool,
}

/// What engines are made from. Make them all before the state loads: their plugins say what to load.
pub(crate) struct Assembly {
    registry: Arc<Registry>,
    pub(super) options: Options,
    decorators: Vec<Arc<dyn Decorator>>,
    configurations: Arc<Configurations>,
    pub(super) version_source: VersionSource,
    /// What that source said at the start, if it answered.
    stated_version: Option<ServerVersion>,
    engines: Mutex<Vec<Weak<Chains>>>,
    pub(crate) shared: Dependencies,
    /// The cluster that `--kubeconfig` or `--in-cluster` names.
    pub(crate) cluster: Option<Arc<Cluster>>,
    pub(super) polling: Arc<Polling>,
    /// Background work ends when the assembly and its engines are gone.
    running: Arc<DropGuard>,
}

impl Assembly {
    /// The whole chain, as the flags select it.
    pub(crate) fn whole_chain(&self) -> ChainOptions {
        ChainOptions { selection: self.options.selection.clone(), cluster_rules: true, may_write: true }
    }

    pub(crate) fn engine(&self, front: &ChainOptions) -> Result<Engine, StartError> {
        self.assemble(front, &self.shared, &self.decorators)
    }

    /// A front's chain that leaves no trace: it writes nothing, is not measured, and calls webhooks as dry runs.
    pub(crate) fn shadow_engine(&self, front: &ChainOptions) -> Result<Engine, StartError> {
        let mut shared =
            Dependencies { meter: SdkMeterProvider::default().meter("admitd"), ..self.shared.clone() };
        shared.settings.webhooks_as_dry_runs = true;
        self.assemble(&ChainOptions { may_write: false, ..front.clone() }, &shared, &[])
    }

    /// The version for a snapshot to record: the one that the cluster stated, even if admitd does not know it.
    pub(crate) fn version_to_record(&self) -> String {
        self.stated_version
            .map_or_else(|| self.shared.state.release().version().to_string(), |stated| stated.to_string())
    }

    /// What takes the engines made so far to another release.
    pub(super) fn upgrades(&self) -> Upgrades {
        Upgrades {
            source: self.version_source.clone(),
            state: self.shared.state.clone(),
            polling: self.polling.clone(),
            gates: self.options.feature_gates.clone(),
            engines: self.engines.lock().unwrap_or_else(PoisonError::into_inner).clone(),
            stated: self.stated_version,
        }
    }

    fn assemble(
        &self,
        front: &ChainOptions,
        shared: &Dependencies,
        decorators: &[Arc<dyn Decorator>],
    ) -> Result<Engine, StartError> {
        let release = self.shared.release;
        match front.selection.require_in(release) {
            // The flags may be meant for the release that the cluster is about to become.
            Err(cause) if self.version_source.can_change() => tracing::warn!("{cause}"),
            outcome => outcome.map_err(StartError::new)?,
        }
        let chains = Arc::new(Chains {
            registry: self.registry.clone(),
            configurations: self.configurations.clone(),
            front: front.clone(),
            shared: shared.clone(),
            decorators: decorators.to_vec(),
            built: PerRelease::default(),
        });
        chains.of(release)?;
        self.engines.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&chains));
        Ok(Engine {
            chains,
            state: self.shared.state.clone(),
            show_secret_messages: self.options.show_secret_messages,
            validation: self.options.validate.unwrap_or(super::Validation::Ignore),
            served: self.options.validate.filter(|mode| *mode != super::Validation::Ignore).map(|_| {
                Arc::new(Served::new(ServedVersions::new(shared.release, &self.options.runtime_config)))
            }),
            _running: self.running.clone(),
        })
    }
}
