//! A caller that goes away takes its work along.

use std::time::Duration;

use serde_json::json;
use tonic::Code;

use crate::support::{Launch, config_map, create, eventually, policy, proto};

#[tokio::test]
async fn an_expression_stops_when_its_caller_hangs_up() {
    // Kubernetes charges next to nothing for this comparison, so only the deadline would end it.
    let endless = "!has(object.a) || lists.range(50000).all(i, object.a == object.b)";
    let mut validations = vec![json!({"expression": endless}); 10];
    validations.push(json!({"expression": "lists.range(20000).all(i, i >= 0)"}));
    let server = Launch::new().state(&policy("p", "", json!({"validations": validations}))).start().await;
    let review = |object: &serde_json::Value, seconds| {
        let attributes = Some(create(object));
        let mut call = tonic::Request::new(proto::ReviewRequest { attributes, reply: None });
        call.set_timeout(Duration::from_secs(seconds));
        let mut client = server.client();
        tokio::spawn(async move { client.review(call).await })
    };
    let ordinary = config_map("default");
    let mut slow = ordinary.clone();
    slow["a"] = json!([vec![0; 10_000]]);
    slow["b"] = slow["a"].clone();

    let threads = 2 * std::thread::available_parallelism().unwrap().get();
    let callers: Vec<_> = (0..threads).map(|_| review(&slow, 60)).collect();
    eventually("every thread taken", async || {
        review(&ordinary, 1).await.unwrap().is_err_and(|status| status.code() == Code::Unavailable)
    })
    .await;

    callers.iter().for_each(|caller| caller.abort());
    assert!(review(&ordinary, 40).await.unwrap().unwrap().into_inner().decision.unwrap().allowed);
}
