//! What Kubernetes knows of its kinds: schemas, feature gates, defaults, preparation and quota usage.

pub(crate) mod claim;
mod conversion;
mod defaults;
pub(crate) mod expressions;
mod lint;
mod open_api;
mod prepare;
pub(crate) mod quota;
mod release;
pub(crate) mod resources;
mod schema;
mod served;
mod strategy;
mod token_volume;
mod validation;

pub(crate) use expressions::Age;
pub(crate) use lint::{DeclaredTypes, lint_policy};
pub(crate) use prepare::{generate_name, is_best_effort};
pub(crate) use release::{Behaviour, PerRelease, Release, ServerVersion};
pub use release::{KubernetesVersion, UnknownVersion};
pub(crate) use schema::{
    ApiType, Catalog, CustomResource, ProtobufError, UnknownField, decode_protobuf, not_an_object, transplant,
};
pub(crate) use served::{RuntimeSetting, ServedVersions};
pub(crate) use strategy::Strategy;
pub(crate) use token_volume::TOKEN_PROJECTION;
pub(crate) use validation::{FieldError, Findings};
