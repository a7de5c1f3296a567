//! The calls as JSON over HTTP, on the gRPC listener.

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::{Launch, Server, config_map, create, eventually, namespace, pod, policy, proto};

const JSON: &str = "Content-Type: application/json\r\n";

/// The status code, the headers and the body. `line` is a method and a path.
async fn send(server: &Server, line: &str, headers: &str, body: &str) -> (u16, String, String) {
    let mut stream = TcpStream::connect(server.address("--listen")).await.unwrap();
    let request = format!("{line} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await.unwrap();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    (reply[9..12].parse().unwrap(), head.into(), body.into())
}

async fn call(server: &Server, name: &str, request: Value) -> Value {
    let (code, _, body) = send(server, &format!("POST /v1/{name}"), JSON, &request.to_string()).await;
    assert_eq!(code, 200, "{body}");
    serde_json::from_str(&body).unwrap()
}

fn creation(object: Value) -> Value {
    json!({"attributes": {"operation": "CREATE", "object": object}})
}

#[tokio::test]
async fn objects_and_patches_are_json_and_those_of_grpc() {
    let server = Launch::new().start().await;
    let mut sent = pod("default");
    // Otherwise each call mounts a volume with a random name.
    sent["spec"]["automountServiceAccountToken"] = false.into();
    let admitted: Value = serde_json::from_str(&server.review(create(&sent)).await.object).unwrap();
    for name in ["admit", "review"] {
        assert_eq!(call(&server, name, creation(sent.clone())).await["decision"]["object"], admitted);
    }
    let decision = call(&server, "validate", creation(admitted.clone())).await["decision"].take();
    assert_eq!((&decision["allowed"], &decision["object"]), (&json!(true), &Value::Null));

    let mut request = creation(sent.clone());
    request["reply"] = json!({"patch": true, "explain": true});
    let mut decision = call(&server, "review", request).await["decision"].take();
    let patch: json_patch::Patch = serde_json::from_value(decision["patch"].take()).unwrap();
    json_patch::patch(&mut sent, &patch).unwrap();
    assert_eq!(sent, admitted);
    let steps = decision["steps"].as_array().unwrap();
    let step = steps.iter().find(|step| step["outcome"] == "OUTCOME_MUTATED").unwrap();
    assert!(step["phase"] == "PHASE_ADMIT" && step["patch"][0]["op"].is_string(), "{step}");
}

#[tokio::test]
async fn every_attribute_reaches_the_rules_and_a_denial_is_logged_and_counted() {
    let seen = "[request.namespace, request.name, request.userInfo.username, request.userInfo.uid, \
        request.userInfo.groups[0], request.userInfo.extra.k[0], string(request.dryRun), \
        string(request.options.fieldManager), string(oldObject.data.v), namespaceObject.metadata.name].join(' ')";
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["configmaps"]});
    let validation = json!({"expression": "false", "messageExpression": seen});
    let spec = json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]});
    let server = Launch::new().state(&policy("p", "", spec)).flag("--decision-log=decisions").start().await;
    let attributes = json!({
        "uid": "u-1", "operation": "OPERATION_UPDATE", "namespace": "acme", "name": "c", "subresource": null,
        "kind": {"version": "v1", "kind": "ConfigMap"}, "resource": {"version": "v1", "resource": "configmaps"},
        "object": {}, "old_object": {"data": {"v": "old"}}, "options": {"fieldManager": "me"}, "dryRun": true,
        "userInfo": {"username": "ann", "uid": "7", "groups": ["ops"], "extra": {"k": ["x"]}},
        "context": [namespace("acme")], "minRevision": "0",
    });
    let request = json!({"attributes": attributes, "reply": {"allViolations": true}});
    let decision = call(&server, "review", request).await["decision"].take();
    let status = &decision["status"];
    assert!(status["message"].as_str().unwrap().ends_with("acme c ann 7 ops x true me old acme"), "{status}");
    assert_eq!((&decision["allowed"], &status["code"]), (&json!(false), &json!(422)));
    assert_eq!(status["details"]["name"], "c");
    assert_eq!(decision["deniedBy"], "ValidatingAdmissionPolicy");
    assert_eq!(decision["violations"][0]["status"], *status);

    let labels = [r#"call="Review""#, r#"result="denied""#];
    assert_eq!(server.metric("admitd_call_duration_seconds_count", &labels).await, 1.0);
    let logged =
        async || std::fs::read_to_string(server.path("decisions")).unwrap().contains(r#""uid":"u-1""#);
    eventually("the line in the decision log", logged).await;
}

#[tokio::test]
async fn a_decision_has_every_field_of_the_proto() {
    let server = Launch::new().start().await;
    let quota = json!({
        "apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q", "namespace": "default"},
        "spec": {"hard": {"configmaps": "1"}},
    });
    let mut request = creation(config_map("default"));
    request["attributes"]["context"] = json!([quota]);
    let decision = call(&server, "review", request).await["decision"].take();
    assert_eq!(
        decision["charges"],
        json!([{"namespace": "default", "quota": "q", "amounts": {"configmaps": "1"}}])
    );

    let fields = regex::Regex::new(r"(\w+): ").unwrap();
    let debug = format!("{:?}", proto::Decision::default());
    let mut in_proto: Vec<_> = fields.captures_iter(&debug).map(|found| found[1].replace('_', "")).collect();
    let mut in_json: Vec<_> = decision.as_object().unwrap().keys().map(|key| key.to_lowercase()).collect();
    in_proto.sort();
    in_json.sort();
    assert_eq!(in_json, in_proto);
}

