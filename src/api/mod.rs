//! What Kubernetes knows of its kinds: schemas, feature gates, defaults, preparation and quota usage.

pub(crate) mod claim;
mod defaults;
pub(crate) mod expressions;
mod prepare;
pub(crate) mod quota;
mod release;
pub(crate) mod resources;
mod schema;

pub(crate) use expressions::Age;
pub(crate) use prepare::{DisabledFields, generate_name, is_best_effort, name_requester, prepare};
pub(crate) use release::{Behaviour, Release};
pub use release::{KubernetesVersion, UnknownVersion};
pub(crate) use schema::{
    ApiType, Catalog, CustomResource, ProtobufError, UnknownField, decode_protobuf, transplant,
};
