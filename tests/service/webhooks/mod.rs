//! What the recordings cannot show of webhooks: faults, the client, explanations and the image policy.

mod client;
mod conversion;
mod dispatch;
mod faults;
mod image_policy;

use serde_json::Value;

use crate::support::{Launch, Server, config_map, create, proto, webhook_configuration};

const FAIL_OPENS: &str = "apiserver_admission_webhook_fail_open_count";
const REJECTIONS: &str = "apiserver_admission_webhook_rejection_count";
const REQUESTS: &str = "apiserver_admission_webhook_request_total";

fn launch(phase: &str, webhooks: &[Value]) -> Launch {
    Launch::new().state(&[webhook_configuration(phase, webhooks)])
}

fn new_config_map() -> proto::Attributes {
    create(&config_map("default"))
}

/// Empty if the request is allowed.
fn message(decision: &proto::Decision) -> &str {
    assert_eq!(decision.allowed, decision.status.is_none());
    decision.status.as_ref().map_or("", |status| &status.message)
}

async fn denial(server: &Server) -> String {
    message(&server.review(new_config_map()).await).into()
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
