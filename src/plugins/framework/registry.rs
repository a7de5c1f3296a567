//! Plugin factories, by name and in order.

use std::sync::Arc;

use crate::admission::{Mutating, Validating};
use crate::object::Text;
use crate::plugins::{Setup, SetupError};

/// A built plugin, in each of its roles.
pub(crate) type Instance = (Option<Arc<dyn Mutating>>, Option<Arc<dyn Validating>>);
type Factory = Arc<dyn Fn(&Setup) -> Result<Instance, SetupError> + Send + Sync>;

/// A plugin's name, phases and factory. The factory runs at start-up, and only if the plugin is on,
/// once for each chain: a server may have one for each front, and one for the shadow.
#[derive(Clone)]
pub struct Registration {
    pub(crate) name: Text,
    pub(crate) mutates: bool,
    pub(crate) validates: bool,
    pub(crate) on_by_default: bool,
    pub(crate) factory: Factory,
}

impl Registration {
    /// A plugin that only mutates.
    pub fn mutating<P: Mutating>(
        name: &str,
        factory: impl Fn(&Setup) -> Result<P, SetupError> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, true, false, Arc::new(move |setup| Ok((Some(Arc::new(factory(setup)?)), None))))
    }

    /// A plugin that only validates.
    pub fn validating<P: Validating>(
        name: &str,
        factory: impl Fn(&Setup) -> Result<P, SetupError> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, false, true, Arc::new(move |setup| Ok((None, Some(Arc::new(factory(setup)?))))))
    }

    /// A plugin that does both, as one instance.
    pub fn both<P: Mutating + Validating>(
        name: &str,
        factory: impl Fn(&Setup) -> Result<P, SetupError> + Send + Sync + 'static,
    ) -> Self {
        let build = move |setup: &Setup| -> Result<Instance, SetupError> {
            let plugin = Arc::new(factory(setup)?);
            Ok((Some(plugin.clone()), Some(plugin)))
        };
        Self::new(name, true, true, Arc::new(build))
    }

    fn new(name: &str, mutates: bool, validates: bool, factory: Factory) -> Self {
        Self { name: name.into(), mutates, validates, on_by_default: true, factory }
    }

    /// Makes the plugin run only when a flag names it.
    #[must_use]
    pub fn off_by_default(self) -> Self {
        Self { on_by_default: false, ..self }
    }
}

/// Where a plugin goes in the order.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Place<'a> {
    /// Just before the plugin of this name.
    Before(&'a str),
    /// Just after the plugin of this name.
    After(&'a str),
    /// After all others.
    Last,
}

/// Why a plugin cannot be registered.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// The name is taken.
    #[error("admission plugin {0:?} is registered twice")]
    Duplicate(String),
    /// The place refers to no plugin.
    #[error("there is no admission plugin {0:?} to place another beside")]
    NoSuchPlace(String),
}

/// The plugins that can be switched on, in the order that they run. The default has none.
#[derive(Clone, Default)]
pub struct Registry(pub(crate) Vec<Registration>);

impl Registry {
    /// Adds a plugin.
    pub fn add(&mut self, place: Place, plugin: Registration) -> Result<(), RegistryError> {
        let position = |name: &str| {
            self.0
                .iter()
                .position(|known| known.name == name)
                .ok_or_else(|| RegistryError::NoSuchPlace(name.into()))
        };
        if position(&plugin.name).is_ok() {
            return Err(RegistryError::Duplicate(plugin.name.into()));
        }
        let index = match place {
            Place::Before(name) => position(name)?,
            Place::After(name) => position(name)? + 1,
            Place::Last => self.0.len(),
        };
        self.0.insert(index, plugin);
        Ok(())
    }
}
