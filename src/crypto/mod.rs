//! TLS as Go's library practises it: the process's one rustls provider, whom to trust, and what to show.

mod identity;
mod leaf;
mod provider;
mod roots;
#[cfg(test)]
mod tests;
mod trust;

pub(crate) use identity::{IdentityError, identity};
pub(crate) use provider::{provider, sha256};
pub(crate) use roots::Roots;
pub(crate) use trust::Trust;
