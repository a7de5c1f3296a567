//! What plugins decide when the cache lags behind the cluster, or is cut off from it.

use super::*;
use crate::admission::{Ask, Attributes, Operation};
use crate::plugins::Registry;
use crate::state::kind::NAMESPACE;
use crate::{Builder, Engine};

async fn engine(mock: &Mock, plugins: &str, files: &str) -> (Engine, tempfile::TempDir) {
    let home = tempfile::tempdir().unwrap();
    let kubeconfig = document!({
        "current-context": "mock", "contexts": [{"name": "mock", "context": {"cluster": "mock"}}],
        "clusters": [{"name": "mock", "cluster": {"server": mock.url}}],
    });
    let flags = [("kubeconfig", kubeconfig.to_json()), ("state", files.into())].map(|(flag, content)| {
        std::fs::write(home.path().join(flag), content).unwrap();
        format!("--{flag}={}", home.path().join(flag).display())
    });
    let flags = flags.into_iter().chain([format!("--only-admission-plugins={plugins}")]);
    let engine = Builder::new(Registry::built_in()).flags(flags).unwrap().build().await.unwrap();
    engine.state().ready().await;
    (engine, home)
}

fn namespace(name: &str, phase: &str) -> Value {
    document!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}, "status": {"phase": phase}})
}

/// The message that refuses a Pod, or "allowed".
async fn create_pod(engine: &Engine, namespace: &str) -> String {
    let pod = document!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": namespace},
        "spec": {"containers": [{"name": "app", "image": "app:1"}]},
    });
    let decision = engine.decide(Attributes::new(Operation::Create, pod), Ask::default()).await.unwrap();
    decision.denials.first().map_or("allowed".into(), |denial| denial.status.message.clone())
}

#[tokio::test]
async fn a_namespace_that_the_watch_has_not_brought_is_read_live() {
    let mock = Mock::start().await;
    mock.put("namespaces", namespace("old", "Active"));
    let (engine, _home) = engine(&mock, "NamespaceLifecycle", "").await;
    mock.server().lags = true;
    mock.put("namespaces", namespace("new", "Active"));
    assert_eq!(create_pod(&engine, "old").await, "allowed");
    assert_eq!(create_pod(&engine, "new").await, "allowed");
    // A cluster replaces the embedded default.
    assert_eq!(create_pod(&engine, "default").await, r#"namespaces "default" not found"#);
    assert_eq!((mock.count("/namespaces/old"), mock.count("/namespaces/new")), (0, 1));
}

#[tokio::test]
async fn after_its_delete_a_namespace_in_the_cache_is_not_believed() {
    let mock = Mock::start().await;
    let shop = mock.put("namespaces", namespace("shop", "Active"));
    let (engine, _home) = engine(&mock, "NamespaceLifecycle", "").await;
    mock.server().lags = true;
    mock.put("namespaces", namespace("shop", "Terminating"));
    assert_eq!(create_pod(&engine, "shop").await, "allowed");

    let mut delete = Attributes::new(Operation::Delete, Value::Null);
    delete.old_object = shop;
    assert!(engine.decide(delete, Ask::default()).await.unwrap().allowed());
    assert!(create_pod(&engine, "shop").await.ends_with("because it is being terminated"));
}

#[tokio::test]
async fn in_an_outage_the_cache_decides_and_a_miss_is_an_error() {
    let mock = Mock::start().await;
    mock.put("namespaces", namespace("shop", "Active"));
    let (engine, _home) = engine(&mock, "NamespaceLifecycle,LimitRanger", "").await;
    mock.server().refusal = Some(("/shop/limitranges", 500));
    assert!(create_pod(&engine, "shop").await.contains("cannot list limitranges: mock 500"));

    mock.go_down();
    let ranges = Kind::new("", "v1", "LimitRange", "limitranges");
    eventually(|| engine.state().live().unwrap().is_down(&ranges)).await;
    assert_eq!(create_pod(&engine, "shop").await, "allowed");
    assert!(create_pod(&engine, "other").await.contains("cannot get namespaces: mock 503"));
}

#[tokio::test]
async fn files_lie_over_the_cluster_and_are_completed_with_its_definitions() {
    let mock = Mock::start().await;
    mock.put("namespaces", namespace("shop", "Active"));
    let spec = document!({
        "group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "schema": {"openAPIV3Schema": {"type": "object"}}}],
    });
    mock.put(
        "customresourcedefinitions",
        document!({"metadata": {"name": "widgets.example.com"}, "spec": spec}),
    );
    let widget = r#"{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}}"#;
    let files = namespace("shop", "Terminating").to_json() + widget;
    let (engine, _home) = engine(&mock, "NamespaceLifecycle", &files).await;
    assert!(create_pod(&engine, "shop").await.ends_with("because it is being terminated"));

    let store = engine.state().store();
    assert!(store.get(&Kind::new("example.com", "v1", "Widget", "widgets").key, "default", "w").is_some());
    mock.put("namespaces", namespace("later", "Active"));
    eventually(|| store.get(&NAMESPACE.key, "", "later").is_some()).await;
}
