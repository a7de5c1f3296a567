//! admitd as an HTTPS client of API servers, webhooks and collectors, with a kubeconfig's credentials.

mod credential;
mod credentials;
mod exec;
pub(crate) mod grpc;
mod kubeconfig;
mod transport;
pub(crate) mod webhook;

pub(crate) use credentials::Credentials;
pub(crate) use kubeconfig::{decode_bytes, read_kubeconfig};
pub(crate) use transport::{Server, Transport, transport};
