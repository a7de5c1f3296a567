//! What the recordings cannot show: the live read on a miss, and faults in a range.

use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::admission::Ask;
use crate::object::{GroupVersionResource, Value, document};
use crate::plugins::framework::fake_cluster::FakeCluster;
use crate::state::{Compiled, Origin, State};

fn range(namespace: &str, item: &Value) -> Value {
    let metadata = document!({"name": "r", "namespace": namespace});
    document!({"apiVersion": "v1", "kind": "LimitRange", "metadata": metadata, "spec": {"limits": [item]}})
}

/// The CPU limit that a bare container gets.
async fn default_in(namespace: &str, plugin: &LimitRanger) -> Result<Value, Rejection> {
    let mut request =
        Attributes::new(Operation::Create, document!({"spec": {"containers": [{"name": "a"}]}}));
    request.namespace = namespace.into();
    plugin.admit(&mut request, &mut Context::new(Arc::default(), None, Ask::default())).await?;
    Ok(request.object["spec"]["containers"].items()[0]["resources"]["limits"]["cpu"].clone())
}

#[tokio::test(start_paused = true)]
async fn a_miss_is_read_live_and_remembered_for_a_while() {
    let cluster = Arc::new(FakeCluster::default());
    let plugin = LimitRanger::new(
        State::new(Arc::default(), Some(cluster.clone())).compile_on_load::<LimitRange>(),
        true,
    );
    cluster.put(range("new", &document!({"type": "Container", "default": {"cpu": "1"}})));
    for _ in 0..3 {
        assert_eq!(default_in("new", &plugin).await.unwrap(), "1".into());
        assert_eq!(default_in("free", &plugin).await.unwrap(), Value::Null);
    }
    assert_eq!(cluster.calls.load(Relaxed), 2);

    cluster.is_down.store(true, Relaxed);
    tokio::time::advance(LIVE_ANSWER_LIFE).await;
    assert!(default_in("new", &plugin).await.is_err());
}

#[test]
fn has_work_only_where_some_range_reaches() {
    let state = State::embedded(Default::default());
    let plugin = LimitRanger::new(state.compile_on_load::<LimitRange>(), true);
    let item = document!({"type": "Pod", "max": {"cpu": "1"}});
    state.store().insert(Stored::new(range("shop", &item), Origin::Implied));
    let has_work = |phase, resource| {
        let resource = &GroupVersionResource::new("", "v1", resource);
        plugin.has_work(
            &Target { phase, operation: Operation::Create, resource, subresource: "" },
            &state.store(),
        )
    };
    assert!(has_work(Phase::Validate, "pods"));
    assert!(!has_work(Phase::Admit, "pods") && !has_work(Phase::Validate, "persistentvolumeclaims"));
}

#[test]
fn a_misspelled_type_is_a_fault() {
    let mut faults = Vec::new();
    LimitRange::compile(&range("shop", &document!({"type": "container"})), &mut faults);
    assert_eq!(faults, ["spec.limits[0].type: expected Container, Pod or PersistentVolumeClaim"]);
}
