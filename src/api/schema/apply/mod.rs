//! The structured merge of an apply configuration into an object, without field ownership.

mod check;
mod merge;
mod place;
#[cfg(test)]
mod tests;
mod transplant;

use self::place::Place;
pub(crate) use self::transplant::transplant;
use super::ApiType;
use crate::api::Behaviour;
use crate::object::Value;

/// Why an apply configuration cannot be merged, in kube-apiserver's words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MergeError {
    #[error("failed to convert patch object to typed object: {0}")]
    Configuration(String),
    #[error("invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: {}", .0.join(", "))]
    Atomic(Vec<String>),
    #[error("failed to convert original object to typed object: {0}")]
    Live(String),
}

impl ApiType {
    /// Merges as a MutatingAdmissionPolicy's ApplyConfiguration does. Nothing is ever removed.
    ///
    /// The configuration's `apiVersion` and `kind` do not count, and a `null` in it is a fault.
    /// The result still needs [`Self::normalize_patched`].
    pub(crate) fn apply(&self, live: &Value, configuration: &Value) -> Result<Value, MergeError> {
        let root = Place::root(self.node());
        let mut configuration = configuration.clone();
        configuration.remove("apiVersion");
        configuration.remove("kind");
        check::configuration(root, &configuration).map_err(MergeError::Configuration)?;
        let atomics = check::atomics(root, &configuration);
        if !atomics.is_empty() {
            return Err(MergeError::Atomic(atomics));
        }
        check::live(root, live, self.release.has(Behaviour::AppliesOverRepeatedKeys))
            .map_err(MergeError::Live)?;
        Ok(merge::merge(root, live, &configuration))
    }
}
