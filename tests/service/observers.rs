//! Shadow mode and the decision log, which see decisions and have no say in them.

use serde_json::{Value, json};

use crate::support::{
    Launch, Server, WebhookServer, config_map, create, eventually, list, pod, policy, proto,
    webhook_configuration,
};

async fn counted(server: &Server, metric: &str, result: &str, at_least: f64) {
    let label = format!(r#"result="{result}""#);
    eventually(result, async || server.metric(metric, &[&label]).await >= at_least).await;
}

fn with_shadow(objects: &[Value]) -> Launch {
    Launch::new().file("shadow.json", list(objects)).flag("--shadow-state=shadow.json")
}

#[tokio::test]
async fn a_shadow_disagreement_is_counted_and_logged_while_the_answer_stays() {
    let server = with_shadow(&policy("candidate", "false", json!({}))).start().await;
    assert!(server.review(create(&config_map("default"))).await.allowed);
    assert!(server.review(create(&pod("default"))).await.allowed);
    counted(&server, "admitd_shadow_decisions_total", "would_deny", 1.0).await;
    counted(&server, "admitd_shadow_decisions_total", "agreed", 1.0).await;
    server.wait_for_log(r#""source":"candidate""#).await;
    assert_eq!(server.metric("apiserver_validating_admission_policy_check_total", &[]).await, 0.0);

    std::fs::write(server.path("shadow.json"), list(&[crate::support::namespace("new")])).unwrap();
    eventually("the edit", async || {
        assert!(!server.review(create(&pod("new"))).await.allowed);
        server.metric("admitd_shadow_decisions_total", &[r#"result="would_allow""#]).await > 0.0
    })
    .await;
}

#[tokio::test]
async fn a_stuck_shadow_calls_webhooks_as_dry_runs_delays_nothing_and_is_shed() {
    let hooks = WebhookServer::start().await;
    hooks.script(json!({"stuck": [{"fault": "hang"}]}));
    let server =
        with_shadow(&[webhook_configuration("Validating", &[hooks.hook("stuck", json!({}))])]).start().await;
    let mut large = config_map("default");
    large["data"] = json!({"text": "x".repeat(2_000_000)});
    for _ in 0..6 {
        assert!(server.review(create(&large)).await.allowed);
    }
    counted(&server, "admitd_shadow_decisions_total", "shed", 1.0).await;
    eventually("the webhook's call", async || !hooks.calls().is_empty()).await;
    assert_eq!(hooks.calls()[0].body["request"]["dryRun"], true);
}

#[tokio::test]
async fn the_log_has_a_line_for_each_decision_and_no_secret() {
    let rules =
        json!([{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["secrets"]}]);
    let quoting = json!({
        "matchConstraints": {"resourceRules": rules},
        "validations": [{"expression": "false", "messageExpression": "'weak: ' + object.data.password"}],
    });
    let mut server = Launch::new().state(&policy("p", "", quoting)).flag("--decision-log=log").start().await;
    let user = proto::UserInfo { username: "ann\n".into(), ..Default::default() };
    let attributes = Some(proto::Attributes { user_info: Some(user), ..create(&pod("default")) });
    let mut traced = tonic::Request::new(proto::ReviewRequest { attributes, reply: None });
    let trace = "0af7651916cd43dd8448eb211c80319c";
    traced.metadata_mut().insert("traceparent", format!("00-{trace}-b7ad6b7169203331-01").parse().unwrap());
    server.client().review(traced).await.unwrap();
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"password": "hunter22"}});
    assert!(server.review(create(&secret)).await.status.unwrap().message.ends_with("weak: aHVudGVyMjI="));
    server.terminate();
    server.exit().await;

    let log = std::fs::read_to_string(server.path("log")).unwrap();
    let [first, second] =
        &log.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()[..]
    else {
        panic!("{log}");
    };
    assert_eq!(
        json!([first["user"]["username"], first["name"], first["allowed"], first["traceId"]]),
        json!(["ann\n", "web", true, trace])
    );
    assert!(
        first["patch"].as_array().unwrap().iter().any(|operation| operation["path"] == "/spec/tolerations")
    );
    assert_eq!(json!([second["allowed"], second["denial"]["source"]]), json!([false, "p"]));
    assert!(!log.contains("hunter22") && !log.contains("aHVudGVyMjI"), "{log}");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_drops_lines_and_no_decision() {
    let server = Launch::new().flag("--decision-log=/dev/full").start().await;
    assert!(server.review(create(&pod("default"))).await.allowed);
    counted(&server, "admitd_decision_log_lines_total", "dropped", 1.0).await;
}

#[tokio::test]
async fn a_stuck_disk_drops_lines_and_no_decision() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let _never_read = std::fs::File::options().read(true).write(true).open(&pipe).unwrap();
    let server = Launch::new().flag(format!("--decision-log={}", pipe.display())).start().await;
    let user = proto::UserInfo { username: "x".repeat(3_000_000), ..Default::default() };
    for _ in 0..15 {
        let request = proto::Attributes { user_info: Some(user.clone()), ..create(&config_map("default")) };
        assert!(server.review(request).await.allowed);
    }
    counted(&server, "admitd_decision_log_lines_total", "dropped", 1.0).await;
}

#[tokio::test]
async fn the_log_names_who_made_each_change() {
    let hooks = WebhookServer::start().await;
    let label = json!({"op": "add", "path": "/metadata/labels", "value": {"team": "shop"}});
    hooks.script(json!({"labeller": [{"patch": [label]}], "idle": [{}]}));
    let rules =
        json!([{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["pods"]}]);
    let webhooks = ["labeller", "idle"].map(|name| hooks.hook(name, json!({"rules": rules})));
    let state = [webhook_configuration("Mutating", &webhooks)];
    let mut server = Launch::new().state(&state).flag("--decision-log=log").start().await;
    assert_eq!(server.review(create(&pod("default"))).await.steps, []);
    server.terminate();
    server.exit().await;

    let line: Value = serde_json::from_slice(&std::fs::read(server.path("log")).unwrap()).unwrap();
    let changes = line["changes"].as_array().unwrap();
    assert_eq!(
        Value::from_iter(changes.iter().map(|change| change["plugin"].clone())),
        json!(["ServiceAccount", "Priority", "DefaultTolerationSeconds", "MutatingAdmissionWebhook"])
    );
    assert_eq!(
        changes[3],
        json!({"plugin": "MutatingAdmissionWebhook", "source": "labeller.example.com", "patch": [label]})
    );
}

#[tokio::test]
async fn the_shadow_reports_every_policy_that_would_deny() {
    let twice = json!({"validations": [{"expression": "false"}, {"expression": "1 == 2"}]});
    let candidates =
        [policy("b", "", twice), policy("c", "false", json!({})), policy("d", "true", json!({}))];
    let live = policy("a", "object.metadata.namespace == 'default'", json!({}));
    let server = with_shadow(&candidates.concat()).state(&live).start().await;
    assert!(server.review(create(&config_map("default"))).await.allowed);
    assert!(!server.review(create(&config_map("kube-public"))).await.allowed);
    counted(&server, "admitd_shadow_decisions_total", "would_deny", 1.0).await;
    counted(&server, "admitd_shadow_decisions_total", "agreed", 1.0).await;
    for (name, requests) in [("a", 0.0), ("b", 2.0), ("c", 2.0), ("d", 0.0)] {
        let label = format!(r#"policy="{name}""#);
        assert_eq!(server.metric("admitd_shadow_denials_total", &[&label]).await, requests, "{name}");
    }
    server.wait_for_log(r#""source":"b""#).await;
    server.wait_for_log(r#""source":"c""#).await;
}
