//! The plugins that ask a server: MutatingAdmissionWebhook, ValidatingAdmissionWebhook and ImagePolicyWebhook.
//!
//! The first two read webhook configurations from the state, and share a [`Dispatcher`](dispatcher::Dispatcher).

mod breaker;
mod call;
mod dispatcher;
mod failure;
mod hook;
pub(super) mod image_policy;
mod line;
mod metrics;
pub(super) mod mutating;
mod reply;
mod review;
mod selector;
mod settings;
#[cfg(test)]
mod tests;
pub(super) mod validating;

pub(super) use settings::WebhookSettings;
