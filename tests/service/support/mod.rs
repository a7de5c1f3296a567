//! What the tests share: the generated client, a server process, and small builders.

mod credentials;
mod held_call;
mod policy;
mod server;
mod webhook;

#[allow(clippy::all, clippy::allow_attributes_without_reason, dead_code, reason = "generated")]
pub mod proto {
    tonic::include_proto!("admitd.v1");
}

use std::time::Duration;

pub use credentials::{Credentials, crypto};
pub use held_call::HeldCall;
pub use policy::policy;
use serde_json::{Value, json};
pub use server::{Client, Launch, Server, admitd, signal};
pub use webhook::{WebhookServer, webhook_configuration};

/// How long a test waits for something that should happen at once, on a machine that may be very busy.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `check` holds.
pub async fn eventually(what: &str, mut check: impl AsyncFnMut() -> bool) {
    let poll = async {
        while !check().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, poll).await.unwrap_or_else(|_| panic!("never saw: {what}"));
}

pub fn create(object: &Value) -> proto::Attributes {
    let operation = proto::Operation::Create.into();
    proto::Attributes { operation, object: object.to_string(), ..Default::default() }
}

pub fn pod(namespace: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": namespace},
        "spec": {"containers": [{"name": "app", "image": "web:1"}]},
    })
}

pub fn config_map(namespace: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c", "namespace": namespace}})
}

pub fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

/// A ResourceQuota named `plan`.
pub fn quota(namespace: &str, hard: Value) -> Value {
    let metadata = json!({"name": "plan", "namespace": namespace});
    json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": hard}})
}

pub fn list(items: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}
