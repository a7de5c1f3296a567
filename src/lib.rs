//! Kubernetes' admission chain, outside kube-apiserver.
//!
//! [`Builder`] turns a [`Registry`](plugins::Registry) of plugins into an [`Engine`], which decides requests.
//! [`cli::run`] is the `admitd` command, with any plugins of your own; `examples/own_plugin.rs` adds one.
//!
//! ```
//! use admitd::admission::{Ask, Attributes, Operation};
//! use admitd::{Builder, object::Value, plugins::Registry};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let engine = Builder::new(Registry::built_in()).build().await?;
//! let map = Value::parse(r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c","namespace":"x"}}"#)?;
//! let decision = engine.decide(Attributes::new(Operation::Create, map), Ask::default()).await?;
//! assert_eq!(decision.denials[0].status.message, r#"namespaces "x" not found"#);
//! # Ok(())
//! # }
//! ```

pub mod admission;
mod api;
pub mod authz;
mod cel;
mod check;
pub mod cli;
mod client;
mod crypto;
mod engine;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod manifest;
pub mod object;
pub mod plugins;
mod rules;
mod server;
pub mod state;
mod telemetry;
pub mod testing;

pub use api::{KubernetesVersion, UnknownVersion};
/// For implementing [`Mutating`](admission::Mutating) and [`Validating`](admission::Validating).
pub use async_trait::async_trait;
pub use engine::{Builder, Engine, Handles, StartError};
/// For [`Setup::meter`](plugins::Setup::meter), at the version that admitd uses.
pub use opentelemetry;
