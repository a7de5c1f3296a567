//! The expected orders and texts are those of the recordings of mutating policies.

use proptest::prelude::*;

use crate::api::schema::tests::{built_in, custom};
use crate::object::{Value, document, seeded};

fn containers<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> Value {
    let items: Value = names.into_iter().map(|name| document!({"name": name.as_ref()})).collect();
    document!({"spec": {"containers": items}})
}

fn apply_to_pod(live: &Value, configuration: &Value) -> Result<Value, String> {
    built_in("v1", "Pod").apply(live, configuration).map_err(|error| error.to_string())
}

#[test]
fn the_configuration_orders_the_items_that_it_names() {
    for (live, wanted, merged) in
        [("a", "n", "a n"), ("a b c d", "n c a", "b n c d a"), ("a b c", "a n b", "a n b c")]
    {
        let [live, wanted, merged] = [live, wanted, merged].map(|names| containers(names.split(' ')));
        assert_eq!(apply_to_pod(&live, &wanted), Ok(merged));
    }
}

#[test]
fn a_missing_key_takes_its_default() {
    let pod = |ports: Value| document!({"spec": {"containers": [{"name": "a", "ports": ports}]}});
    let live = pod(document!([{"containerPort": 80, "protocol": "TCP"}]));
    let wanted =
        pod(document!([{"containerPort": 80.0, "name": "web"}, {"containerPort": 80, "protocol": "UDP"}]));
    let merged = pod(document!([
        {"containerPort": 80, "protocol": "TCP", "name": "web"},
        {"containerPort": 80, "protocol": "UDP"},
    ]));
    assert_eq!(apply_to_pod(&live, &wanted), Ok(merged));
}

#[test]
fn maps_and_sets_gain_members_and_the_callers_unknown_fields_stay() {
    let live = document!({"kind": "Pod", "metadata": {"labels": {"a": "1"}, "finalizers": ["x"]}, "spec": {"new": 1}});
    let wanted = document!({"kind": "Node", "metadata": {"labels": {"b": "2"}, "finalizers": ["y", "x"]}});
    let merged = document!({
        "kind": "Pod", "metadata": {"labels": {"a": "1", "b": "2"}, "finalizers": ["y", "x"]}, "spec": {"new": 1},
    });
    assert_eq!(apply_to_pod(&live, &wanted), Ok(merged));
}

#[test]
fn faults_name_their_place() {
    let atomic = "invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs";
    let typed = "failed to convert patch object to typed object";
    for (spec, prefix, fault) in [
        (document!({"tolerations": []}), atomic, ".spec.tolerations"),
        (document!({"nodeSelector": {"a": "b"}}), atomic, ".spec.nodeSelector"),
        (
            document!({"containers": [{"name": "a", "env": [{"name": "A", "valueFrom": {"fieldRef": {}}}]}]}),
            atomic,
            ".spec.containers[0].env[0].valueFrom.fieldRef",
        ),
        (
            document!({"containers": [{"name": "app", "colour": "red"}]}),
            typed,
            r#".spec.containers[name="app"].colour: field not declared in schema"#,
        ),
        (document!({"priority": "1"}), typed, ".spec.priority: expected numeric (int or float), got string"),
        (document!({"hostname": null}), typed, ".spec.hostname: expected string, got null"),
        (
            containers(["a", "a"])["spec"].clone(),
            typed,
            r#".spec.containers: duplicate entries for key [name="a"]"#,
        ),
    ] {
        assert_eq!(
            apply_to_pod(&containers(["a"]), &document!({"spec": spec})),
            Err(format!("{prefix}: {fault}"))
        );
    }
    assert_eq!(
        apply_to_pod(&containers(["a", "a"]), &document!({})).unwrap_err(),
        r#"failed to convert original object to typed object: .spec.containers: duplicate entries for key [name="a"]"#
    );
}

#[test]
fn a_custom_schema_says_how_lists_merge() {
    let train = custom(document!({"type": "object", "properties": {
        "doors": {
            "type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["side"],
            "items": {"type": "object", "properties": {"side": {"type": "string"}, "open": {"type": "boolean"}}},
        },
        "stops": {"type": "array", "items": {"type": "string"}},
        "extras": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    }}));
    let live = document!({"doors": [{"side": "left"}], "extras": {"wifi": {"speed": 5}, "menu": ["soup"]}});
    let apply = |wanted: Value| train.apply(&live, &wanted).map_err(|error| error.to_string());
    assert_eq!(
        apply(
            document!({"doors": [{"side": "left", "open": true}], "extras": {"wifi": {"free": true}, "menu": ["tea"]}})
        ),
        Ok(document!({
            "doors": [{"side": "left", "open": true}], "extras": {"wifi": {"free": true, "speed": 5}, "menu": ["tea"]},
        }))
    );
    assert!(apply(document!({"stops": ["north"]})).unwrap_err().ends_with("maps or structs: .stops"));
    assert!(
        apply(document!({"doors": [{"open": true}]}))
            .unwrap_err()
            .contains(r#"omits all key fields ["side"]"#)
    );
    assert!(
        apply(document!({"colour": "red"})).unwrap_err().ends_with(".colour: field not declared in schema")
    );
}

fn distinct_names() -> impl Strategy<Value = Vec<String>> {
    prop::collection::btree_set("[a-h]", 0..8).prop_map(Vec::from_iter).prop_shuffle()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_merge_loses_nothing_keeps_both_orders_and_settles(live in distinct_names(), wanted in distinct_names()) {
        let merged = apply_to_pod(&containers(&live), &containers(&wanted)).unwrap();
        let names = merged["spec"]["containers"].items().iter().map(|item| item["name"].text().to_owned());
        let (named, others): (Vec<_>, Vec<_>) = names.partition(|name| wanted.contains(name));
        prop_assert_eq!(&named, &wanted);
        prop_assert!(others.iter().eq(live.iter().filter(|name| !wanted.contains(name))));
        prop_assert_eq!(apply_to_pod(&merged, &containers(&wanted)), Ok(merged));
    }
}
