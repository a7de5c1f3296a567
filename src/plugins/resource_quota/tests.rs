//! What the recordings cannot show: charging, hand-written quotas, and faults in configuration.

use std::sync::atomic::Ordering::Relaxed;

use futures::future::join_all;

use super::*;
use crate::admission::{Ask, Phase};
use crate::object::{GroupVersionResource, Value, document};
use crate::plugins::framework::fake_cluster::FakeCluster;
use crate::state::quota::fill_status;
use crate::state::{Change, State, Stored};

fn quota(name: &str, resource: &str, hard: u32, used: u32) -> Value {
    document!({
        "apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": name, "namespace": "shop"},
        "status": {"hard": {resource: hard}, "used": {resource: used}},
    })
}

fn create(resource: &str, object: Value) -> Attributes {
    let resource = GroupVersionResource::new("", "v1", resource);
    Attributes {
        resource,
        namespace: "shop".into(),
        name: "new".into(),
        ..Attributes::new(Operation::Create, object)
    }
}

fn secret() -> Attributes {
    create("secrets", document!({}))
}

fn pod(name: &str, cpu: &str) -> Value {
    document!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "shop"},
        "spec": {"containers": [{"name": "app", "resources": {"requests": {"cpu": cpu}}}]},
    })
}

/// A charging replica whose cache never learns of a change.
struct Replica {
    plugin: ResourceQuota,
    cache: Arc<Store>,
}

impl Replica {
    fn of(cluster: &Arc<FakeCluster>) -> Self {
        let cache = Arc::new(Store::default());
        cluster.objects.all(&Quota::KIND.key).into_iter().for_each(|quota| cache.insert(quota));
        let quotas = State::new(cache.clone(), Some(cluster.clone())).compile_on_load::<Quota>();
        let ledger = Some(Ledger::new(cluster.clone()));
        Self {
            plugin: ResourceQuota {
                quotas,
                limited: Limited::default(),
                claim_owners: ClaimOwners::default(),
                ledger,
                store_ledger: None,
                may_write: true,
            },
            cache,
        }
    }

    async fn decide(&self, request: Attributes) -> Result<(), String> {
        let mut context = Context::new(self.cache.clone(), None, Ask::default());
        self.plugin.validate(&request, &mut context).await.map_err(|rejection| match rejection {
            Rejection::Denied(status) => status.message,
            Rejection::Undecided(cause) => cause.to_string(),
        })
    }
}

fn cluster_with<const N: usize>(quotas: [Value; N]) -> (Arc<FakeCluster>, Replica) {
    let cluster = Arc::new(FakeCluster::default());
    quotas.into_iter().for_each(|quota| drop(cluster.put(quota)));
    let replica = Replica::of(&cluster);
    (cluster, replica)
}

fn used(cluster: &FakeCluster, name: &str) -> String {
    cluster.objects.get(&Quota::KIND.key, "shop", name).unwrap()["status"]["used"].to_json()
}

