//! The authorizer, which policies and some plugins ask what a user may do.

mod authorizer;
mod rbac;
mod reviews;
mod source;

pub use authorizer::{Answer, Authorizer, Question};
pub(crate) use source::{Authorization, AuthorizerSource};
