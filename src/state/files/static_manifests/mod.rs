//! A plugin's `staticManifestsDir`: policies or webhook configurations that no API can change.

mod metrics;
mod rules;
mod source;

pub(crate) use source::StaticManifests;
