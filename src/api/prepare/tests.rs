//! Compares the prepared view with what a real kube-apiserver's validating webhook received.

use super::*;
use crate::api::Strategy;
use crate::api::schema::tests::{built_in, catalog_of, compare, recording, steady};
use crate::object::{GroupVersionKind, document};

/// A real allocator picks at random.
fn without_allocations(mut service: Value) -> Value {
    let spec = &mut service["spec"];
    if spec["clusterIP"].text().starts_with("10.") && spec["clusterIP"].text() != "10.96.0.9" {
        (spec["clusterIP"], spec["clusterIPs"]) =
            ("IP".into(), spec["clusterIPs"].items().iter().map(|_| "IP").collect());
    }
    let blank = |parent: &mut Value, name: &str| {
        if parent[name].as_i64().is_some_and(|port| !matches!(port, 30001 | 30002)) {
            parent[name] = "PORT".into();
        }
    };
    blank(spec, "healthCheckNodePort");
    defaults::edit_items(spec, "ports", |port| blank(port, "nodePort"));
    service
}

#[test]
fn validators_see_what_they_see_in_kube_apiserver() {
    let recording = recording("objects/prepared.json");
    let catalog = catalog_of(&recording);
    let admin = UserInfo {
        username: "admin".into(),
        uid: "admin".into(),
        groups: vec!["system:masters".into(), "system:authenticated".into()],
        ..UserInfo::default()
    };
    let mut faults = Vec::new();
    for case in recording["cases"].items() {
        let (name, mut want) = (case["name"].text(), case["prepared"].clone());
        let api_type = catalog.by_kind(&GroupVersionKind::of(&want));
        let mut object = case["object"].clone();
        if let Some(submitted) = case.member("submitted") {
            let mut normalized = submitted.clone();
            set(&mut normalized["metadata"], "namespace", want["metadata"]["namespace"].clone());
            api_type.unwrap().normalize(&mut normalized).unwrap();
            if object.is_null() {
                // No webhook sees admission's own configuration, so this is the stored object.
                want["metadata"].remove("resourceVersion");
            } else {
                compare(
                    &format!("{name}, on entry: "),
                    Some(&steady(&object)),
                    Some(&steady(&normalized)),
                    &mut faults,
                );
            }
            object = normalized;
        }
        let (old_object, subresource) = (&case["oldObject"], case["subresource"].text());
        Strategy { old_object, subresource, user: Some(&admin), ..Strategy::create(api_type) }
            .prepare(&mut object);
        if want["kind"].text() == "Service" {
            (want, object) = (without_allocations(want), without_allocations(object));
        }
        compare(&format!("{name}: "), Some(&steady(&want)), Some(&steady(&object)), &mut faults);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_gated_field_stays_if_its_gate_is_on_or_the_old_object_uses_it() {
    let pod = document!({"spec": {"hostnameOverride": "a"}});
    let survives = |on: bool, old_object: &Value| {
        let mut object = pod.clone();
        DisabledFields::new(|_| on, |_| false).drop_from(built_in("v1", "Pod"), &mut object, old_object);
        object == pod
    };
    assert_eq!(
        [survives(false, &Value::Null), survives(true, &Value::Null), survives(false, &pod)],
        [false, true, true]
    );
}

#[test]
fn a_kind_without_a_schema_gets_its_metadata_alone() {
    let mut object = document!({"metadata": {"generateName": "é".repeat(70)}, "status": {"ready": true}});
    prepare(None, &mut object, &Value::Null, "").unwrap();
    assert_eq!(object.name().chars().count(), 63);
    assert_eq!(object["metadata"]["uid"].text().len(), 36);
    assert!(object["status"]["ready"].is_true());
}

#[test]
fn what_is_never_stored_stays_as_it_is() {
    for (api_version, kind, subresource) in
        [("policy/v1", "Eviction", "eviction"), ("authentication.k8s.io/v1", "TokenReview", "")]
    {
        let given = document!({"metadata": {"name": "a"}});
        let mut object = given.clone();
        prepare(Some(built_in(api_version, kind)), &mut object, &Value::Null, subresource).unwrap();
        assert_eq!(object, given);
    }
}
