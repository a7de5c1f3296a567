//! The authorizer, which policies and some plugins ask what a user may do.

mod authorizer;
pub(crate) mod rbac;

pub(crate) use authorizer::{Answer, Authorizer, Question};
