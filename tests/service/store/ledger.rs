//! `--charge-quota` with the store's ledger.

use futures::future::join_all;
use tonic::Code;

use super::*;
use crate::support::eventually;

async fn undo(server: &Server, receipt: &str) -> tonic::Result<()> {
    admin(server).undo(proto::UndoRequest { receipt: receipt.into() }).await.map(drop)
}

#[tokio::test(flavor = "multi_thread")]
async fn two_hundred_racing_creates_against_a_quota_of_fifty_admit_exactly_fifty() {
    let server = start().await;
    apply(&server, &tenant("acme", 50)).await;
    let names: Vec<_> = (0..200).map(|number| format!("order-{number}")).collect();
    let decisions = join_all(names.iter().map(|name| place(&server, "acme", name))).await;
    let denials: Vec<_> = decisions.iter().filter_map(|decision| decision.status.as_ref()).collect();
    assert_eq!(decisions.iter().filter(|decision| decision.allowed).count(), 50);
    let cause =
        format!("exceeded quota: plan, requested: {ORDERS}=1, used: {ORDERS}=50, limited: {ORDERS}=50");
    assert!(
        denials.iter().all(|status| status.code == 403 && status.message.ends_with(&cause)),
        "{denials:?}"
    );
    assert_eq!(orders_used(&server, "acme").await, 50);
}

#[tokio::test]
async fn a_retry_is_charged_once_and_a_delete_gives_back_once() {
    let server = start().await;
    apply(&server, &tenant("acme", 2)).await;
    place(&server, "acme", "a").await;
    assert_eq!(place(&server, "acme", "b").await.charges[0].amounts[ORDERS], "1");
    let retry = place(&server, "acme", "b").await;
    assert!(retry.allowed && retry.charges.is_empty());
    assert!(!place(&server, "acme", "c").await.allowed);

    let resource = proto::GroupVersionResource {
        group: "shop.example.com".into(),
        version: "v1".into(),
        resource: "orders".into(),
    };
    let operation = proto::Operation::Delete.into();
    let asked =
        proto::HandlesRequest { operation, resource: Some(resource.clone()), subresource: String::new() };
    assert!(server.client().handles(asked).await.unwrap().into_inner().validates);
    let by_name = proto::Attributes {
        operation,
        resource: Some(resource),
        namespace: "acme".into(),
        name: "a".into(),
        ..Default::default()
    };
    assert_eq!(server.review(by_name.clone()).await.charges[0].amounts[ORDERS], "-1");
    assert_eq!(server.review(by_name).await.charges, []);
    assert_eq!(orders_used(&server, "acme").await, 1);
}

#[tokio::test]
async fn an_update_charges_its_difference() {
    let server = start().await;
    apply(&server, &[namespace("acme"), quota("acme", json!({"requests.storage": "10Gi"}))]).await;
    let claim = |size: &str| {
        json!({
            "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "c", "namespace": "acme"},
            "spec": {"resources": {"requests": {"storage": size}}},
        })
    };
    let resize = |from, to| proto::Attributes {
        operation: proto::Operation::Update.into(),
        old_object: claim(from).to_string(),
        ..create(&claim(to))
    };
    assert!(server.review(create(&claim("8Gi"))).await.allowed);
    assert_eq!(server.review(resize("8Gi", "3Gi")).await.charges[0].amounts["requests.storage"], "-5Gi");
    assert_eq!(stored(&server, "ResourceQuota").await[0]["status"]["used"]["requests.storage"], "3Gi");
}

#[tokio::test]
async fn undo_takes_out_only_its_own_request() {
    let server = start().await;
    apply(&server, &tenant("acme", 5)).await;
    let first = place(&server, "acme", "a").await.receipt;
    let duplicate = place(&server, "acme", "a").await.receipt;
    for (receipt, used) in [(&duplicate, 1), (&duplicate, 1), (&first, 0)] {
        undo(&server, receipt).await.unwrap();
        assert_eq!(orders_used(&server, "acme").await, used);
    }
    assert_eq!(undo(&server, "made up").await.unwrap_err().code(), Code::InvalidArgument);
}

