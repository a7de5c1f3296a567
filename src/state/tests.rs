//! Layers, their writers and their readers.

use std::sync::Arc;

use super::{Change, Derived, Kind, State, Store, Stored, Writer};
use crate::object::document;
use crate::state::Origin;
use crate::state::kind::SERVICE_ACCOUNT;

fn account(name: &str, layer: &str) -> Arc<Stored> {
    let metadata = document!({"name": name, "namespace": "shop", "uid": layer});
    Stored::new(
        document!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}),
        Origin::Cluster,
    )
}

fn only(names: &[&str]) -> Change {
    let objects = names.iter().map(|name| account(name, "base")).collect();
    Change::Replace { kind: SERVICE_ACCOUNT.key, objects }
}

fn delete(name: &str) -> Change {
    Change::Delete { kind: SERVICE_ACCOUNT.key, namespace: "shop".into(), name: name.into() }
}

struct Names(Vec<String>);

impl Derived for Names {
    const SOURCES: &'static [Kind] = &[SERVICE_ACCOUNT];

    fn derive(store: &Store) -> Self {
        let accounts = store.list(&SERVICE_ACCOUNT.key, "shop");
        Self(accounts.iter().map(|a| format!("{}@{}", a.name(), a["metadata"]["uid"].text())).collect())
    }
}

#[test]
fn a_layer_hides_its_base_and_derived_values_follow_both() {
    let base = Arc::new(Store::default());
    base.apply(only(&["a", "b"]));
    let top = Store::over(base.clone());
    top.insert(account("b", "top"));
    assert_eq!(top.derived::<Names>().0, ["a@base", "b@top"]);
    assert!(Arc::ptr_eq(&top.derived::<Names>(), &top.derived::<Names>()));

    base.apply(delete("a"));
    assert_eq!(top.derived::<Names>().0, ["b@top"]);
    base.apply(only(&["c"]));
    assert_eq!(top.derived::<Names>().0, ["b@top", "c@base"]);
    assert_eq!(base.derived::<Names>().0, ["c@base"]);
}

#[test]
fn a_new_layer_lies_between_the_base_and_the_files() {
    let state = State::new(Arc::default(), None);
    Writer::of_base(&state).apply(only(&["a", "b", "c"]));
    let middle = Writer::of_new_layer(&state);
    let files = Writer::of_draft(&state);
    files.apply(Change::Put(account("c", "files")));
    middle.apply_together(["b", "c"].map(|name| Change::Put(account(name, "middle"))).into());
    assert_eq!(state.store().derived::<Names>().0, ["a@base", "b@middle", "c@middle"]);
    state.publish(files.store().clone());
    assert_eq!(state.store().derived::<Names>().0, ["a@base", "b@middle", "c@files"]);
    middle.apply(delete("b"));
    assert_eq!(state.store().derived::<Names>().0, ["a@base", "b@base", "c@files"]);
}

#[test]
fn no_derived_value_holds_half_of_a_batch() {
    let state = State::new(Arc::default(), None);
    let writer = Writer::of_base(&state);
    writer.apply(only(&["0"]));
    let renaming = std::thread::spawn(move || {
        for number in 0..5000 {
            let next = account(&(number + 1).to_string(), "base");
            writer.apply_together(vec![delete(&number.to_string()), Change::Put(next)]);
        }
    });
    while !renaming.is_finished() {
        assert_eq!(state.store().derived::<Names>().0.len(), 1);
    }
}

#[test]
fn a_reader_gets_only_the_fields_that_plugins_have_named_whatever_the_source() {
    let state = State::new(Arc::default(), None);
    let reader = state.reader(SERVICE_ACCOUNT, Some(&["secrets.name"]));
    state.reader(SERVICE_ACCOUNT, Some(&["metadata.labels"]));
    let metadata = document!({"name": "a", "namespace": "shop", "labels": {"k": "v"}});
    let named = document!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata, "secrets": [{"name": "s"}]});
    let mut whole = named.clone();
    whole["automountServiceAccountToken"] = false.into();
    whole["secrets"] = document!([{"name": "s", "uid": "u"}]);
    let store = state.store();
    store.insert(Stored::new(whole.clone(), Origin::Implied));

    assert_eq!(**reader.get(&store, "shop", "a").unwrap(), named);
    assert_eq!(**reader.list(&store, "shop")[0], named);
    assert_eq!(
        **store.get(&SERVICE_ACCOUNT.key, "shop", "a").unwrap(),
        whole,
        "params and `check` need it whole"
    );
}
