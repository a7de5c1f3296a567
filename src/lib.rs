//! Kubernetes' admission chain, outside kube-apiserver.

pub(crate) mod cel;
pub mod object;
