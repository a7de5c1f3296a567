//! `--validate`: its modes, its place between the phases, and its limits.

mod replay;

use serde_json::{Value, json};

use crate::support::proto::{self, Operation};
use crate::support::{Launch, Server, config_map, create, pod};

async fn server(flags: &[&str]) -> Server {
    flags.iter().fold(Launch::new(), Launch::flag).start().await
}

fn causes(decision: &proto::Decision) -> Vec<Value> {
    let details: Value = serde_json::from_str(&decision.status.as_ref().unwrap().details).unwrap();
    details["causes"].as_array().unwrap().clone()
}

fn update(object: &Value, old: &Value) -> proto::Attributes {
    proto::Attributes { operation: Operation::Update.into(), old_object: old.to_string(), ..create(object) }
}

fn with_a_lost_mount() -> Value {
    let mut pod = pod("default");
    pod["spec"]["containers"][0]["volumeMounts"] = json!([{"name": "data", "mountPath": "/data"}]);
    pod
}

const LOST_MOUNT: &str = r#"spec.containers[0].volumeMounts[0].name: Not found: "data""#;

#[tokio::test]
async fn strict_refuses_warn_warns_and_the_default_does_neither() {
    let request = || create(&with_a_lost_mount());
    let refused = server(&["--validate=strict"]).await.review(request()).await;
    let status = refused.status.clone().unwrap();
    assert_eq!((status.code, status.reason.as_str()), (422, "Invalid"));
    assert_eq!(status.message, format!(r#"Pod "web" is invalid: {LOST_MOUNT}"#));
    assert_eq!(causes(&refused)[0]["reason"], "FieldValueNotFound");
    assert_eq!(refused.denied_by, "API validation");

    let warned = server(&["--validate=warn"]).await.review(request()).await;
    assert_eq!((warned.allowed, warned.warnings), (true, vec![LOST_MOUNT.to_owned()]));
    let ignored = server(&[]).await.review(request()).await;
    assert_eq!((ignored.allowed, ignored.warnings), (true, vec![]));
}

#[tokio::test]
async fn it_runs_in_validate_but_not_in_admit() {
    let server = server(&["--validate=strict", "--only-admission-plugins=AlwaysPullImages"]).await;
    let mut object = with_a_lost_mount();
    object["spec"]["containerz"] = json!([]);
    let admit = proto::AdmitRequest { attributes: Some(create(&object)), reply: None };
    assert!(server.client().admit(admit).await.unwrap().into_inner().decision.unwrap().allowed);
    let validate = proto::ValidateRequest { attributes: Some(create(&object)), reply: None };
    let status =
        server.client().validate(validate).await.unwrap().into_inner().decision.unwrap().status.unwrap();
    assert_eq!(status.code, 400);
    assert!(status.message.ends_with(r#"strict decoding error: unknown field "spec.containerz""#));

    // What a mutator mends is no longer wrong.
    let mut mended = pod("default");
    mended["spec"]["containers"][0]["imagePullPolicy"] = json!("always");
    assert!(server.review(create(&mended)).await.allowed);
}

#[tokio::test]
async fn a_version_must_be_served_by_the_release_or_by_the_flag() {
    let class = json!({
        "apiVersion": "storage.k8s.io/v1beta1", "kind": "VolumeAttributesClass", "metadata": {"name": "gold"},
        "driverName": "disk.example.com", "parameters": {"tier": "gold"},
    });
    let refused = server(&["--validate=strict"]).await.review(create(&class)).await;
    assert_eq!(refused.status.unwrap().code, 404);
    let flagged =
        server(&["--validate=strict", "--runtime-config=api/all=false,storage.k8s.io/v1beta1=true"]).await;
    let served = flagged.review(create(&class)).await;
    assert!(served.allowed);
    assert!(
        served.warnings[0]
            .starts_with("storage.k8s.io/v1beta1 VolumeAttributesClass is deprecated in v1.34+")
    );
    assert!(!flagged.review(create(&config_map("default"))).await.allowed);
}

#[tokio::test]
async fn an_update_may_go_on_breaking_a_rule_that_came_after_the_stored_object() {
    let server = server(&["--validate=strict", "--kubernetes-version=1.36"]).await;
    let policy = |cidr: &str| {
        json!({
            "apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": "a"},
            "spec": {"egress": [{"to": [{"ipBlock": {"cidr": cidr}}]}]},
        })
    };
    let (odd, plain) = (policy("192.0.2.1/24"), policy("192.0.2.0/24"));
    assert!(!server.review(create(&odd)).await.allowed);
    assert!(!server.review(update(&odd, &plain)).await.allowed);
    assert!(server.review(update(&odd, &odd)).await.allowed);
}

#[tokio::test]
async fn an_equal_quantity_is_no_change() {
    let server = server(&["--validate=strict", "--only-admission-plugins=AlwaysAdmit"]).await;
    let sized = |memory: &str| {
        let mut pod = pod("default");
        pod["spec"]["containers"][0]["resources"] = json!({"limits": {"memory": memory}});
        pod
    };
    assert!(server.review(update(&sized("1073741824"), &sized("1Gi"))).await.allowed);
    let changed = server.review(update(&sized("2Gi"), &sized("1Gi"))).await.status.unwrap().message;
    assert!(changed.contains("\n-     \"memory\": \"1Gi\"\n+     \"memory\": \"2Gi\"\n"), "{changed}");
}

#[tokio::test]
async fn no_part_of_a_secret_is_shown() {
    let secret = json!({
        "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "type": "kubernetes.io/dockerconfigjson",
        "stringData": {".dockerconfigjson": "Qwerty"},
    });
    let status = server(&["--validate=strict"]).await.review(create(&secret)).await.status.unwrap();
    assert!(status.message.contains("<secret contents redacted>"));
    assert!(!format!("{status:?}").contains('Q'));
}

#[tokio::test]
async fn the_causes_are_bounded_in_number_and_size() {
    let server = server(&["--validate=strict"]).await;
    let mut many = config_map("default");
    many["data"] = (0..5000).map(|number| (format!("{number}!"), json!(""))).collect();
    let decision = server.review(create(&many)).await;
    assert_eq!(causes(&decision).len(), 1000);
    assert!(decision.status.unwrap().message.ends_with(", and more"));

    let mut large = config_map("default");
    large["data"] = (0..50).map(|number| (format!("{number:!<40000}"), json!(""))).collect();
    let status = server.review(create(&large)).await.status.unwrap();
    assert!(status.message.len() < 300_000 && status.details.len() < 300_000);
}
