//! Configuration, identity and the cluster's own kinds.

pub(super) mod config;
pub(super) mod flow_control;
pub(super) mod limit_range;
pub(super) mod node;
pub(super) mod quota;
pub(super) mod rbac;
pub(super) mod small;
