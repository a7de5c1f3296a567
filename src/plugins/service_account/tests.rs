//! What the recordings cannot show: reads past the cache.

use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::admission::{Ask, Rejection};
use crate::object::{GroupVersionResource, document};
use crate::plugins::framework::fake_cluster::FakeCluster;
use crate::state::State;

fn account(name: &str) -> Value {
    let metadata = document!({"name": name, "namespace": "shop"});
    document!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata, "imagePullSecrets": [{"name": "hub"}]})
}

/// The pull secrets that a Pod gets while the cache is empty, or why it is refused.
async fn admit(cluster: &Arc<FakeCluster>, name: &str) -> Result<String, String> {
    let accounts = State::new(Arc::default(), Some(cluster.clone())).reader(SERVICE_ACCOUNT, None);
    let plugin = ServiceAccount { accounts };
    let mut request = Attributes::new(Operation::Create, document!({"spec": {"serviceAccountName": name}}));
    (request.namespace, request.name) = ("shop".into(), "web".into());
    request.resource = GroupVersionResource::new("", "v1", "pods");
    match plugin.admit(&mut request, &mut Context::new(Arc::default(), None, Ask::default())).await {
        Ok(()) => Ok(request.object["spec"]["imagePullSecrets"].to_json()),
        Err(Rejection::Denied(status)) => Err(status.message),
        Err(other) => panic!("{other:?}"),
    }
}

#[tokio::test(start_paused = true)]
async fn a_named_account_is_read_live_once() {
    let cluster = Arc::new(FakeCluster::default());
    cluster.put(account("new"));
    assert_eq!(admit(&cluster, "new").await.unwrap(), r#"[{"name":"hub"}]"#);
    assert!(admit(&cluster, "gone").await.unwrap_err().ends_with(r#"serviceaccount "gone" not found"#));
    assert_eq!(cluster.calls.load(Relaxed), 2);
}

#[tokio::test(start_paused = true)]
async fn the_default_account_is_waited_for_but_not_for_ever() {
    let cluster = Arc::new(FakeCluster::default());
    assert!(admit(&cluster, "").await.unwrap_err().ends_with(r#"serviceaccount "default" not found"#));
    assert_eq!(cluster.calls.load(Relaxed), 10);

    let controller = async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        cluster.put(account("default"));
    };
    assert_eq!(tokio::join!(admit(&cluster, ""), controller).0.unwrap(), r#"[{"name":"hub"}]"#);
}

#[tokio::test(start_paused = true)]
async fn a_failed_read_refuses_the_pod_at_once() {
    let cluster = Arc::new(FakeCluster::default());
    cluster.is_down.store(true, Relaxed);
    assert_eq!(
        admit(&cluster, "").await.unwrap_err(),
        r#"pods "web" is forbidden: error looking up service account shop/default: connection refused"#
    );
    assert_eq!(cluster.calls.load(Relaxed), 1);
}
