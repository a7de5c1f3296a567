//! What webhooks and policies share: the matcher, match conditions and the CEL runner.

pub(crate) mod conversion;
pub(crate) mod expressions;
pub(crate) mod matcher;
