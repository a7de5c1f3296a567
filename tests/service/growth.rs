//! Small requests that grow: by defaults, by mutators, in the prepared view, and in what is said about them.
//!
//! Memory is that of the real process, as Linux counts it.
#![cfg(target_os = "linux")]

use serde_json::{Value, json};
use tonic::Code;

use crate::support::{Launch, Server, WebhookServer, create, eventually, pod, proto, webhook_configuration};

const MIB: usize = 1 << 20;
const OBJECT_LIMIT: usize = 3 * MIB;
/// docs/serving.md states this multiple of the object limit.
const MOST_FOR_ONE_REQUEST: usize = 64 * OBJECT_LIMIT;
const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";

fn memory(server: &Server, field: &str) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    1024 * line.trim_matches(|character: char| !character.is_ascii_digit()).parse::<usize>().unwrap()
}

/// The request for `object`, with `count` copies of `item` in place of its `"MANY"`.
fn with_many(object: &Value, item: &str, count: usize) -> proto::Attributes {
    let many = format!("[{}{item}]", format!("{item},").repeat(count - 1));
    proto::Attributes { object: object.to_string().replace(r#""MANY""#, &many), ..create(&json!({})) }
}

fn pod_with(fields: Value) -> Value {
    let mut pod = pod("default");
    json_patch::merge(&mut pod, &fields);
    pod
}

/// Each repeats a `text` for each of `count` items, or has the items alone.
type Shape = fn(text: &str, count: usize) -> proto::Attributes;

fn app_armor(text: &str, count: usize) -> proto::Attributes {
    let metadata = json!({"annotations": {APP_ARMOR: format!("localhost/{text}")}});
    with_many(&pod_with(json!({"metadata": metadata, "spec": {"containers": "MANY"}})), "{}", count)
}

fn token_volume(text: &str, count: usize) -> proto::Attributes {
    let volumes = json!([{"name": format!("kube-api-access-{text}")}]);
    with_many(&pod_with(json!({"spec": {"volumes": volumes, "containers": "MANY"}})), "{}", count)
}

fn label_keys(text: &str, count: usize) -> proto::Attributes {
    let spec = json!({"topologySpreadConstraints": [{"labelSelector": {}, "matchLabelKeys": "MANY"}]});
    with_many(&pod_with(json!({"metadata": {"labels": {"a": text}}, "spec": spec})), r#""a""#, count)
}

fn empty_containers(_text: &str, count: usize) -> proto::Attributes {
    with_many(&pod_with(json!({"spec": {"containers": "MANY"}})), "{}", count)
}

fn limit_range_defaults(_text: &str, count: usize) -> proto::Attributes {
    let fields = json!({"metadata": {"namespace": "limited"}, "spec": {"containers": "MANY"}});
    with_many(&pod_with(fields), "{}", count)
}

/// Each volume is a denial of its own, and each denial names the Pod.
fn denials(text: &str, count: usize) -> proto::Attributes {
    let volumes: Value =
        (0..count.min(2000)).map(|n| json!({"secret": {"secretName": n.to_string()}})).collect();
    create(&pod_with(
        json!({"metadata": {"name": text}, "spec": {"serviceAccountName": "strict", "volumes": volumes}}),
    ))
}

/// Each item gets defaults, and each operation of the patch has the key in its path.
fn under_a_long_key(text: &str, count: usize) -> proto::Attributes {
    let object = json!({"apiVersion": "example.com/v1", "kind": "Wide", "metadata": {"name": "w"}, "spec": {text: "MANY"}});
    with_many(&object, "{}", count)
}

fn unknown_values(_text: &str, count: usize) -> proto::Attributes {
    with_many(&pod_with(json!({"spec": {"unknown": "MANY"}})), "[0]", count)
}

const SHAPES: [(&str, Shape); 8] = [
    ("AppArmor", app_armor),
    ("token volume", token_volume),
    ("label keys", label_keys),
    ("empty containers", empty_containers),
    ("LimitRange defaults", limit_range_defaults),
    ("denials", denials),
    ("long key", under_a_long_key),
    ("unknown values", unknown_values),
];

fn hook_on_pods(hooks: &WebhookServer) -> Value {
    let rules =
        json!([{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["pods"]}]);
    webhook_configuration("Validating", &[hooks.hook("a", json!({"rules": rules, "timeoutSeconds": 30}))])
}

fn state() -> Vec<Value> {
    let defaults: Value = (0..50).map(|n| (format!("example.com/device-{n}"), "1")).collect();
    let fields: Value =
        (0..10).map(|n| (format!("f{n}"), json!({"type": "integer", "default": n}))).collect();
    let lists = json!({"type": "array", "items": {"type": "object", "properties": fields}});
    let schema =
        json!({"type": "object", "properties": {"spec": {"type": "object", "additionalProperties": lists}}});
    vec![
        crate::support::namespace("limited"),
        json!({
            "apiVersion": "v1", "kind": "ServiceAccount",
            "metadata": {"name": "strict", "annotations": {"kubernetes.io/enforce-mountable-secrets": "true"}},
        }),
        json!({
            "apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "r", "namespace": "limited"},
            "spec": {"limits": [{"type": "Container", "default": defaults}]},
        }),
        json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": "wides.example.com"},
            "spec": {
                "group": "example.com", "scope": "Cluster", "names": {"kind": "Wide", "plural": "wides"},
                "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
            },
        }),
    ]
}

/// Sends one request to a new server, and checks how far that has grown at its peak.
async fn review_within_bounds(
    what: &str,
    state: &[Value],
    request: proto::Attributes,
    reply: proto::ReplyOptions,
) -> tonic::Result<proto::Decision> {
    assert!(request.object.len() <= OBJECT_LIMIT, "{what}");
    let server = Launch::new().state(state).start().await;
    let idle = memory(&server, "VmRSS");
    let answer = server.try_review(request, reply).await;
    let grown = memory(&server, "VmHWM") - idle;
    println!(
        "{what}: {} MiB, {:?}",
        grown / MIB,
        answer.as_ref().map(|it| it.allowed).map_err(|it| it.code())
    );
    assert!(grown <= MOST_FOR_ONE_REQUEST, "{what}: {} MiB", grown / MIB);
    answer
}

async fn assert_refused(shape: Shape, text_bytes: usize, count: usize) {
    let request = shape(&"x".repeat(text_bytes), count);
    let answer = review_within_bounds("one", &state(), request, proto::ReplyOptions::default()).await;
    let status = answer.map(|decision| decision.object.len()).unwrap_err();
    assert_eq!(status.code(), Code::InvalidArgument);
    assert!(status.message().contains("larger than"), "{status}");
}

#[tokio::test]
async fn an_app_armor_profile_for_every_container_is_refused() {
    assert_refused(app_armor, 20_000, 20_000).await;
}

#[tokio::test]
async fn a_long_token_volume_in_every_container_is_refused() {
    assert_refused(token_volume, 30_000, 10_000).await;
}

#[tokio::test]
async fn a_label_for_every_match_label_key_is_refused() {
    assert_refused(label_keys, 20_000, 10_000).await;
}

#[tokio::test]
async fn a_million_empty_containers_are_refused_before_they_have_their_defaults() {
    assert_refused(empty_containers, 0, 1_000_000).await;
}

#[tokio::test]
async fn a_patch_stays_short_and_right_under_a_long_key() {
    let request = under_a_long_key(&"x".repeat(20_000), 1000);
    let mut object: Value = serde_json::from_str(&request.object).unwrap();
    let server = Launch::new().state(&state()).start().await;
    let admitted: Value = serde_json::from_str(&server.review(request.clone()).await.object).unwrap();
    let reply = proto::ReplyOptions { patch: true, ..Default::default() };
    let patch = server.try_review(request, reply).await.unwrap().patch;
    assert!(patch.len() < OBJECT_LIMIT, "{} bytes", patch.len());
    json_patch::patch(&mut object, &serde_json::from_str::<json_patch::Patch>(&patch).unwrap()).unwrap();
    assert_eq!(object, admitted);
}

/// `GROWTH_CASES=400` tries more.
#[tokio::test]
async fn no_request_within_the_limits_takes_more_than_the_stated_memory() {
    let cases = std::env::var("GROWTH_CASES").map_or(2 * SHAPES.len(), |cases| cases.parse().unwrap());
    let hooks = WebhookServer::start().await;
    let mut random = fastrand::Rng::with_seed(134);
    for (name, shape) in SHAPES.iter().cycle().take(cases) {
        // Sizes of every order of magnitude, up to a text of 1 MB and half a million items.
        let (character, json_bytes) = random.choice([("x", 1), ("\u{1}", 6)]).unwrap();
        let text = character.repeat(10_f64.powf(1.0 + 5.0 * random.f64()) as usize / json_bytes);
        let count = 10_f64.powf(3.0 + 2.7 * random.f64()) as usize;
        let reply =
            proto::ReplyOptions { patch: random.bool(), explain: random.bool(), all_violations: true };
        let mut state = state();
        if random.bool() {
            hooks.script(json!({"a": [{}]}));
            state.push(hook_on_pods(&hooks));
        }
        let what = format!("{name}, {} bytes, {count} items, {reply:?}, {} objects", text.len(), state.len());
        if let Err(status) = review_within_bounds(&what, &state, shape(&text, count), reply).await {
            assert_eq!(status.code(), Code::InvalidArgument, "{what}: {status}");
        }
    }
}

#[tokio::test]
async fn small_requests_that_have_grown_are_charged_while_they_wait() {
    let hooks = WebhookServer::start().await;
    hooks.script(json!({"a": [{"fault": "hang"}]}));
    let launch = Launch::new().state(&[hook_on_pods(&hooks)]).flag("--max-queued-mebibytes=16");
    let server = launch.start().await;
    let attributes = Some(empty_containers("", 20_000));
    assert!(attributes.as_ref().unwrap().object.len() < 64 << 10);

    let mut waiting = Vec::new();
    let refusal = loop {
        assert!(waiting.len() < 8, "all are taken on, in {} MiB", memory(&server, "VmRSS") / MIB);
        let mut client = server.client();
        let request = proto::ReviewRequest { attributes: attributes.clone(), reply: None };
        let call = tokio::spawn(async move { client.review(request).await });
        eventually("its end or its wait", async || call.is_finished() || hooks.calls().len() > waiting.len())
            .await;
        if call.is_finished() {
            break call.await.unwrap().map(drop).unwrap_err();
        }
        waiting.push(call);
    };
    assert_eq!(refusal.code(), Code::Unavailable);
    assert!(refusal.message().contains("--max-queued-mebibytes") && !waiting.is_empty(), "{refusal}");
    assert_eq!(server.metric("admitd_shed_total", &[r#"reason="bytes""#]).await, 1.0);
    assert!(server.metric("admitd_held_bytes", &[]).await > 10e6);
    assert!(server.review(create(&crate::support::config_map("default"))).await.allowed);

    waiting.iter().for_each(|call| call.abort());
    eventually("the room back", async || server.metric("admitd_held_bytes", &[]).await == 0.0).await;
}