#[tokio::test]
async fn handles_answers_for_a_resource() {
    let launch = Launch::new().flag("--only-admission-plugins=ValidatingAdmissionPolicy");
    let server = launch.state(&policy("p", "true", json!({}))).start().await;
    for (resource, validates) in [("configmaps", true), ("secrets", false)] {
        let request = json!({"operation": "CREATE", "resource": {"version": "v1", "resource": resource}});
        let expected = json!({"handles": validates, "mutates": false, "validates": validates});
        assert_eq!(call(&server, "handles", request).await, expected);
    }
}

#[tokio::test]
async fn what_cannot_be_decided_is_a_problem_that_names_the_cause() {
    let server = Launch::new().start().await;
    let good = creation(config_map("default")).to_string();
    let with = |fields: &str| format!(r#"{{"attributes": {{"operation": "CREATE", {fields}}}}}"#);
    let sized = |bytes| with(&format!(r#""object": {{"a": "{}"}}"#, "x".repeat(bytes)));
    let nested = with(&format!(r#""object": {}{}"#, "[".repeat(100_000), "]".repeat(100_000)));
    let bodies = [
        (String::new(), 400, "EOF while parsing"),
        ("{}".into(), 400, "attributes: required"),
        (format!("{good}{good}"), 400, "trailing characters"),
        (good.replace("CREATE", "create"), 400, "attributes.operation: unknown variant `create`"),
        (with(r#""dryrun": true"#), 400, "unknown field `dryrun`"),
        (with(r#""dryRun": true, "dry_run": false"#), 400, "duplicate field `dryRun`"),
        (with(r#""minRevision": -1"#), 400, "attributes.minRevision: expected a whole number"),
        (with(r#""object": "{}""#), 400, "object: expected a JSON object, found string"),
        (with(r#""object": {"a": 1, "a": 2}"#), 400, "object: invalid JSON: duplicate key"),
        (nested, 400, "nested deeper than 256 levels"),
        (sized(3 << 20), 413, "more than the limit of 3145728"),
        (sized(8 << 20), 413, "more than the limit of 8388608"),
    ];
    let also = |header| format!("{JSON}{header}\r\n");
    let heads = [
        ("GET /v1/review", JSON.into(), 405, "does not allow this method"),
        ("POST /v1/reviews", JSON.into(), 404, "expected /v1/admit"),
        ("POST /v1/undo", JSON.into(), 400, "unknown field `attributes`"),
        ("POST /v1/review", String::new(), 415, "must be application/json"),
        ("POST /v1/review", also("Content-Encoding: gzip"), 415, "content-encoding"),
        ("POST /v1/review", also("Origin: http://example.com"), 403, "a browser's"),
        ("POST /v1/review", also("Grpc-Timeout: 0n"), 504, "the deadline passed"),
    ];
    let by_body = bodies.map(|(body, code, cause)| ("POST /v1/review", JSON.to_owned(), body, code, cause));
    let by_head = heads.map(|(line, headers, code, cause)| (line, headers, good.clone(), code, cause));
    for (line, headers, body, expected, cause) in by_body.into_iter().chain(by_head) {
        let (code, head, body) = send(&server, line, &headers, &body).await;
        let problem: Value = serde_json::from_str(&body).unwrap();
        assert!(head.contains("content-type: application/problem+json"), "{head}");
        assert!(code == expected && problem["detail"].as_str().unwrap().contains(cause), "{cause}: {body}");
    }
}

#[tokio::test]
async fn json_and_grpc_share_the_limit_on_calls() {
    let server = Launch::new().flag("--max-calls-in-flight=1").flag("--read-timeout=10m").start().await;
    let mut unfinished = TcpStream::connect(server.address("--listen")).await.unwrap();
    let head = format!("POST /v1/review HTTP/1.0\r\n{JSON}Content-Length: 2\r\n\r\n{{");
    unfinished.write_all(head.as_bytes()).await.unwrap();
    eventually("the slot taken", async || server.metric("admitd_calls_in_flight", &[]).await == 1.0).await;

    assert_eq!(send(&server, "POST /v1/review", JSON, "").await.0, 429);
    let shed = server.try_review(create(&pod("default")), proto::ReplyOptions::default()).await.unwrap_err();
    assert_eq!(shed.code(), tonic::Code::Unavailable);
}
