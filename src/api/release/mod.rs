//! One Kubernetes release, with the feature gates that are in effect. All that differs between releases is reached
//! from here: as a generated table, as a gate, or as a named [`Behaviour`].

mod behaviour;
mod gates;
mod per_release;
mod server_version;
mod tables;
mod version;

use std::fmt;
use std::sync::{Mutex, OnceLock, PoisonError};

pub(crate) use behaviour::Behaviour;
use gates::FeatureGates;
pub(crate) use per_release::PerRelease;
pub(crate) use server_version::ServerVersion;
pub(super) use tables::Generated;
pub use version::{KubernetesVersion, UnknownVersion};

use super::Catalog;
use super::prepare::DisabledFields;
use super::schema::BuiltInTypes;

/// What kube-apiserver of one minor version knows and does, under one value of `--feature-gates`.
pub(crate) struct Release {
    version: KubernetesVersion,
    gates: FeatureGates,
    types: OnceLock<BuiltInTypes>,
    catalog: OnceLock<Catalog>,
    disabled_fields: DisabledFields,
    lacking_plugins: OnceLock<Vec<&'static str>>,
}

impl Release {
    /// Each of `gates` is `Name=true` or `Name=false`. The error says what is wrong with them.
    ///
    /// Every type and store points at its release, so one lives as long as the process, and equal ones are shared.
    pub(crate) fn new(version: KubernetesVersion, gates: &[String]) -> Result<&'static Self, String> {
        Ok(Self::shared(version, FeatureGates::defaults(version).with(gates)?))
    }

    /// The error that [`Self::new`] would give.
    pub(crate) fn check_gates(version: KubernetesVersion, gates: &[String]) -> Result<(), String> {
        FeatureGates::defaults(version).with(gates).map(drop)
    }

    /// A release with its default gates.
    pub(crate) fn of(version: KubernetesVersion) -> &'static Self {
        Self::shared(version, FeatureGates::defaults(version))
    }

    fn shared(version: KubernetesVersion, gates: FeatureGates) -> &'static Self {
        static MADE: Mutex<Vec<&'static Release>> = Mutex::new(Vec::new());
        let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(same) = made.iter().find(|release| release.version == version && release.gates == gates) {
            return same;
        }
        let disabled_fields =
            DisabledFields::new(|name| gates.enabled(name), |behaviour| behaviour.holds_in(version));
        let release = Self {
            version,
            gates,
            disabled_fields,
            types: OnceLock::new(),
            catalog: OnceLock::new(),
            lacking_plugins: OnceLock::new(),
        };
        let release = Box::leak(Box::new(release));
        made.push(release);
        release
    }

    /// To show or record. Decide by [`Self::gate`] or [`Self::has`], never by comparing versions.
    pub(crate) fn version(&self) -> KubernetesVersion {
        self.version
    }

    /// Whether a feature is on. One that only later releases have is off, and one whose gate has been
    /// removed is as its last default left it.
    pub(crate) fn gate(&self, name: &str) -> bool {
        self.gates.enabled(name)
    }

    pub(crate) fn has(&self, behaviour: Behaviour) -> bool {
        behaviour.holds_in(self.version)
    }

    /// The built-in types alone. The schema table is read on first use.
    pub(crate) fn catalog(&'static self) -> &'static Catalog {
        self.catalog.get_or_init(|| Catalog::new(self, []))
    }

    pub(super) fn disabled_fields(&self) -> &DisabledFields {
        &self.disabled_fields
    }

    pub(super) fn types(&'static self) -> &'static BuiltInTypes {
        self.types.get_or_init(|| BuiltInTypes::load(self))
    }

    /// The blocks of a generated table: each a line, and the indented lines after it.
    pub(super) fn table(&self, table: Generated) -> Vec<&'static str> {
        table.blocks(self.version)
    }

    /// Whether this is the name of a plugin that only other releases have.
    pub(crate) fn lacks_plugin(&self, name: &str) -> bool {
        let find = || {
            let name_of = |line: &'static str| line.split(' ').next().unwrap_or_default();
            let own: Vec<_> = self.table(Generated::Plugins).into_iter().map(name_of).collect();
            let all =
                Generated::Plugins.changes(KubernetesVersion::LATEST).filter(|line| !line.starts_with("- "));
            all.map(name_of).filter(|name| !own.contains(name)).collect()
        };
        self.lacking_plugins.get_or_init(find).contains(&name)
    }

    /// The roles and bindings that kube-apiserver creates for itself, a block each.
    pub(crate) fn bootstrap_rbac(&self) -> Vec<&'static str> {
        self.table(Generated::Rbac)
    }
}

impl fmt::Debug for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Release({})", self.version())
    }
}

/// 1.34 with its default gates.
impl Default for &'static Release {
    fn default() -> Self {
        Release::of(KubernetesVersion::default())
    }
}

#[cfg(test)]
impl Release {
    pub(crate) fn for_tests() -> &'static Self {
        Default::default()
    }
}
