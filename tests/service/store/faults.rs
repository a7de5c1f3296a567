//! Crashes, a full disk, and files that cannot be used.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use tokio::sync::Notify;
use tonic::Code;

use super::*;
use crate::support::{config_map, signal};

const BATCH: usize = 5;

fn batch(tenant: &str) -> Vec<Value> {
    let part = |number| {
        let mut part = config_map(tenant);
        part["metadata"]["name"] = format!("part-{number}").into();
        part
    };
    (0..BATCH).map(part).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn kill_9_loses_nothing_acknowledged_and_leaves_no_half_batch() {
    let store = StoreFile::new();
    let mut applied = BTreeSet::new();
    let mut charged = Vec::new();
    let mut server = on(Launch::new(), &store.path).start().await;
    apply(&server, &tenant("acme", 1_000_000)).await;
    for round in 0..10 {
        let (has_applied, has_charged) = (Notify::new(), Notify::new());
        let applying = async {
            for name in (0..).map(|number| format!("tenant-{round}-{number}")) {
                let Ok(_) = try_apply(&server, &batch(&name), &[]).await else { break };
                applied.insert(name);
                has_applied.notify_one();
            }
        };
        let charging = async {
            for name in (0..).map(|number| format!("order-{round}-{number}")) {
                let request = create(&order("acme", &name));
                let Ok(decision) = server.try_review(request, proto::ReplyOptions::default()).await else {
                    return name;
                };
                assert!(decision.allowed, "{decision:?}");
                charged.push(name);
                has_charged.notify_one();
            }
            unreachable!()
        };
        let killing = async {
            tokio::join!(has_applied.notified(), has_charged.notified());
            tokio::time::sleep(Duration::from_micros(fastrand::u64(..60_000))).await;
            signal(server.pid(), "KILL");
        };
        let ((), unanswered, ()) = tokio::join!(applying, charging, killing);
        server.exit().await;
        server = on(Launch::new(), &store.path).start().await;

        let parts = stored(&server, "ConfigMap").await;
        let tenants: BTreeSet<_> =
            parts.iter().map(|it| it["metadata"]["namespace"].as_str().unwrap().to_owned()).collect();
        assert_eq!(parts.len(), BATCH * tenants.len());
        assert!(tenants.is_superset(&applied));
        // The charge that got no answer may have been stored. Either way its retry makes it count once.
        assert!(place(&server, "acme", &unanswered).await.allowed);
        charged.push(unanswered);
        assert_eq!(orders_used(&server, "acme").await, charged.len());
    }
    for name in &charged {
        assert_eq!(place(&server, "acme", name).await.charges, []);
    }
}

#[tokio::test]
async fn a_full_disk_fails_the_apply_and_loses_nothing() {
    let store = StoreFile::new();
    // In blocks of 512 bytes. A write past the limit then fails as on a full disk.
    let server = on(Launch::after_shell("trap '' XFSZ; ulimit -f 12288"), &store.path).start().await;
    apply(&server, &tenant("acme", 9)).await;
    let mut acknowledged = 0;
    let error = loop {
        let mut large = batch(&format!("tenant-{acknowledged}"));
        large.iter_mut().for_each(|part| part["data"] = json!({"text": "x".repeat(100_000)}));
        match try_apply(&server, &large, &[]).await {
            Ok(_) if acknowledged < 50 => acknowledged += 1,
            outcome => break outcome.unwrap_err(),
        }
    };
    assert_eq!(error.code(), Code::Unavailable);
    assert!(acknowledged > 0 && error.message().contains("File too large"), "{error}");
    assert_eq!(stored(&server, "ConfigMap").await.len(), BATCH * acknowledged);
    // What fits is stored again, without a restart.
    assert!(place(&server, "acme", "a").await.allowed);
    drop(server);

    let server = on(Launch::new(), &store.path).start().await;
    assert_eq!(stored(&server, "ConfigMap").await.len(), BATCH * acknowledged);
    assert_eq!(orders_used(&server, "acme").await, 1);
}

async fn assert_refused_and_untouched(store: &StoreFile, cause: &str) {
    let before = fs::read(&store.path).unwrap();
    let said = on(Launch::new(), &store.path).refusal().await;
    assert!(said.contains(&format!("--store {}: {cause}", store.path.display())), "{said}");
    assert!(!said.contains("panicked"), "{said}");
    assert!(fs::read(&store.path).unwrap() == before);
}

#[tokio::test]
async fn a_locked_or_corrupt_store_stops_the_start_and_is_left_untouched() {
    for ending in ["TERM", "KILL"] {
        let store = StoreFile::new();
        let mut server = on(Launch::new(), &store.path).start().await;
        apply(&server, &[namespace("needle")]).await;
        assert_refused_and_untouched(&store, "it is locked by another process").await;
        signal(server.pid(), ending);
        server.exit().await;

        let whole = fs::read(&store.path).unwrap();
        let mut altered = whole.clone();
        for (place, _) in whole.windows(6).enumerate().filter(|(_, bytes)| bytes == b"needle") {
            altered[place] = b'w';
        }
        for damaged in [&altered, &whole[..5000], &whole[..100], b"kind: Namespace\n"] {
            fs::write(&store.path, damaged).unwrap();
            assert_refused_and_untouched(&store, "it is corrupt").await;
        }
    }
}

#[tokio::test]
async fn a_newer_store_stops_the_start_and_is_left_untouched() {
    let store = StoreFile::new();
    let database = redb::Database::create(&store.path).unwrap();
    let writing = database.begin_write().unwrap();
    let records = redb::TableDefinition::<&str, (u64, &[u8])>::new("admitd");
    writing.open_table(records).unwrap().insert("state/format", (1, &b"2"[..])).unwrap();
    writing.commit().unwrap();
    let crashed = fs::read(&store.path).unwrap();
    drop(database);
    for content in [fs::read(&store.path).unwrap(), crashed] {
        fs::write(&store.path, content).unwrap();
        assert_refused_and_untouched(&store, "it has format 2, from a newer admitd").await;
    }
}

#[tokio::test]
async fn a_bad_location_is_named_without_its_password() {
    for (store, cause) in [
        ("etcd://root:hunter2@127.0.0.1:1/admitd", "--store: give credentials with --etcd-user"),
        ("etcd://127.0.0.1/admitd", "expected HOST:PORT after etcd://"),
        ("etcd://127.0.0.1:1", "expected a prefix"),
        ("redis://127.0.0.1:1/admitd", "expected a file or etcd://"),
        (".", "it is not a regular file"),
        ("missing/admitd.db", "No such file or directory"),
    ] {
        let said = Launch::new().flag(format!("--store={store}")).refusal().await;
        assert!(said.contains(cause) && !said.contains("hunter2"), "{said}");
    }
}
