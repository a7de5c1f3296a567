//! Kubernetes objects: the JSON document and what can be done with one.

mod aggregate;
mod compact;
mod heap;
mod identity;
mod json;
pub(crate) mod key;
mod map;
mod meta;
pub(crate) mod patch;
mod quantity;
mod quote;
pub(crate) mod secret;
mod selector;
mod size;
pub(crate) mod syntax;
mod uid;
mod value;
mod visible;

pub(crate) use aggregate::aggregate;
pub use identity::{GroupVersionKind, GroupVersionResource, UserInfo};
pub use json::JsonError;
pub(crate) use json::Source;
pub use map::Map;
pub use quantity::{Quantity, QuantityError};
pub(crate) use quote::quote;
pub use selector::{Selector, SelectorError};
pub(crate) use size::{Growth, MAX_DEFAULTED_BYTES, MAX_GROWN_BYTES, Outgrown};
pub(crate) use uid::new_uid;
pub use value::{List, Text, Value};
pub(crate) use visible::{visible, visible_json};

/// The most JSON text that one object may take, as in kube-apiserver.
pub(crate) const MAX_OBJECT_BYTES: usize = 3 * 1024 * 1024;
/// The deepest that objects and lists may nest. Code that recurses over a document relies on it.
pub(crate) const MAX_DEPTH: usize = 256;

/// Builds a [`Value`] from JSON syntax, by way of `serde_json::json!`. Not for hot paths.
macro_rules! document {
    ($($json:tt)+) => { $crate::object::Value::from(::serde_json::json!($($json)+)) };
}
pub(crate) use document;

/// Settings for a property test that tries the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(134), failure_persistence: None, ..Config::default() }
}
