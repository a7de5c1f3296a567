//! Builds the shared dependencies, then an engine for each front, and then loads the state.

use std::ffi::OsString;
use std::fmt::Display;
use std::sync::Arc;

use clap::Parser;
use opentelemetry::metrics::{Meter, MeterProvider};
use opentelemetry_sdk::metrics::SdkMeterProvider;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::configuration::Configurations;
use super::selection::require_known;
use super::{Engine, Options, Selection, sources};
use crate::admission::{Chain, Decorator, Mutating, Reinvoker, Scope, Validating};
use crate::api::Release;
use crate::authz::{Authorization, AuthorizerSource};
use crate::object::visible;
use crate::plugins::{Dependencies, Registry, Setup};
use crate::state::cluster::Cluster;
use crate::state::files::Polling;
use crate::state::{State, Store};

/// Why admitd cannot start: the flag, file or plugin, and the cause.
#[derive(Debug, thiserror::Error)]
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
        let release = Release::new(options.kubernetes_version.unwrap_or_default(), &options.feature_gates)
            .map_err(|cause| StartError::about("--feature-gates", cause))?;
        let configurations = options.admission_control_config_file.as_deref().map(Configurations::read);
        let configurations = configurations.transpose().map_err(StartError::new)?.unwrap_or_default();
        for cause in configurations.names().filter_map(|name| require_known(&registry, name).err()) {
            tracing::warn!("--admission-control-config-file: {cause}");
        }
        let connection = sources::connection(&options).await?;
        let cluster = connection.map(|connection| Cluster::new(connection, &meter));
        let state = match &cluster {
            Some(cluster) => State::new(Arc::new(Store::new(release)), Some(cluster.clone())),
            None => State::embedded(release),
        };
        let shutdown = CancellationToken::new();
        let running = Arc::new(shutdown.clone().drop_guard());
        let polling = Arc::new(Polling::new(meter.clone(), shutdown.clone()));
        let authorizer = AuthorizerSource::new(cluster.clone(), authorization);
        let settings = options.settings.clone();
        let shared = Dependencies { state, authorizer, release, settings, meter, shutdown };
        Ok(Assembly { registry, options, decorators, configurations, shared, cluster, polling, running })
    }
}

/// How one front's chain differs from another's. See [`Setup`] for the two switches.
#[derive(Clone)]
pub(crate) struct ChainOptions {
    pub(crate) selection: Selection,
    pub(crate) cluster_rules: bool,
    pub(crate) may_write: bool,
}

/// What engines are made from. Make them all before the state loads: their plugins say what to load.
pub(crate) struct Assembly {
    registry: Registry,
    pub(super) options: Options,
    decorators: Vec<Arc<dyn Decorator>>,
    configurations: Configurations,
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

    fn assemble(
        &self,
        front: &ChainOptions,
        shared: &Dependencies,
        decorators: &[Arc<dyn Decorator>],
    ) -> Result<Engine, StartError> {
        let wrap_mutating = |scope: Scope, inner: Arc<dyn Mutating>| {
            decorators.iter().rfold(inner, |inner, decorator| decorator.mutating(scope, inner))
        };
        let wrap_validating = |scope: Scope, inner: Arc<dyn Validating>| {
            decorators.iter().rfold(inner, |inner, decorator| decorator.validating(scope, inner))
        };
        let (mut mutators, mut validators) = (Vec::new(), Vec::new());
        for plugin in front.selection.resolve(&self.registry).map_err(StartError::new)? {
            let name = &plugin.name;
            let failed =
                |cause: &dyn Display| StartError::about(format_args!("admission plugin {name}"), cause);
            let configuration = self.configurations.of(name).map_err(|error| failed(&error))?;
            let setup = Setup {
                shared,
                configuration: configuration.as_ref(),
                cluster_rules: front.cluster_rules,
                may_write: front.may_write,
            };
            let (mutator, validator) = (plugin.factory)(&setup).map_err(|error| failed(&error))?;
            mutators.extend(mutator.map(|inner| (name.clone(), wrap_mutating(Scope::Plugin(name), inner))));
            validators
                .extend(validator.map(|inner| (name.clone(), wrap_validating(Scope::Plugin(name), inner))));
        }
        Ok(Engine {
            mutating: wrap_mutating(Scope::Phase, Arc::new(Reinvoker(Chain(mutators)))),
            validating: wrap_validating(Scope::Phase, Arc::new(Chain(validators))),
            state: self.shared.state.clone(),
            show_secret_messages: self.options.show_secret_messages,
            validation: self.options.validate.unwrap_or(super::Validation::Ignore),
            _running: self.running.clone(),
        })
    }
}
