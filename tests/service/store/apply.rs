//! Apply and List.

use std::time::Duration;

use tonic::Code;

use super::*;
use crate::support::{Credentials, config_map, pod, policy};

#[tokio::test]
async fn a_tenant_is_there_once_applied_and_gone_with_all_it_had_once_deleted() {
    let server = start().await;
    assert!(!server.review(create(&pod("acme"))).await.allowed);
    let applied = apply(&server, &[tenant("acme", 1), tenant("acme-2", 1)].concat()[..5]).await;
    assert_eq!(applied.warnings, [""; 0]);
    assert!(server.review(create(&pod("acme"))).await.allowed);
    assert!(place(&server, "acme", "a").await.allowed && place(&server, "acme-2", "a").await.allowed);

    let deleted = try_apply(&server, &[], &[namespace("acme"), namespace("default")]).await.unwrap();
    assert!(deleted.revision > applied.revision);
    assert_eq!(deleted.warnings, [r#"delete[1]: Namespace "default": the store has no such object"#]);
    assert_eq!(place(&server, "acme", "b").await.status.unwrap().code, 404);
    let left = proto::ListRequest { namespace: "acme".into(), ..Default::default() };
    assert_eq!(admin(&server).list(left).await.unwrap().into_inner().items, []);
    assert_eq!(server.metric("admitd_store_objects", &[]).await, 3.0);

    apply(&server, &tenant("acme", 1)).await;
    assert_eq!((orders_used(&server, "acme").await, orders_used(&server, "acme-2").await), (0, 1));
}

#[tokio::test]
async fn one_bad_object_refuses_its_whole_batch_and_no_other() {
    let server = start().await;
    let [broken, _] = policy("broken", "object.", json!({}));
    let mut empty_order = order("acme", "a");
    empty_order["spec"]["items"] = 0.into();
    let cases = [
        (broken, r#"ValidatingAdmissionPolicy "broken": spec.validations[0].expression"#),
        (namespace("Not/A/Name"), r#"Namespace "Not/A/Name": metadata.name: Invalid value"#),
        // The definition is in the same batch.
        (empty_order, r#"Order "a": spec.items: Invalid value: 0"#),
        (namespace("acme"), r#"Namespace "acme": another object has the same"#),
        (json!({"kind": "Namespace"}), "apiVersion is missing"),
        (namespace(&"x".repeat(3000)), "its kind, namespace and name are longer"),
    ];
    for (bad, cause) in cases {
        let error = try_apply(&server, &[&tenant("acme", 1)[..], &[bad]].concat(), &[]).await.unwrap_err();
        assert_eq!(error.code(), Code::InvalidArgument);
        assert!(error.message().starts_with(&format!("objects[3]: {cause}")), "{}", error.message());
    }
    let dry_run =
        proto::ApplyRequest { objects: texts(&tenant("acme", 1)), delete: Vec::new(), dry_run: true };
    admin(&server).apply(dry_run).await.unwrap();
    assert_eq!(stored(&server, "").await, Vec::<Value>::new());
    assert_eq!(server.metric("admitd_store_applies_total", &[r#"result="refused""#]).await, 6.0);

    apply(&server, &[namespace("other")]).await;
    let both = try_apply(&server, &[config_map("other")], &[namespace("other")]).await.unwrap_err();
    assert!(both.message().ends_with("the same batch deletes it, or its namespace"));
}

#[tokio::test]
async fn an_applied_policy_judges_until_its_binding_is_deleted() {
    let server = start().await;
    let rules = policy("closed", "false", json!({}));
    apply(&server, &rules).await;
    assert!(!server.review(create(&config_map("default"))).await.allowed);
    try_apply(&server, &[], &rules[1..]).await.unwrap();
    assert!(server.review(create(&config_map("default"))).await.allowed);
}

#[tokio::test]
async fn min_revision_waits_for_its_apply() {
    let server = start().await;
    let revision = apply(&server, &[namespace("first")]).await.revision;
    let early = proto::Attributes { min_revision: revision + 1, ..create(&config_map("second")) };
    let mut call = tonic::Request::new(proto::ReviewRequest { attributes: Some(early.clone()), reply: None });
    call.set_timeout(Duration::from_millis(200));
    assert!(server.client().review(call).await.is_err());
    let (decision, _) = tokio::join!(server.review(early), async {
        tokio::time::sleep(Duration::from_millis(100)).await;
        apply(&server, &[namespace("second")]).await
    });
    assert!(decision.allowed);
}

#[tokio::test]
async fn list_pages_through_every_layer_and_shows_no_secret() {
    let server = on(Launch::new().state(&[namespace("default")]), Path::new("admitd.db")).start().await;
    let secret = json!({
        "apiVersion": "v1", "kind": "Secret", "stringData": {"key": "hunter2"},
        "metadata": {"name": "s", "annotations": {"copy": "hunter2"}},
    });
    let applied = apply(&server, &[namespace("default"), namespace("acme"), secret]).await;
    assert_eq!(
        applied.warnings,
        [r#"objects[0]: Namespace "default": it is hidden by the object at state.json:1"#]
    );

    let mut request = proto::ListRequest { page_size: 10_000, ..Default::default() };
    let whole = admin(&server).list(request.clone()).await.unwrap().into_inner().items;
    let mut paged = Vec::new();
    request.page_size = 1;
    while paged.is_empty() || !request.page_token.is_empty() {
        let page = admin(&server).list(request.clone()).await.unwrap().into_inner();
        assert_eq!((page.items.len(), page.revision), (1, applied.revision));
        paged.extend(page.items);
        request.page_token = page.next_page_token;
    }
    assert_eq!(paged, whole);
    let origins: Vec<_> = whole[..4].iter().map(|item| (item.origin.as_str(), item.hidden)).collect();
    let expected =
        [("the store", false), ("state.json:1", false), ("the store", true), ("the embedded default", true)];
    assert_eq!(origins, expected);
    let secrets = stored(&server, "secret").await;
    assert_eq!(secrets[0]["metadata"]["name"], "s");
    assert!(!["hunter2", "aHVudGVyMg"].iter().any(|value| secrets[0].to_string().contains(value)));

    request.page_token = "made up".into();
    assert_eq!(admin(&server).list(request).await.unwrap_err().code(), Code::InvalidArgument);
}

#[tokio::test]
async fn the_service_is_only_on_its_own_listener_and_apply_needs_a_store() {
    let server = Launch::new().flag("--admin-listen=127.0.0.1:0").start().await;
    assert_eq!(
        try_apply(&server, &[namespace("a")], &[]).await.unwrap_err().code(),
        Code::FailedPrecondition
    );
    assert_eq!(
        admin(&server).list(proto::ListRequest::default()).await.unwrap().into_inner().items.len(),
        10
    );
    let elsewhere = StateServiceClient::new(server.channel()).list(proto::ListRequest::default()).await;
    assert_eq!(elsewhere.unwrap_err().code(), Code::Unimplemented);

    let exposed = Launch::new().flag("--admin-listen=0.0.0.0:0").refusal().await;
    assert!(exposed.contains("--admin-listen 0.0.0.0:0 is beyond loopback"), "{exposed}");
}

#[tokio::test]
async fn a_gateway_s_certificate_is_not_an_administrator_s() {
    let [own, gateway, administrator] = [(); 3].map(|()| Credentials::new());
    let mut launch = on(Launch::new(), Path::new("admitd.db"));
    for (name, credentials) in [("own", own), ("gateway", gateway), ("admin", administrator)] {
        launch = (launch.file(&format!("{name}.ca"), credentials.authority))
            .file(&format!("{name}.crt"), credentials.certificate)
            .file(&format!("{name}.key"), credentials.key);
    }
    let server = (launch.flag("--tls-cert-file=own.crt").flag("--tls-private-key-file=own.key"))
        .flag("--client-ca-file=gateway.ca")
        .flag("--admin-client-ca-file=admin.ca")
        .start()
        .await;
    let list_as = |name| {
        command::state(
            &server,
            &format!("list --ca-file own.ca --cert-file {name}.crt --key-file {name}.key"),
        )
        .0
    };
    assert_eq!(["admin", "gateway"].map(list_as), [0, 2]);
}
