//! Bad input gets an error that names the field and the cause, and the server keeps serving.

use serde_json::json;
use tonic::Code;

use crate::support::proto::{self, Attributes, Operation};
use crate::support::{Launch, config_map, create, namespace, pod};

fn with_text(object: impl Into<String>) -> Attributes {
    Attributes { object: object.into(), ..create(&json!(null)) }
}

fn with_data(bytes: usize) -> Attributes {
    let mut object = config_map("default");
    object["data"] = json!({"a": "x".repeat(bytes)});
    create(&object)
}

#[tokio::test]
async fn malformed_and_contradictory_requests_are_invalid() {
    let good = create(&pod("default"));
    let kind = |group: &str, kind: &str| {
        Some(proto::GroupVersionKind { group: group.into(), version: "v1".into(), kind: kind.into() })
    };
    let resource = |name: &str| {
        Some(proto::GroupVersionResource {
            group: String::new(),
            version: "v1".into(),
            resource: name.into(),
        })
    };
    let edited = |from: &str, to: &str| with_text(good.object.replace(from, to));
    let update = Attributes { operation: Operation::Update.into(), ..good.clone() };
    let long_key = "k".repeat(100_000);
    let cases = [
        (Attributes { operation: 0, ..good.clone() }, "operation: unspecified"),
        (Attributes { operation: 9, ..good.clone() }, "operation: 9 is not an operation"),
        (with_text(""), "object: required for CREATE"),
        (with_text("null"), "object: required for CREATE"),
        (with_text("[]"), "object: expected a JSON object, found array"),
        (with_text(&good.object[..40]), "object: invalid JSON: EOF while parsing"),
        (with_text("[".repeat(100_000)), "object: invalid JSON: nested deeper than 256 levels"),
        (edited(r#""spec":"#, r#""spec":{},"spec":"#), r#"object: invalid JSON: duplicate key "spec""#),
        (with_text(format!(r#"{{"{long_key}":1,"{long_key}":2}}"#)), "object: invalid JSON: duplicate key"),
        (edited(r#""web:1""#, "7"), "object.spec.containers[0].image: expected a string"),
        (edited(r#""Pod""#, "7"), "object.kind: expected string, found number"),
        (with_text("{}"), "kind: required"),
        (edited("Pod", "Widget"), "resource: required"),
        (
            Attributes { kind: kind("", "Secret"), ..good.clone() },
            r#"kind: "/v1, Kind=Secret" contradicts the object's"#,
        ),
        (
            Attributes { kind: kind("apps", "Pod"), ..good.clone() },
            r#"kind: "apps/v1, Kind=Pod" contradicts the object's"#,
        ),
        (
            Attributes { resource: resource("secrets"), ..good.clone() },
            r#"kind: "/v1, Kind=Pod" contradicts the resource's"#,
        ),
        (Attributes { resource: resource("pod"), ..good.clone() }, r#"resource: "pod" contradicts the kind"#),
        (Attributes { subresource: "Status".into(), ..good.clone() }, r#"subresource: "#),
        (
            Attributes { namespace: "shop".into(), ..good.clone() },
            r#"namespace: "shop" contradicts the object's "default""#,
        ),
        (
            Attributes { namespace: "b".into(), ..create(&namespace("a")) },
            r#"namespace: "b" contradicts the Namespace's"#,
        ),
        (Attributes { name: "db".into(), ..good.clone() }, r#"name: "db" contradicts the object's "web""#),
        (Attributes { options: "{".into(), ..good.clone() }, "options: invalid JSON"),
        (update.clone(), "old_object: required for UPDATE"),
        (
            Attributes { old_object: pod("shop").to_string(), ..update },
            r#"namespace: "default" contradicts the old_object's"#,
        ),
        (
            Attributes { operation: Operation::Delete.into(), ..good.clone() },
            "object: must be empty for DELETE",
        ),
    ];
    let server = Launch::new().start().await;
    for (request, expected) in cases {
        let error = server.try_review(request, Default::default()).await.expect_err(expected);
        assert_eq!(error.code(), Code::InvalidArgument, "{expected}: {error}");
        assert!(error.message().starts_with(expected), "{expected}: {error}");
    }
    let empty = server.client().review(proto::ReviewRequest::default()).await.unwrap_err();
    assert_eq!(empty.message(), "attributes: required");
    assert!(server.review(good).await.allowed);
}

#[tokio::test]
async fn absence_is_no_contradiction() {
    let server = Launch::new().start().await;
    let resource = Some(proto::GroupVersionResource {
        group: String::new(),
        version: "v1".into(),
        resource: "configmaps".into(),
    });
    let decision = server
        .review(Attributes { resource, name: "c".into(), namespace: "kube-public".into(), ..with_text("{}") })
        .await;
    assert_eq!(decision.object, config_map("kube-public").to_string());
    assert!(server.review(Attributes { namespace: "a".into(), ..create(&namespace("a")) }).await.allowed);
}

#[tokio::test]
async fn size_and_depth_are_limited() {
    let server = Launch::new().start().await;
    let room = 3 * 1024 * 1024 - with_data(0).object.len();
    let error = server.try_review(with_data(room + 1), Default::default()).await.unwrap_err();
    assert_eq!(
        (error.code(), error.message()),
        (Code::ResourceExhausted, "object: 3145729 bytes is more than the limit of 3145728")
    );
    assert_eq!(
        server.try_review(with_data(9 << 20), Default::default()).await.unwrap_err().code(),
        Code::OutOfRange
    );
    assert!(server.review(with_data(room)).await.allowed);

    let mut swelling = pod("default");
    swelling["spec"]["containers"] = vec![serde_json::json!({}); 60_000].into();
    let error = server.try_review(create(&swelling), Default::default()).await.unwrap_err();
    assert_eq!(error.message(), "object: its defaults make it larger than 6291456 bytes");

    let deepest =
        format!(r#"{{"deep":{}{},{}"#, "[".repeat(255), "]".repeat(255), &pod("default").to_string()[1..]);
    let reply = proto::ReplyOptions { patch: true, explain: true, all_violations: true };
    assert!(server.try_review(with_text(deepest), reply).await.unwrap().allowed);
}
