//! What the watches keep, and how they get over faults.

use super::*;
use crate::state::Live;
use crate::state::kind::{CUSTOM_RESOURCE_DEFINITION, NAMESPACE};
use crate::state::kind::{VALIDATING_POLICY, VALIDATING_POLICY_BINDING};

const WIDGET: Kind = Kind::new("example.com", "v1beta1", "Widget", "widgets");

async fn following_namespaces(names: &[&str]) -> (Mock, Source) {
    let mock = Mock::start().await;
    for name in names {
        mock.put("namespaces", named(name));
    }
    let source = Source::new(&mock);
    source.state.reader(NAMESPACE, Some(&["status.phase"]));
    source.load(Mode::Follow).await.unwrap();
    (mock, source)
}

fn staleness(source: &Source) -> Duration {
    let health = source.cluster.watches().unwrap().health();
    health.iter().find(|(kind, _)| *kind == NAMESPACE).unwrap().1.staleness()
}

#[tokio::test]
async fn only_what_plugins_read_is_listed_and_kept() {
    let (mock, source) = following_namespaces(&["a", "b", "c", "d", "e"]).await;
    assert_eq!(source.names(&NAMESPACE), ["a", "b", "c", "d", "e"]);
    assert_eq!(mock.count("/namespaces?limit=500"), 3);
    assert_eq!(mock.count("GET"), mock.count("/namespaces?") + mock.count("/customresourcedefinitions?"));

    let metadata = document!({"name": "f", "uid": "u", "labels": {"k": "v"}, "managedFields": [{}]});
    mock.put(
        "namespaces",
        document!({"metadata": metadata, "spec": {}, "status": {"phase": "Active", "x": 1}}),
    );
    mock.delete("namespaces", named("a"));
    eventually(|| source.names(&NAMESPACE) == ["b", "c", "d", "e", "f"]).await;
    assert_eq!(
        **source.state.store().get(&NAMESPACE.key, "", "f").unwrap(),
        document!({
            "apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "f", "uid": "u"},
            "status": {"phase": "Active"},
        })
    );
}

#[tokio::test]
async fn an_outage_keeps_the_cache_and_its_end_brings_what_was_missed() {
    for (history_is_lost, lists) in [(false, 1), (true, 2)] {
        let (mock, source) = following_namespaces(&["a", "b"]).await;
        assert_eq!(staleness(&source), Duration::ZERO);
        mock.go_down();
        eventually(|| source.cluster.is_down(&NAMESPACE)).await;
        mock.delete("namespaces", named("a"));
        mock.put("namespaces", named("c"));
        assert_eq!(source.names(&NAMESPACE), ["a", "b"]);
        assert!(staleness(&source) > Duration::ZERO);

        if history_is_lost {
            mock.server().forget_history();
        }
        mock.server().refusal = None;
        eventually(|| source.names(&NAMESPACE) == ["b", "c"] && staleness(&source).is_zero()).await;
        assert!(!source.cluster.is_down(&NAMESPACE));
        assert_eq!(mock.count("/namespaces?limit="), lists);
    }
}

#[tokio::test]
async fn half_a_list_is_never_seen() {
    let (mock, source) = following_namespaces(&["a"]).await;
    mock.go_down();
    for name in ["b", "c"] {
        mock.put("namespaces", named(name));
    }
    mock.server().forget_history();
    mock.server().refusal = Some(("continue=", 410));
    eventually(|| mock.count("continue=") > 1).await;
    assert_eq!(source.names(&NAMESPACE), ["a"]);
    mock.server().refusal = None;
    eventually(|| source.names(&NAMESPACE) == ["a", "b", "c"]).await;
}

#[tokio::test]
async fn a_command_gives_up_and_names_the_permission_that_it_lacks() {
    let mock = Mock::start().await;
    mock.server().refusal = Some(("/namespaces", 403));
    let source = Source::new(&mock);
    source.state.reader(NAMESPACE, None);
    assert_eq!(
        source.load(Mode::Once).await.unwrap_err(),
        "admitd needs permission to list namespaces: mock 403"
    );
}

#[tokio::test]
async fn a_kind_is_read_at_the_version_that_is_served_and_is_empty_without_one() {
    let mock = Mock::start().await;
    mock.server().versions.insert("widgets", None);
    mock.put("widgets", named("w"));
    let source = Source::new(&mock);
    source.state.reader(WIDGET, None);
    source.load(Mode::Follow).await.unwrap();
    assert!(source.names(&WIDGET).is_empty());
    let error = source.cluster.follow(&WIDGET).await.unwrap_err();
    assert_eq!(error.to_string(), "the cluster does not serve widgets.example.com");

    mock.server().versions.insert("widgets", Some("v1"));
    eventually(|| source.names(&WIDGET) == ["w"]).await;
    assert_eq!(source.state.store().all(&WIDGET.key)[0]["apiVersion"].text(), "example.com/v1");
}

