//! Where the state comes from: files that change, and a cluster that wants credentials.

mod context;
mod credentials;
mod reload;
mod static_manifests;
