//! The plugins that ask a server: MutatingAdmissionWebhook, ValidatingAdmissionWebhook and ImagePolicyWebhook.
//!
//! The first two read webhook configurations from the state, and share a [`Dispatcher`](dispatcher::Dispatcher).

mod breaker;
mod call;
mod client;
mod dispatcher;
mod hook;
pub(super) mod image_policy;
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

use crate::admission::Context;
use crate::object::{Value, syntax};

/// Takes over the audit annotations of a reply. As in Kubernetes, one with a bad key is dropped.
fn annotate_under(prefix: &str, annotations: &Value, context: &mut Context) {
    for (name, value) in annotations.members() {
        let key = format!("{prefix}/{name}");
        if syntax::qualified_name(&key).is_empty() {
            context.annotate(key, value.text());
        }
    }
}
