//! What the recordings cannot show: a cluster that is read live, is down, or has many Pods.

use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::admission::{Ask, Rejection};
use crate::object::{GroupVersionResource, Value, document};
use crate::plugins::framework::fake_cluster::FakeCluster;
use crate::state::State;

fn baseline_namespace() -> Value {
    let metadata = document!({"name": "shop", "labels": {"pod-security.kubernetes.io/enforce": "baseline"}});
    document!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
}

fn pod(name: &str, host_pid: bool) -> Value {
    let metadata = document!({"name": name, "namespace": "shop"});
    document!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"hostPID": host_pid}})
}

/// The warnings, or the denial's code, while the cache is empty.
async fn validate(
    cluster: &Arc<FakeCluster>,
    operation: Operation,
    resource: &str,
    object: Value,
) -> Result<Vec<String>, i32> {
    let plugin = PodSecurity {
        configuration: Configuration::default(),
        checks: Checks { newest: 34, trust_user_namespaces: false },
        namespaces: State::new(Arc::default(), Some(cluster.clone())).reader(NAMESPACE, None),
        cluster: Some(cluster.clone()),
        metrics: Metrics::new(&opentelemetry::global::meter("test"), 34),
    };
    let mut request = Attributes::new(operation, object);
    (request.namespace, request.resource) = ("shop".into(), GroupVersionResource::new("", "v1", resource));
    let mut context = Context::new(Arc::default(), None, Ask::default());
    match plugin.validate(&request, &mut context).await {
        Ok(()) => Ok(context.into_decision(request, Value::Null, Value::Null, None).warnings),
        Err(Rejection::Denied(status)) => Err(status.code),
        Err(other) => panic!("{other:?}"),
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_namespace_is_read_live_and_a_failed_read_admits_no_pod() {
    let cluster = Arc::new(FakeCluster::default());
    cluster.put(baseline_namespace());
    assert_eq!(validate(&cluster, Operation::Create, "pods", pod("web", true)).await, Err(403));
    assert_eq!(validate(&cluster, Operation::Create, "pods", pod("web", false)).await, Ok(vec![]));
    cluster.is_down.store(true, Relaxed);
    assert_eq!(validate(&cluster, Operation::Create, "pods", pod("web", false)).await, Err(500));
}

#[tokio::test(start_paused = true)]
async fn of_too_many_pods_one_of_each_controller_is_checked_first() {
    let cluster = Arc::new(FakeCluster::default());
    for number in 0..3000 {
        let mut replica = pod(&format!("replica-{number}"), false);
        replica["metadata"]["ownerReferences"] = document!([{"controller": true, "uid": "1"}]);
        cluster.put(replica);
    }
    cluster.put(pod("straggler", true));
    assert_eq!(
        validate(&cluster, Operation::Update, "namespaces", baseline_namespace()).await.unwrap(),
        [
            "new PodSecurity enforce level only checked against the first 3000 of 3001 existing pods",
            r#"existing pods in namespace "shop" violate the new PodSecurity enforce level "baseline:latest""#,
            "straggler: host namespaces",
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn a_failed_list_is_a_warning() {
    let cluster = Arc::new(FakeCluster::default());
    cluster.is_down.store(true, Relaxed);
    assert_eq!(
        validate(&cluster, Operation::Update, "namespaces", baseline_namespace()).await.unwrap(),
        ["failed to list pods while checking new PodSecurity enforce level"]
    );
}
