//! Kubernetes' admission chain, outside kube-apiserver.

pub mod object;
