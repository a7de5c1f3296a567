//! The registry, and what the plugins' authors use.

pub(super) mod bound_pod;
#[cfg(test)]
pub(super) mod fake_cluster;
pub(super) mod faults;
pub(super) mod pod;
pub(super) mod registry;
pub(super) mod settings;
pub(super) mod setup;
pub(super) mod tolerations;
