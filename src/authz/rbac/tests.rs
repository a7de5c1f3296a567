//! What recordings cannot show: no controller runs beside their API server, and their state never changes.

use std::path::Path;

use super::*;
use crate::object::{UserInfo, Value, document};
use crate::state::{Compiled, Origin, Stored};

fn add(store: &Store, hand_written: bool, kind: &str, name: &str, mut object: Value) {
    object["apiVersion"] = "rbac.authorization.k8s.io/v1".into();
    object["kind"] = kind.into();
    object["metadata"]["name"] = name.into();
    store.insert(Stored::new(object, Origin::File { path: Path::new("a").into(), line: 1, hand_written }));
}

/// A store in which ann has a ClusterRole in `shop`.
fn ann_as(role: &str) -> Store {
    let store = Store::default();
    let binding = document!({
        "metadata": {"namespace": "shop"},
        "roleRef": {"kind": "ClusterRole", "name": role}, "subjects": [{"kind": "User", "name": "ann"}],
    });
    add(&store, true, "RoleBinding", "ann", binding);
    store
}

fn reader_of(resource: &str, label: &str) -> Value {
    document!({
        "metadata": {"labels": {label: "true"}},
        "rules": [{"verbs": ["get"], "apiGroups": [""], "resources": [resource]}],
    })
}

fn selecting(label: &str, mut role: Value) -> Value {
    role["aggregationRule"] = document!({"clusterRoleSelectors": [{"matchLabels": {label: "true"}}]});
    role
}

fn ask(store: &Store, username: &str, verb: &str, resource: &str) -> Answer {
    store.derived::<Index>().answer(&Question {
        user: UserInfo { username: username.into(), ..UserInfo::default() },
        verb: verb.into(),
        resource: resource.into(),
        namespace: "shop".into(),
        ..Question::default()
    })
}

fn readable<const N: usize>(store: &Store, resources: [&str; N]) -> [bool; N] {
    resources.map(|resource| ask(store, "ann", "get", resource).allowed)
}

#[test]
fn the_user_facing_roles_are_aggregated() {
    assert_eq!(readable(&ann_as("view"), ["pods", "secrets", "nodes"]), [true, false, false]);
    assert_eq!(readable(&ann_as("edit"), ["pods", "secrets", "nodes"]), [true, true, false]);
    assert_eq!(readable(&ann_as("admin"), ["pods", "secrets", "nodes"]), [true, true, false]);
    assert_eq!(readable(&ann_as("cluster-admin"), ["pods", "secrets", "nodes"]), [true, true, true]);
}

#[test]
fn a_controller_has_its_bootstrap_rights() {
    let controller = "system:serviceaccount:kube-system:replicaset-controller";
    assert_eq!(
        ask(&Store::default(), controller, "create", "pods").reason,
        "RBAC: allowed by ClusterRoleBinding \"system:controller:replicaset-controller\" of ClusterRole \
         \"system:controller:replicaset-controller\" to ServiceAccount \"replicaset-controller/kube-system\""
    );
    assert_eq!(ask(&Store::default(), controller, "get", "secrets"), Answer::default());
}

#[test]
fn the_state_extends_and_replaces_bootstrap_roles() {
    let store = ann_as("admin");
    assert_eq!(readable(&store, ["gadgets", "pods"]), [false, true]);
    let gadgets = reader_of("gadgets", "rbac.authorization.k8s.io/aggregate-to-view");
    add(&store, true, "ClusterRole", "gadgets", gadgets);
    assert_eq!(readable(&store, ["gadgets", "pods"]), [true, true]);
    add(&store, true, "ClusterRole", "admin", reader_of("nodes", "none"));
    assert_eq!(readable(&store, ["gadgets", "pods", "nodes"]), [false, false, true]);
}

#[test]
fn aggregation_replaces_written_rules_and_survives_a_cycle() {
    let store = ann_as("a");
    add(&store, true, "ClusterRole", "a", selecting("to-a", reader_of("own", "to-b")));
    add(&store, true, "ClusterRole", "b", selecting("to-b", reader_of("middle", "to-a")));
    add(&store, false, "ClusterRole", "c", reader_of("leaf", "to-b"));
    assert_eq!(readable(&store, ["own", "middle", "leaf"]), [false, false, true]);
}

#[test]
fn a_dump_keeps_its_rules_and_gains_only_hand_written_ones() {
    let store = ann_as("a");
    add(&store, false, "ClusterRole", "a", selecting("to-a", reader_of("own", "none")));
    add(&store, false, "ClusterRole", "b", reader_of("dumped", "to-a"));
    add(&store, true, "ClusterRole", "c", reader_of("written", "to-a"));
    assert_eq!(readable(&store, ["own", "dumped", "written"]), [true, false, true]);
}

#[test]
fn a_role_binding_without_a_namespace_grants_nothing() {
    let store = Store::default();
    let binding = document!({
        "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "User", "name": "ann"}],
    });
    add(&store, false, "RoleBinding", "ann", binding);
    assert_eq!(readable(&store, ["pods"]), [false]);
}

#[test]
fn a_faulty_selector_is_named() {
    let selector = document!({"matchExpressions": [{"key": "a", "operator": "Near"}]});
    let mut faults = Vec::new();
    Selectors::compile(
        &document!({"aggregationRule": {"clusterRoleSelectors": [{}, selector]}}),
        &mut faults,
    );
    assert!(matches!(&faults[..], [fault] if fault.starts_with("aggregationRule.clusterRoleSelectors[1]: ")));
}
