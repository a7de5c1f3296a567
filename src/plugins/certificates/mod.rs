//! The plugins of the `certificates.k8s.io` group.

mod pem;
pub(super) mod signer;
mod subject;
pub(super) mod subject_restriction;

pub(super) use subject::Subject;

pub(super) const GROUP: &str = "certificates.k8s.io";
pub(super) const REQUESTS: &str = "certificatesigningrequests";
