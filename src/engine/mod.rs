//! Puts options, configuration, registry and state together into engines.

mod builder;
mod chains;
mod configuration;
mod configure;
mod context;
mod decide;
mod entry;
mod ledger;
mod options;
mod release;
mod selection;
mod served;
mod sources;
#[cfg(test)]
mod tests;
mod upgrade;
mod validation;

pub(crate) use builder::{Assembly, ChainOptions};
pub use builder::{Builder, StartError};
pub(crate) use context::check_context;
pub use decide::{Engine, Handles};
pub(crate) use options::Options;
pub(crate) use release::SNAPSHOT_MARK;
pub(crate) use selection::Selection;
pub(crate) use validation::Validation;
