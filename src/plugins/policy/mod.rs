//! ValidatingAdmissionPolicy and MutatingAdmissionPolicy. They differ only in their [`Rules`]; matching,
//! bindings and params are the same for both.

mod binding;
mod bound;
mod definition;
mod dispatcher;
mod metrics;
pub(super) mod mutating;
mod params;
mod static_manifests;
pub(super) mod validating;

pub(super) use static_manifests::load_static_manifests;

use crate::cel::{Environment, Variables};
use crate::object::Value;
use crate::state::Kind;

/// What a policy does to the requests that it matches.
trait Rules: Send + Sync + Sized + 'static {
    const POLICY: Kind;
    const BINDING: Kind;
    /// Whether a binding says what becomes of a failure.
    const HAS_ACTIONS: bool;
    const HANDLES_DELETE: bool;

    fn compile(
        spec: &Value,
        environment: &Environment,
        variables: Variables,
        faults: &mut Vec<String>,
    ) -> Self;
}