#[tokio::test(start_paused = true)]
async fn two_replicas_admit_exactly_the_quota_in_few_calls() {
    let (cluster, first) = cluster_with([quota("q", "secrets", 50, 0)]);
    let replicas = &[first, Replica::of(&cluster)];
    let answers = join_all((0..200).map(|index| async move {
        tokio::time::sleep(std::time::Duration::from_micros(300 * index)).await;
        replicas[index as usize % 2].decide(secret()).await
    }))
    .await;
    assert_eq!(answers.iter().filter(|answer| answer.is_ok()).count(), 50);
    assert!(
        answers
            .iter()
            .filter_map(|answer| answer.as_ref().err())
            .all(|why| why.contains("exceeded quota: q"))
    );
    assert_eq!(used(&cluster, "q"), r#"{"secrets":"50"}"#);
    assert!(cluster.calls.load(Relaxed) < 50);
}

#[tokio::test(start_paused = true)]
async fn a_request_over_one_quota_stays_denied_when_another_conflicts() {
    let (cluster, replica) = cluster_with([quota("a", "secrets", 1, 0), quota("b", "count/secrets", 9, 0)]);
    cluster.put(quota("b", "count/secrets", 9, 3));
    let (first, second) = tokio::join!(replica.decide(secret()), replica.decide(secret()));
    assert_eq!(first, Ok(()));
    assert!(second.unwrap_err().ends_with("a, requested: secrets=1, used: secrets=1, limited: secrets=1"));
    assert_eq!(
        [used(&cluster, "a"), used(&cluster, "b")],
        [r#"{"secrets":"1"}"#, r#"{"count/secrets":"4"}"#]
    );
}

#[tokio::test(start_paused = true)]
async fn dry_runs_and_quotas_from_files_are_only_checked() {
    let (cluster, replica) = cluster_with([quota("q", "secrets", 1, 0)]);
    assert_eq!(replica.decide(Attributes { dry_run: true, ..secret() }).await, Ok(()));
    replica.cache.insert(Stored::new(quota("q", "secrets", 1, 0), Origin::Implied));
    assert_eq!(replica.decide(secret()).await, Ok(()));
    assert_eq!(cluster.calls.load(Relaxed), 0);
}

#[tokio::test(start_paused = true)]
async fn a_charge_that_cannot_be_stored_is_never_an_allow() {
    let (cluster, replica) = cluster_with([quota("q", "secrets", 9, 0)]);
    cluster.always_conflicts.store(true, Relaxed);
    assert!(replica.decide(secret()).await.unwrap_err().ends_with("resource quota evaluation timed out"));
    cluster.is_down.store(true, Relaxed);
    assert!(
        replica.decide(secret()).await.unwrap_err().ends_with("failed to charge quota q: connection refused")
    );
    assert_eq!(used(&cluster, "q"), r#"{"secrets":0}"#);
}

#[tokio::test(start_paused = true)]
async fn a_quota_that_was_just_deleted_limits_nothing() {
    let (cluster, replica) = cluster_with([quota("q", "secrets", 9, 0)]);
    cluster.objects.apply(Change::Delete {
        kind: Quota::KIND.key,
        namespace: "shop".into(),
        name: "q".into(),
    });
    assert_eq!(replica.decide(secret()).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_negative_amount_earns_no_credit() {
    let (_, replica) = cluster_with([quota("q", "cpu", 1, 1)]);
    let denial = replica.decide(create("pods", pod("p", "-1"))).await.unwrap_err();
    assert!(denial.ends_with("quota usage is negative for resource(s): cpu,requests.cpu"));
}

#[test]
fn has_work_only_for_resources_that_some_quota_limits() {
    let (_, replica) = cluster_with([quota("q", "requests.storage", 1, 0)]);
    let has_work = |resource| {
        replica.plugin.has_work(&create(resource, Value::Null).target(Phase::Validate), &replica.cache)
    };
    assert_eq!(["persistentvolumeclaims", "pods", "secrets"].map(has_work), [true, false, false]);
}

#[test]
fn a_hand_written_quota_counts_the_state_and_then_each_admitted_request() {
    let store = Store::default();
    let (mut finished, mut stuck) = (pod("finished", "1"), pod("stuck", "1"));
    finished["status"]["phase"] = "Succeeded".into();
    stuck["metadata"]["deletionTimestamp"] = "2020-01-01T00:00:00Z".into();
    stuck["metadata"]["deletionGracePeriodSeconds"] = 30.into();
    for object in [pod("a", "250m"), pod("b", "1"), finished, stuck] {
        store.insert(Stored::new(object, Origin::Implied));
    }
    let mut written = quota("q", "pods", 0, 0);
    written["spec"]["hard"] =
        document!({"cpu": "4", "count/pods": "9", "pods": "9", "secrets": "1", "example.com/x": "1"});
    written["status"] = document!({"used": {"pods": "7"}});
    fill_status(&store, &mut written);
    assert_eq!(written["status"]["hard"], written["spec"]["hard"]);
    assert_eq!(
        written["status"]["used"],
        document!({"cpu": "1250m", "count/pods": "4", "pods": "7", "secrets": "0"})
    );
}

#[test]
fn mistakes_in_a_quota_are_named() {
    let mut faults = Vec::new();
    Quota::compile(
        &document!({"spec": {"hard": {"request.cpu": "1", "pods": "1"}, "scopes": ["Besteffort"]}}),
        &mut faults,
    );
    assert!(faults[0].starts_with("spec: unknown scope \"Besteffort\": expected Terminating,"));
    assert_eq!(faults[1..], ["spec.hard: \"request.cpu\" is no standard resource for quota"]);
}

#[test]
fn mistakes_in_the_configuration_are_named() {
    let fault = |kind: &str, entry: Value| {
        let document = document!({"apiVersion": "apiserver.config.k8s.io/v1", "kind": kind, "limitedResources": [entry]});
        Limited::read(&document).err().unwrap()
    };
    let kind = "ResourceQuotaConfiguration";
    assert!(fault("Other", document!({"resource": "pods"})).starts_with("expected apiVersion"));
    assert_eq!(fault(kind, document!({"resource": ""})), "limitedResources[0].resource: Required value");
    let scoped =
        document!({"resource": "pods", "matchScopes": [{"scopeName": "PriorityClass", "operator": "Is"}]});
    assert!(
        fault(kind, scoped)
            .starts_with("limitedResources[0].matchScopes: scope PriorityClass: unknown operator")
    );
}
