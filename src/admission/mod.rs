//! The core of admission: what a plugin is, and how plugins run together. No I/O and no plugin lives here.

mod attributes;
mod budget;
mod chain;
mod context;
mod decision;
mod decorator;
mod exposure;
mod footprint;
mod masking;
mod plugin;
mod policy_run;
mod reinvocation;
mod status;
mod steps;
#[cfg(test)]
mod tests;
mod warnings;

pub use attributes::{Attributes, Operation};
pub(crate) use budget::{Budget, Share};
pub(crate) use chain::{Chain, Link};
pub use context::Context;
pub(crate) use context::ConvertedBack;
pub use decision::{Ask, Charge, Decision, Denial, Outcome, Phase, Step, Undecided};
pub(crate) use decorator::forward_plugin;
pub use decorator::{Decorator, Scope};
pub(crate) use masking::{API_VALIDATION, LEFT_OUT};
pub use plugin::{Mutating, Plugin, Rejection, Target, Validating, Verdict};
pub(crate) use policy_run::{PolicyFailure, PolicyRun};
pub use reinvocation::Reinvocation;
pub(crate) use reinvocation::Reinvoker;
pub use status::Status;
