//! Loading and reloading state files.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::Reloader;
use crate::object::document;
use crate::state::kind::{NAMESPACE, SERVICE_ACCOUNT};
use crate::state::{State, Store};

fn namespace(name: &str) -> String {
    format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}}}\n")
}

fn write(home: &Path, name: &str, content: &str) {
    fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
    fs::write(home.join(name), content).unwrap();
}

/// Loads each file as a source of its own.
fn load(files: &[&str]) -> Result<Store, String> {
    let home = tempfile::tempdir().unwrap();
    let names = ["a.yaml", "b.yaml"].iter().zip(files);
    let paths = names
        .inspect(|(name, content)| write(home.path(), name, content))
        .map(|(name, _)| home.path().join(name));
    let opened = Reloader::open(State::embedded(Default::default()), paths.collect());
    opened
        .map(|(_, store)| store)
        .map_err(|error| error.to_string().replace(&format!("{}/", home.path().display()), ""))
}

/// The namespaces beyond the embedded ones.
fn added(store: &Store) -> Vec<String> {
    let names = store.all(&NAMESPACE.key).into_iter().map(|namespace| namespace.name().to_owned());
    names.filter(|name| name != "default" && !name.starts_with("kube-")).collect()
}

fn settle(reloader: &mut Reloader) -> Result<Vec<String>, String> {
    assert!(reloader.poll().is_none(), "a change must first stand still");
    let outcome = reloader.poll().unwrap();
    assert!(reloader.poll().is_none(), "a change is acted on once");
    outcome.map(|store| added(&store))
}

#[test]
fn a_hand_written_object_is_completed_and_a_dump_is_not() {
    let store = load(&[&namespace("shop"), &namespace("dumped, uid: u1")]).unwrap();
    let shop = store.get(&NAMESPACE.key, "", "shop").unwrap();
    assert_eq!(*shop.labels(), document!({"kubernetes.io/metadata.name": "shop"}));
    assert_eq!(shop["status"]["phase"].text(), "Active");
    assert!(store.get(&SERVICE_ACCOUNT.key, "shop", "default").is_some());
    let again = load(&[&namespace("shop")]).unwrap().get(&NAMESPACE.key, "", "shop").unwrap();
    assert_eq!(shop["metadata"]["uid"].text().len(), 36);
    assert_eq!(shop["metadata"]["uid"], again["metadata"]["uid"]);

    assert!(store.get(&NAMESPACE.key, "", "dumped").unwrap().labels().is_null());
    assert!(store.get(&SERVICE_ACCOUNT.key, "dumped", "default").is_none());
}

#[test]
fn what_the_author_wrote_of_status_and_companions_stays() {
    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: a}, automountServiceAccountToken: false}";
    let leaving = namespace("b, deletionTimestamp: '2024-01-01T00:00:00Z'");
    let store =
        load(&[&format!("{account}\n---\n{}status: {{phase: Terminating}}\n---\n{leaving}", namespace("a"))])
            .unwrap();
    assert_eq!(
        store.get(&SERVICE_ACCOUNT.key, "a", "default").unwrap()["automountServiceAccountToken"],
        false.into()
    );
    for name in ["a", "b"] {
        assert_eq!(store.get(&NAMESPACE.key, "", name).unwrap()["status"]["phase"].text(), "Terminating");
    }
}

#[test]
fn a_later_source_wins_but_one_source_may_not_contradict_itself() {
    let (first, second) = (namespace("default, labels: {k: a}"), namespace("default, labels: {k: b}"));
    assert_eq!(
        load(&[&first, &second]).unwrap().get(&NAMESPACE.key, "", "default").unwrap().labels()["k"].text(),
        "b"
    );
    assert_eq!(
        load(&[&format!("{first}---\n{second}")]).err().unwrap(),
        r#"a.yaml:5: Namespace "default": differs from the object of the same name at a.yaml:1"#
    );
}

#[test]
fn a_bad_file_is_reported_with_its_line() {
    let after_a_good_one = |bad: &str| load(&[&format!("{}---\n{bad}", namespace("a"))]).err().unwrap();
    assert!(after_a_good_one("kind: Namespace\n\tx: 1").starts_with("a.yaml:"));
    assert_eq!(
        after_a_good_one("apiVersion: v1\nkind: Namespace"),
        r#"a.yaml:5: Namespace "": metadata.name is missing"#
    );
    assert!(
        after_a_good_one(&namespace("b, labels: [x]"))
            .starts_with(r#"a.yaml:5: Namespace "b": metadata.labels: "#)
    );
}

#[test]
fn a_folder_follows_new_changed_and_removed_files_but_not_bad_ones() {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), "a.yaml", &namespace("a"));
    write(home.path(), "README.md", "not: [a manifest");
    write(home.path(), ".a.yaml", "an editor's: [draft");
    symlink(home.path(), home.path().join("loop")).unwrap();
    let (mut reloader, store) =
        Reloader::open(State::embedded(Default::default()), vec![home.path().into()]).unwrap();
    assert_eq!(added(&store), ["a"]);

    write(home.path(), "deep/b.yml", &namespace("b"));
    assert_eq!(settle(&mut reloader).unwrap(), ["a", "b"]);
    write(home.path(), "a.yaml", "kind: [");
    assert!(settle(&mut reloader).unwrap_err().contains("a.yaml:"));
    write(home.path(), "a.yaml", "");
    assert!(settle(&mut reloader).unwrap_err().contains("a.yaml: now empty"));
    fs::remove_file(home.path().join("a.yaml")).unwrap();
    assert_eq!(settle(&mut reloader).unwrap(), ["b"]);
}

#[test]
fn a_mounted_config_maps_link_swap_is_one_change() {
    let home = tempfile::tempdir().unwrap();
    for (version, names) in [("..1", ["a1", "b1"]), ("..2", ["a2", "b2"])] {
        write(home.path(), &format!("{version}/a.yaml"), &namespace(names[0]));
        write(home.path(), &format!("{version}/b.yaml"), &namespace(names[1]));
    }
    for (target, link) in
        [("..1", "..data"), ("..2", "..next"), ("..data/a.yaml", "a.yaml"), ("..data/b.yaml", "b.yaml")]
    {
        symlink(target, home.path().join(link)).unwrap();
    }
    let (mut reloader, store) =
        Reloader::open(State::embedded(Default::default()), vec![home.path().into()]).unwrap();
    fs::rename(home.path().join("..next"), home.path().join("..data")).unwrap();
    assert_eq!(settle(&mut reloader).unwrap(), ["a2", "b2"]);
    assert_eq!(added(&store), ["a1", "b1"]);
}