#[tokio::test]
async fn what_will_not_be_stored_is_not_charged() {
    let server = start().await;
    apply(&server, &tenant("acme", 1)).await;
    let dry_run = |name| proto::Attributes { dry_run: true, ..create(&order("acme", name)) };
    assert!(server.review(dry_run("a")).await.allowed);
    let context = texts(&[quota("acme", json!({ORDERS: "9"}))]);
    let with_own_quota = server.review(proto::Attributes { context, ..create(&order("acme", "a")) }).await;
    assert_eq!((with_own_quota.charges.len(), with_own_quota.receipt.as_str()), (1, ""));
    assert!(place(&server, "acme", "b").await.allowed);
    assert!(!server.review(dry_run("c")).await.allowed);
}

#[tokio::test]
async fn a_denial_by_a_later_plugin_gives_back() {
    let launch = Launch::new().flag("--enable-admission-plugins=AlwaysDeny");
    let server = on(launch, Path::new("admitd.db")).start().await;
    apply(&server, &tenant("acme", 1)).await;
    let attributes = Some(create(&order("acme", "a")));
    let answer = server.client().validate(proto::ValidateRequest { attributes, reply: None }).await.unwrap();
    assert_eq!(answer.into_inner().decision.unwrap().denied_by, "AlwaysDeny");
    let undone = async || server.metric("admitd_store_charges_total", &[r#"result="undone""#]).await == 1.0;
    eventually("the undo", undone).await;
    assert_eq!(orders_used(&server, "acme").await, 0);
}

#[tokio::test]
async fn a_generated_name_is_charged_and_its_delete_gives_back() {
    let server = start().await;
    apply(&server, &tenant("acme", 2)).await;
    let mut unnamed = order("acme", "");
    unnamed["metadata"] = json!({"generateName": "order-", "namespace": "acme"});
    for allowed in [true, true, false] {
        assert_eq!(server.review(create(&unnamed)).await.allowed, allowed);
    }
    for _ in 0..2 {
        assert!(server.review(delete(&order("acme", "order-x7k2p"))).await.allowed);
        assert_eq!(orders_used(&server, "acme").await, 1);
    }
}

#[tokio::test]
async fn a_quota_that_is_listed_edited_and_applied_keeps_its_usage() {
    let server = start().await;
    apply(&server, &tenant("acme", 1)).await;
    place(&server, "acme", "a").await;
    let mut plan = stored(&server, "ResourceQuota").await;
    plan[0]["spec"]["hard"][ORDERS] = "2".into();
    apply(&server, &plan).await;
    assert!(place(&server, "acme", "b").await.allowed);
    assert!(!place(&server, "acme", "c").await.allowed);

    // Deletes give back while the quota is away.
    try_apply(&server, &[], &plan).await.unwrap();
    server.review(delete(&order("acme", "a"))).await;
    apply(&server, &tenant("acme", 2)).await;
    assert_eq!(orders_used(&server, "acme").await, 1);
}

#[tokio::test]
async fn a_recount_replaces_the_ledger() {
    let server = start().await;
    apply(&server, &tenant("acme", 200)).await;
    place(&server, "acme", "lost").await;
    let recount = async |objects: &[Value]| {
        admin(&server)
            .recount(proto::RecountRequest { namespace: "acme".into(), objects: texts(objects) })
            .await
    };
    let existing: Vec<_> = (0..200).map(|number| order("acme", &format!("order-{number}"))).collect();
    recount(&existing).await.unwrap();
    assert_eq!(orders_used(&server, "acme").await, 200);
    assert!(place(&server, "acme", "order-7").await.allowed);
    assert!(!place(&server, "acme", "lost").await.allowed);

    let error = recount(&[order("other", "a")]).await.unwrap_err();
    assert_eq!(error.message(), r#"objects[0]: Order "a": it is in another namespace"#);
    recount(&[]).await.unwrap();
    assert_eq!(orders_used(&server, "acme").await, 0);
}
