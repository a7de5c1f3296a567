//! The rules one by one. tests/e2e/test_check_apply.py holds them to kubectl on generated manifests.

use super::StrategicError;
use crate::api::{ApiType, Release};
use crate::object::{GroupVersionKind, Value, document};

fn api_type(api_version: &str, kind: &str) -> &'static ApiType {
    Release::for_tests().catalog().by_kind(&GroupVersionKind::from_api_version(api_version, kind)).unwrap()
}

/// The spec of a stored object after an apply.
fn applied(api_type: &ApiType, specs: [Value; 3]) -> Value {
    let [original, modified, current] = specs.map(|spec| document!({"spec": spec}));
    let patch = api_type.three_way_patch(&original, &modified, &current).unwrap();
    api_type.patched(&current, &patch).unwrap()["spec"].clone()
}

fn containers(names: &str) -> Value {
    document!({"containers": Vec::from_iter(names.chars().map(|name| document!({"name": name})))})
}

#[test]
fn items_of_others_stay_in_their_place_and_dropped_ones_go() {
    for [original, modified, current, expected] in [
        ["ab", "ab", "axb", "axb"],
        ["ab", "ba", "axb", "xba"],
        ["a", "an", "ax", "anx"],
        ["ad", "an", "axd", "axn"],
        ["ab", "", "axb", "x"],
    ] {
        let found = applied(api_type("v1", "Pod"), [original, modified, current].map(containers));
        assert_eq!(found, containers(expected), "{original} to {modified} on {current}");
    }
}

#[test]
fn null_deletes_and_a_list_without_a_key_is_replaced() {
    let current = document!({"hostname": "h", "subdomain": "s", "tolerations": [{"key": "a"}, {"key": "b"}]});
    let modified = document!({"hostname": null, "tolerations": [{"key": "a"}], "nodeSelector": {"x": null}});
    assert_eq!(
        applied(api_type("v1", "Pod"), [Value::Null, modified, current]),
        document!({"subdomain": "s", "tolerations": [{"key": "a"}], "nodeSelector": {}})
    );
}

#[test]
fn a_union_keeps_only_what_the_manifest_has() {
    let current = document!({"strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}}});
    let modified = document!({"strategy": {"type": "Recreate"}});
    assert_eq!(
        applied(api_type("apps/v1", "Deployment"), [Value::Null, modified.clone(), current]),
        modified
    );
}

#[test]
fn an_object_that_is_as_wanted_needs_no_patch() {
    let ports =
        document!({"spec": {"ports": [{"port": 53, "protocol": "TCP"}, {"port": 53, "protocol": "UDP"}]}});
    assert_eq!(api_type("v1", "Service").three_way_patch(&ports, &ports, &ports), Ok(document!({})));
}

#[test]
fn directives_work_and_malformed_ones_are_refused() {
    let current =
        document!({"metadata": {"finalizers": ["a", "b"], "labels": {"a": "b"}}, "spec": containers("ab")});
    let patched = |patch: Value| api_type("v1", "Pod").patched(&current, &patch);
    let metadata =
        document!({"$deleteFromPrimitiveList/finalizers": ["a"], "labels": {"$patch": "replace", "c": "d"}});
    let spec = document!({"containers": [{"name": "c"}, {"$patch": "replace"}]});
    assert_eq!(
        patched(document!({"metadata": metadata, "spec": spec})),
        Ok(document!({"metadata": {"finalizers": ["b"], "labels": {"c": "d"}}, "spec": containers("c")}))
    );
    let error = |spec: Value| patched(document!({"spec": spec})).unwrap_err();
    assert!(matches!(error(document!({"containers": [{"image": "i"}]})), StrategicError::NoMergeKey { .. }));
    assert_eq!(error(document!({"$patch": "merge"})), StrategicError::UnknownDirective);
    assert!(matches!(error(document!({"$retainKeys": ["a"], "b": 1})), StrategicError::Malformed(_)));
    let disordered =
        document!({"$setElementOrder/containers": [{"name": "a"}], "containers": [{"name": "b"}]});
    assert!(matches!(error(disordered), StrategicError::Order(_)));
}
