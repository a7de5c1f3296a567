//! What a plugin is.

use async_trait::async_trait;

use super::{Attributes, Context, Operation, Phase, Status, Undecided};
use crate::object::{GroupVersionResource, Outgrown};
use crate::state::Store;

/// A class of requests: all that is known of one before its body is read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Target<'a> {
    /// The phase that is asked about.
    pub phase: Phase,
    /// What the request does.
    pub operation: Operation,
    /// The endpoint.
    pub resource: &'a GroupVersionResource,
    /// Empty for the resource itself.
    pub subresource: &'a str,
}

impl Target<'_> {
    /// Whether this is the given resource itself, at any version, and none of its subresources.
    pub fn is(&self, group: &str, resource: &str) -> bool {
        self.subresource.is_empty() && self.resource.is(group, resource)
    }
}

/// Which requests concern a plugin.
pub trait Plugin: Send + Sync + 'static {
    /// Whether the plugin acts on this operation. The chain skips it otherwise.
    fn handles(&self, operation: Operation) -> bool;

    /// Whether it acts on this resource in this phase, whatever the state. The chain skips it otherwise.
    fn covers(&self, _target: &Target) -> bool {
        true
    }

    /// Whether, with this state, a request that it covers could be changed, refused, warned about or annotated.
    /// This only narrows the answer of `Handles`; the chain calls the plugin regardless.
    fn has_work(&self, _target: &Target, _store: &Store) -> bool {
        true
    }
}

/// A plugin that may change the object.
#[async_trait]
pub trait Mutating: Plugin {
    /// Changes `request.object`, or refuses the request. It may run twice, so it must be idempotent.
    async fn admit(&self, request: &mut Attributes, context: &mut Context) -> Verdict;
}

/// A plugin that judges the final object.
#[async_trait]
pub trait Validating: Plugin {
    /// Passes or refuses the request.
    async fn validate(&self, request: &Attributes, context: &mut Context) -> Verdict;
}

/// A plugin's answer.
pub type Verdict = Result<(), Rejection>;

/// Why a request goes no further.
#[derive(Debug)]
pub enum Rejection {
    /// The request is refused.
    Denied(Box<Status>),
    /// There is no decision, and the caller gets an error.
    Undecided(Undecided),
}

impl From<Status> for Rejection {
    fn from(status: Status) -> Self {
        Self::Denied(Box::new(status))
    }
}

impl From<Undecided> for Rejection {
    fn from(cause: Undecided) -> Self {
        Self::Undecided(cause)
    }
}

impl From<Outgrown> for Undecided {
    fn from(outgrown: Outgrown) -> Self {
        Self::invalid("object", outgrown)
    }
}

impl From<Outgrown> for Rejection {
    fn from(outgrown: Outgrown) -> Self {
        Undecided::from(outgrown).into()
    }
}
