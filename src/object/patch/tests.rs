//! Patches against kube-apiserver's answers, and against the json-patch crate.

use proptest::prelude::*;
use serde_json::json;

use super::apply::DecodeError;
use super::*;
use crate::object::{Value, document, seeded};

fn patched(document: &Value, operations: serde_json::Value) -> Result<Value, ApplyError> {
    apply(document, &Patch::parse(operations.to_string().as_bytes()).unwrap())
}

fn as_json(value: impl serde::Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap()
}

#[test]
fn an_inserted_item_is_one_add_even_beside_changed_ones() {
    let from = document!({"a/b~": [{"name": "app"}], "gone": 1, "list": [1, 2, 3]});
    let to = document!({"a/b~": [{"name": "proxy"}, {"name": "app", "tty": true}], "list": [1, 3]});
    let expected = json!([
        {"op": "add", "path": "/a~1b~0/0", "value": {"name": "proxy"}},
        {"op": "add", "path": "/a~1b~0/1/tty", "value": true},
        {"op": "remove", "path": "/gone"},
        {"op": "remove", "path": "/list/1"},
    ]);
    assert_eq!(as_json(diff(&from, &to)), expected);
}

#[test]
fn is_as_lenient_as_kube_apiserver() {
    let operations = json!([
        {"op": "test", "path": "/absent", "value": null},
        {"op": "replace", "path": "/new", "value": 1},
        {"op": "remove", "path": "/list/-1"},
        {"op": "add", "path": "/list/-1", "value": 9},
        {"op": "copy", "from": "/absent", "path": "/copied"},
        {"op": "add", "path": "ignored/bare"},
    ]);
    let expected = document!({"list": [1, 9], "new": 1, "copied": null, "bare": null});
    assert_eq!(patched(&document!({"list": [1, 2]}), operations), Ok(expected));
}

#[test]
fn a_policy_cannot_test_for_absence() {
    let patch = Patch::from_policy([document!({"op": "test", "path": "/a", "value": null})].into());
    assert_eq!(apply(&document!({}), &patch), Err(ApplyError::TestFailed { path: "/a".into() }));
}

#[test]
fn fails_in_kube_apiservers_words() {
    let error = |operation| patched(&document!({"l": [1]}), json!([operation])).unwrap_err().to_string();
    assert_eq!(
        error(json!({"op": "add", "path": "/a/b"})),
        r#"add operation does not apply: doc is missing path: "/a/b": missing value"#
    );
    assert_eq!(
        error(json!({"op": "add", "path": "/l/2"})),
        "error in add for path: '/l/2': Unable to access invalid index: 2: invalid index referenced"
    );
    assert_eq!(
        error(json!({"op": "move", "from": "/b", "path": "/c"})),
        "error in move for path: 'b': Unable to remove nonexistent key: b: missing value"
    );
    assert_eq!(error(json!({"op": "remove"})), "remove operation failed to decode path: missing value");
    assert_eq!(error(json!({"op": 1})), "Unexpected kind: unknown");
}

#[test]
fn only_a_list_of_objects_decodes() {
    assert!(Patch::parse(b"null").unwrap().is_empty());
    assert!(matches!(Patch::parse(b"{}"), Err(DecodeError::Shape { found: "object", .. })));
    assert!(matches!(Patch::parse(b"[1]"), Err(DecodeError::Shape { found: "number", .. })));
    assert!(matches!(Patch::parse(b"[{"), Err(DecodeError::Json(_))));
}

#[test]
fn refuses_runaway_patches() {
    let repeat = |operation, times| json!(vec![operation; times]);
    let doubling = repeat(json!({"op": "copy", "from": "/a", "path": "/a/-"}), 100);
    assert_eq!(patched(&document!({"a": ["x".repeat(1000)]}), doubling), Err(ApplyError::TooLarge));

    let wrap = [
        json!({"op": "add", "path": "/b", "value": {}}),
        json!({"op": "move", "from": "/a", "path": "/b/a"}),
        json!({"op": "move", "from": "/b", "path": "/a"}),
    ];
    let nesting = wrap.iter().cycle().take(900).cloned().collect();
    assert_eq!(patched(&document!({"a": {}}), nesting), Err(ApplyError::TooDeep));

    let shifting = repeat(json!({"op": "remove", "path": "/0"}), 5000);
    assert_eq!(patched(&(0..20_000).collect(), shifting), Err(ApplyError::TooCostly));

    let half = "x".repeat(2 << 20);
    let growing = json!([{"op": "add", "path": "/b", "value": half}]);
    assert_eq!(patched(&document!({"a": half}), growing), Err(ApplyError::TooLarge));
}

fn documents() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![Just(Value::Null), (0..3_i64).prop_map(Value::Int), "[ab]".prop_map(Value::from)];
    let tree = leaf.prop_recursive(4, 40, 6, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::vec(("name|a|~1|/|", inner), 0..4)
                .prop_map(|m| Value::Map(m.into_iter().collect())),
        ]
    });
    tree.prop_map(|tree| Value::object([("root", tree)]))
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_diff_applies_here_and_elsewhere(from in documents(), to in documents()) {
        let operations = as_json(diff(&from, &to));
        prop_assert_eq!(patched(&from, operations.clone()), Ok(to.clone()));
        let mut other = as_json(&from);
        json_patch::patch(&mut other, &serde_json::from_value::<json_patch::Patch>(operations).unwrap()).unwrap();
        prop_assert_eq!(other, as_json(&to));
    }

    #[test]
    fn one_new_item_is_one_operation(items in prop::collection::vec(documents(), 0..6), new in documents(), at: usize) {
        let mut longer = items.clone();
        longer.insert(at % (items.len() + 1), new);
        prop_assert_eq!(diff(&items.into(), &longer.into()).len(), 1);
    }

    #[test]
    fn applies_whatever_the_standard_applies(
        document in documents(),
        value in documents(),
        op in "add|remove|replace|move|copy|test",
        paths in prop::array::uniform2("/root(/(0|1|-|a|name|~01)){0,2}"),
    ) {
        let operations = json!([{"op": op, "from": paths[0], "path": paths[1], "value": value}]);
        let (ours, mut other) = (patched(&document, operations.clone()), as_json(&document));
        if json_patch::patch(&mut other, &serde_json::from_value::<json_patch::Patch>(operations).unwrap()).is_ok() {
            prop_assert_eq!(ours, Ok(other.into()));
        }
    }

    #[test]
    fn merges_as_the_standard_says(mut target in documents(), patch in documents()) {
        let mut other = as_json(&target);
        json_patch::merge(&mut other, &as_json(&patch));
        merge(&mut target, &patch);
        prop_assert_eq!(as_json(target), other);
    }
}