#[tokio::test]
async fn a_definition_gives_its_type_and_loses_its_prose() {
    let (mock, source) = following_namespaces(&[]).await;
    let property = document!({"type": "string", "description": "prose", "default": "kept"});
    let schema =
        document!({"type": "object", "description": "prose", "properties": {"description": property}});
    let spec = document!({
        "group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "schema": {"openAPIV3Schema": schema}}],
    });
    mock.put(
        "customresourcedefinitions",
        document!({"metadata": {"name": "widgets.example.com"}, "spec": spec}),
    );
    eventually(|| {
        source.state.store().catalog().types().any(|known| known.resource.is("example.com", "widgets"))
    })
    .await;
    let kept = source.state.store().all(&CUSTOM_RESOURCE_DEFINITION.key)[0].to_json();
    assert!(kept.contains(r#""description":{"default":"kept""#) && !kept.contains("prose"), "{kept}");
}

#[tokio::test]
async fn a_kind_on_demand_is_followed_whole_until_nobody_asks() {
    let (mock, source) = following_namespaces(&[]).await;
    mock.put("configmaps", in_shop("a"));
    mock.put("namespaces", document!({"metadata": {"name": "shop", "labels": {"k": "v"}}}));
    let label = || source.state.store().get(&NAMESPACE.key, "", "shop").unwrap().labels()["k"].clone();
    for kind in [&CONFIG_MAP, &CONFIG_MAP, &NAMESPACE] {
        source.cluster.follow(kind).await.unwrap();
    }
    assert_eq!((source.names(&CONFIG_MAP), label()), (vec!["a".into()], "v".into()));
    assert_eq!(mock.count("/configmaps?limit="), 1);

    let watches = source.cluster.watches().unwrap();
    watches.sweep(&source.state);
    assert_eq!(source.names(&CONFIG_MAP), ["a"]);
    watches.sweep(&source.state);
    assert!(source.names(&CONFIG_MAP).is_empty());
    eventually(|| label().is_null()).await;
}

#[tokio::test]
async fn forbidden_params_are_an_error_and_not_an_empty_list() {
    let (mock, source) = following_namespaces(&[]).await;
    mock.server().refusal = Some(("/configmaps", 403));
    let error = source.cluster.follow(&CONFIG_MAP).await.unwrap_err();
    assert_eq!(error.to_string(), "admitd needs permission to list configmaps: mock 403");
}

/// A cluster with a policy that is bound to one Secret.
async fn with_a_bound_policy() -> (Mock, Source) {
    let mock = Mock::start().await;
    let policy = document!({"paramKind": {"apiVersion": "v1", "kind": "Secret"}});
    let binding = document!({"policyName": "p", "paramRef": {"name": "param", "namespace": "shop"}});
    mock.put("validatingadmissionpolicies", document!({"metadata": {"name": "p"}, "spec": policy}));
    mock.put("validatingadmissionpolicybindings", document!({"metadata": {"name": "b"}, "spec": binding}));
    for name in ["param", "other"] {
        let mut secret = in_shop(name);
        secret["data"]["key"] = "hush".into();
        secret["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] = "hush".into();
        mock.put("secrets", secret);
    }
    let source = Source::new(&mock);
    source.state.reader(VALIDATING_POLICY, None);
    source.state.reader(VALIDATING_POLICY_BINDING, None);
    (mock, source)
}

#[tokio::test]
async fn params_are_watched_before_any_request_asks() {
    let (_mock, source) = with_a_bound_policy().await;
    source.load(Mode::Follow).await.unwrap();
    eventually(|| source.names(&Kind::new("", "v1", "Secret", "secrets")) == ["other", "param"]).await;
}

#[tokio::test]
async fn a_snapshot_has_the_bound_params_but_no_secret_data() {
    let (mock, source) = with_a_bound_policy().await;
    source.load(Mode::Once).await.unwrap();
    let objects = source.cluster.snapshot(&source.state).await.unwrap();
    assert_eq!(objects.iter().map(Value::name).collect::<Vec<_>>(), ["param", "p", "b"]);
    assert!(!Value::from(objects).to_json().contains("hush"));
    assert_eq!(mock.count("watch="), 0);
}
