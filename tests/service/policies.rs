//! What the recordings cannot show of policies: bad ones, reloads, explanations, metrics and heavy work.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Launch, config_map, create, eventually, list, policy, proto};

const CHECKS: &str = "apiserver_validating_admission_policy_check_total";

fn request() -> proto::Attributes {
    create(&config_map("default"))
}

#[tokio::test]
async fn a_policy_that_does_not_compile_is_refused_with_its_name_field_and_position() {
    let variable = json!({"variables": [{"name": "v", "expression": "true &&\n  nope"}]});
    for (expression, spec, expected) in [
        (
            "1 +",
            json!({}),
            "spec.validations[0].expression: compilation failed: ERROR: <input>:1:4: Syntax error",
        ),
        ("object.shout()", json!({}), "<input>:1:13: undeclared reference to 'shout'"),
        ("params.a", json!({}), "<input>:1:1: undeclared reference to 'params'"),
        ("'a'.startsWith()", json!({}), "<input>:1:15: found no matching overload for 'startsWith'"),
        (
            "true",
            variable,
            "spec.variables[0].expression: compilation failed: ERROR: <input>:2:3: undeclared",
        ),
    ] {
        let said = Launch::new().state(&policy("strict", expression, spec)).refusal().await;
        assert!(["state.json:1", "strict", expected].iter().all(|part| said.contains(part)), "{said}");
    }
}

#[tokio::test]
async fn a_bad_edit_keeps_the_last_good_policy() {
    let server = Launch::new().state(&policy("p", "false", json!({}))).start().await;
    let save =
        |expression| std::fs::write(server.path("state.json"), list(&policy("p", expression, json!({}))));
    save("nope").unwrap();
    server.wait_for_log("undeclared reference").await;
    assert!(!server.review(request()).await.allowed);
    save("true").unwrap();
    eventually("the new policy", async || server.review(request()).await.allowed).await;
}

#[tokio::test]
async fn a_binding_without_its_policy_is_reported() {
    let [_, binding] = policy("lost", "false", json!({}));
    let server = Launch::new().state(&[binding]).start().await;
    assert!(server.review(request()).await.allowed);
    assert!(
        server.log().lines().any(|line| line.contains("WARN") && line.contains("lost")),
        "{}",
        server.log()
    );
}

#[tokio::test]
async fn policies_run_in_name_order_each_with_a_step_and_a_count() {
    let state = [
        policy("e-denies-too", "false", json!({})),
        policy("d-denies", "false", json!({})),
        policy("c-fails", "object.absent", json!({"failurePolicy": "Ignore"})),
        policy("b-skipped", "false", json!({"matchConditions": [{"name": "never", "expression": "false"}]})),
        policy("a-passes", "true", json!({})),
    ];
    let server = Launch::new().state(&state.concat()).start().await;
    let reply = proto::ReplyOptions { explain: true, ..Default::default() };
    let decision = server.try_review(request(), reply).await.unwrap();
    assert!(decision.status.unwrap().message.contains("'d-denies'"));
    let steps = decision.steps.iter().filter(|step| !step.source.is_empty());
    let steps: Vec<_> = steps.map(|step| format!("{:?} {}", step.outcome(), step.detail)).collect();
    assert_eq!(
        steps,
        [
            "Passed binding a-passes",
            r#"Skipped binding b-skipped: matchCondition "never" is false"#,
            "FailedOpen binding c-fails: expression 'object.absent' resulted in error: no such key: absent",
            "Denied binding d-denies: failed expression: false",
            "Denied binding e-denies-too: failed expression: false",
        ]
    );
    assert_eq!(server.metric(CHECKS, &[r#"enforcement_action="deny""#]).await, 2.0);
    assert_eq!(server.metric(CHECKS, &[r#"enforcement_action="allow""#, r#"policy="c-fails""#]).await, 1.0);
}

#[tokio::test]
async fn a_heavy_policy_ends_at_the_deadline_undecided_while_others_are_answered() {
    let heavy =
        "object.metadata.name != 'heavy' || lists.range(350).all(a, lists.range(350).all(b, a + b >= 0))";
    let spec = json!({"failurePolicy": "Ignore", "validations": vec![json!({"expression": heavy}); 8]});
    let state: Vec<Value> =
        (0..50).flat_map(|number| policy(&format!("p{number}"), "", spec.clone())).collect();
    let server = Launch::new().state(&state).env("TOKIO_WORKER_THREADS", "1").start().await;
    let mut object = config_map("default");
    object["metadata"]["name"] = "heavy".into();
    let call = |timeout| {
        let mut call =
            tonic::Request::new(proto::ReviewRequest { attributes: Some(create(&object)), reply: None });
        call.set_timeout(timeout);
        let mut client = server.client();
        tokio::spawn(async move { client.review(call).await })
    };

    let running = call(Duration::from_mins(1));
    eventually("the heavy call", async || server.metric("admitd_calls_in_flight", &[]).await == 1.0).await;
    assert!(server.review(request()).await.allowed && !running.is_finished());
    running.abort();

    assert!(call(Duration::from_millis(300)).await.unwrap().is_err());
    eventually("the work's end", async || server.metric("admitd_calls_in_flight", &[]).await == 0.0).await;
    assert_eq!(server.metric("admitd_call_duration_seconds_count", &[r#"result="allowed""#]).await, 1.0);
}
