//! One front's two phases, built for each release that it comes to decide as.

use std::fmt::Display;
use std::sync::Arc;

use super::configuration::Configurations;
use super::{ChainOptions, StartError};
use crate::admission::{Chain, Decorator, Link, Mutating, Reinvoker, Scope, Validating};
use crate::api::{PerRelease, Release};
use crate::plugins::{Dependencies, Registry, Setup};

pub(super) struct Phases {
    pub(super) mutating: Arc<dyn Mutating>,
    pub(super) validating: Arc<dyn Validating>,
}

pub(super) struct Chains {
    pub(super) registry: Arc<Registry>,
    pub(super) configurations: Arc<Configurations>,
    pub(super) front: ChainOptions,
    pub(super) shared: Dependencies,
    pub(super) decorators: Vec<Arc<dyn Decorator>>,
    pub(super) built: PerRelease<Result<Phases, StartError>>,
}

impl Chains {
    /// The first call for a release runs its plugins' factories, which say what the state must hold.
    pub(super) fn of(&self, release: &'static Release) -> Result<&Phases, StartError> {
        self.built.get_or_init(release, || self.build(release)).as_ref().map_err(|error| error.clone())
    }

    fn build(&self, release: &'static Release) -> Result<Phases, StartError> {
        let Self { front, decorators, .. } = self;
        let shared = Dependencies { release, ..self.shared.clone() };
        let wrap_mutating = |scope: Scope, inner: Arc<dyn Mutating>| {
            decorators.iter().rfold(inner, |inner, decorator| decorator.mutating(scope, inner))
        };
        let wrap_validating = |scope: Scope, inner: Arc<dyn Validating>| {
            decorators.iter().rfold(inner, |inner, decorator| decorator.validating(scope, inner))
        };
        let mut mutators = Vec::new();
        let mut validators = Vec::new();
        for plugin in front.selection.resolve(&self.registry, release).map_err(StartError::new)? {
            let name = &plugin.name;
            let failed =
                |cause: &dyn Display| StartError::about(format_args!("admission plugin {name}"), cause);
            let configuration = self.configurations.of(name).map_err(|error| failed(&error))?;
            let setup = Setup {
                shared: &shared,
                configuration: configuration.as_ref(),
                cluster_rules: front.cluster_rules,
                may_write: front.may_write,
            };
            let (mutator, validator) = (plugin.factory)(&setup).map_err(|error| failed(&error))?;
            if let Some(undecorated) = mutator {
                let plugin = wrap_mutating(Scope::Plugin(name), undecorated.clone());
                mutators.push(Link { name: name.clone(), undecorated, plugin });
            }
            if let Some(undecorated) = validator {
                let plugin = wrap_validating(Scope::Plugin(name), undecorated.clone());
                validators.push(Link { name: name.clone(), undecorated, plugin });
            }
        }
        Ok(Phases {
            mutating: wrap_mutating(Scope::Phase, Arc::new(Reinvoker(Chain(mutators)))),
            validating: wrap_validating(Scope::Phase, Arc::new(Chain(validators))),
        })
    }
}
