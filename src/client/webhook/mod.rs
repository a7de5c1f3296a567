//! The client of admission, conversion and image policy webhooks.

mod client;
mod endpoint;
mod error;
mod origin;
mod users;

pub(crate) use client::Client;
pub(crate) use endpoint::{Endpoint, ServicePort};
pub(crate) use origin::CallOrigin;
pub(crate) use users::Users;
