//! State from files: those of `--state`, and plugins' static manifests.

mod changes;
pub(crate) mod complete;
mod layers;
mod load;
mod pipes;
mod poller;
mod polling;
mod source;
mod static_manifests;
#[cfg(test)]
mod tests;

pub(crate) use layers::{Layer, load_layers};
pub(crate) use pipes::Pipes;
pub(crate) use poller::Poller;
pub(crate) use polling::Polling;
pub(crate) use source::{StateFiles, Update};
pub(crate) use static_manifests::StaticManifests;
