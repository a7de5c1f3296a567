//! One object of the state.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::Kind;
use super::fields::{Fields, keep};
use crate::api::{PerRelease, Release};
use crate::object::Value;

/// Where an object came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The embedded default, or what a controller would have added.
    Implied,
    File {
        path: Arc<Path>,
        line: usize,
        hand_written: bool,
    },
    /// From a plugin's `staticManifestsDir`.
    StaticManifest {
        path: Arc<Path>,
        line: usize,
    },
    Cluster,
    /// From `--store`.
    Store,
    /// From one request's `context`.
    Context,
}

impl Origin {
    pub(crate) fn is_static(&self) -> bool {
        matches!(self, Self::StaticManifest { .. })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Implied => formatter.write_str("the embedded default"),
            Self::File { path, line, .. } | Self::StaticManifest { path, line } => {
                write!(formatter, "{}:{line}", path.display())
            }
            Self::Cluster => formatter.write_str("the cluster"),
            Self::Store => formatter.write_str("the store"),
            Self::Context => formatter.write_str("the request's context"),
        }
    }
}

/// The form that objects of one kind are turned into when they load, so that no request pays for it.
pub(crate) trait Compiled: Send + Sync + 'static {
    const KIND: Kind;

    /// Each fault names a field and a cause. A file with any is refused. An object from a cluster cannot be
    /// refused, so the result must also say how a faulty one behaves.
    fn compile(object: &Value, faults: &mut Vec<String>) -> Self;
}

/// The same for a form that depends on the release, as one that holds CEL does.
pub(crate) trait CompiledForRelease: Send + Sync + 'static {
    const KIND: Kind;
    const IS_SAME_FOR_EVERY_RELEASE: bool = false;

    fn compile_for(object: &Value, release: &'static Release, faults: &mut Vec<String>) -> Self;
}

impl<T: Compiled> CompiledForRelease for T {
    const KIND: Kind = <T as Compiled>::KIND;
    const IS_SAME_FOR_EVERY_RELEASE: bool = true;

    fn compile_for(object: &Value, _: &'static Release, faults: &mut Vec<String>) -> Self {
        T::compile(object, faults)
    }
}

/// An object of the state. It dereferences to its document.
pub struct Stored {
    object: Value,
    origin: Origin,
    compiled: OnceLock<Arc<dyn Any + Send + Sync>>,
    /// None if plugins read all of it.
    trimmed: OnceLock<Option<Arc<Self>>>,
}

impl Stored {
    pub(crate) fn new(object: Value, origin: Origin) -> Arc<Self> {
        Arc::new(Self { object, origin, compiled: OnceLock::new(), trimmed: OnceLock::new() })
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The object as it would have come from a cluster, so that a plugin that reads more than it has named
    /// fails with files too.
    pub(super) fn trimmed(self: Arc<Self>, fields: &Fields) -> Arc<Self> {
        let trim = || {
            let paths = fields.paths().filter(|_| self.origin != Origin::Cluster)?;
            Some(Self::new(keep(&self.object, &paths), self.origin.clone()))
        };
        self.trimmed.get_or_init(trim).clone().unwrap_or(self)
    }

    /// The compiled form. A kind has only one; any other would be made anew on each call.
    pub(crate) fn compiled<T: Compiled>(&self) -> Arc<T> {
        self.compiled_by(|| Arc::new(T::compile(&self.object, &mut Vec::new())))
    }

    /// `release` is that of the store which holds the object.
    pub(crate) fn compiled_for<T: CompiledForRelease>(&self, release: &'static Release) -> Arc<T> {
        self.kept_for(release, || Arc::new(T::compile_for(&self.object, release, &mut Vec::new())))
    }

    /// An object outlives an upgrade of its cluster, and is compiled again for the new release.
    fn kept_for<T: CompiledForRelease>(&self, release: &Release, compile: impl Fn() -> Arc<T>) -> Arc<T> {
        if T::IS_SAME_FOR_EVERY_RELEASE {
            return self.compiled_by(compile);
        }
        self.compiled_by(|| Arc::new(PerRelease::default())).get_or_init(release, compile).clone()
    }

    fn compiled_by<T: Send + Sync + 'static>(&self, compile: impl Fn() -> Arc<T>) -> Arc<T> {
        self.compiled.get_or_init(|| compile()).clone().downcast().unwrap_or_else(|_| compile())
    }

    /// Compiles ahead of use, and returns the faults.
    pub(super) fn precompile<T: CompiledForRelease>(&self, release: &'static Release) -> Vec<String> {
        let mut faults = Vec::new();
        let compiled = Arc::new(T::compile_for(&self.object, release, &mut faults));
        self.kept_for(release, || compiled.clone());
        faults
    }
}

impl Deref for Stored {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.object
    }
}
