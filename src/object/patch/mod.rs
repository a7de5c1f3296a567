//! JSON Patch (RFC 6902) and JSON merge patch (RFC 7386).

mod apply;
mod diff;
mod limits;
mod merge;

pub(crate) use apply::{ApplyError, Patch, apply};
pub(crate) use diff::{Operation, diff};
pub(crate) use limits::check_limits;
pub(crate) use merge::merge;

#[cfg(test)]
mod tests;
