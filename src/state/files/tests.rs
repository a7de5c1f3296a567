//! Loading and reloading state files.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use super::poller::{PATIENCE, RETRY};
use super::{Pipes, Poller, StateFiles, Update};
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

/// A poller with a clock that the test moves.
struct Followed {
    poller: Poller<StateFiles>,
    updates: Receiver<Update>,
    now: Instant,
}

impl Followed {
    fn open(paths: Vec<PathBuf>) -> Result<(Self, Arc<Store>), String> {
        let (sender, updates) = channel();
        let notify = move |update| sender.send(update).unwrap();
        let state = State::embedded(Default::default());
        let mut poller = Poller::new(StateFiles::new("state", state, paths, Pipes::default(), notify));
        poller.load().map_err(|error| error.to_string())?;
        let Ok(Update::First(store)) = updates.try_recv() else { panic!("no store") };
        Ok((Self { poller, updates, now: Instant::now() }, store))
    }

    /// None if nothing happened, and an error for a refusal that is new.
    fn poll_after(&mut self, pause: Duration) -> Option<Result<Vec<String>, ()>> {
        self.now += pause;
        self.poller.poll(self.now);
        self.updates.try_recv().ok().map(|update| match update {
            Update::First(store) | Update::Reloaded(store) => Ok(added(&store)),
            Update::Refused => Err(()),
        })
    }

    fn settle(&mut self) -> Result<Vec<String>, ()> {
        assert_eq!(self.poll_after(Duration::ZERO), None, "a change must first stand still");
        let outcome = self.poll_after(Duration::ZERO).unwrap();
        assert_eq!(self.poll_after(100 * RETRY), None, "a change is reported once");
        outcome
    }
}

/// Loads each file as a source of its own.
fn load(files: &[&str]) -> Result<Arc<Store>, String> {
    let home = tempfile::tempdir().unwrap();
    let mut paths = Vec::new();
    for (name, content) in ["a.yaml", "b.yaml"].iter().zip(files) {
        write(home.path(), name, content);
        paths.push(home.path().join(name));
    }
    let opened = Followed::open(paths).map(|(_, store)| store);
    opened.map_err(|error| error.replace(&format!("{}/", home.path().display()), ""))
}

/// The namespaces beyond the embedded ones.
fn added(store: &Store) -> Vec<String> {
    let names = store.all(&NAMESPACE.key).into_iter().map(|namespace| namespace.name().to_owned());
    names.filter(|name| name != "default" && !name.starts_with("kube-")).collect()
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
    let (mut files, store) = Followed::open(vec![home.path().into()]).unwrap();
    assert_eq!(added(&store), ["a"]);

    write(home.path(), "deep/b.yml", &namespace("b"));
    assert_eq!(files.settle().unwrap(), ["a", "b"]);
    write(home.path(), "a.yaml", "kind: [");
    assert!(files.settle().is_err());
    write(home.path(), "a.yaml", "");
    assert!(files.settle().is_err());
    fs::remove_file(home.path().join("a.yaml")).unwrap();
    assert_eq!(files.settle().unwrap(), ["b"]);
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
    let (mut files, store) = Followed::open(vec![home.path().into()]).unwrap();
    fs::rename(home.path().join("..next"), home.path().join("..data")).unwrap();
    assert_eq!(files.settle().unwrap(), ["a2", "b2"]);
    assert_eq!(added(&store), ["a1", "b1"]);
}

#[test]
fn white_space_does_not_empty_a_file_but_a_comment_does() {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), "a.yaml", &namespace("a"));
    let (mut files, _) = Followed::open(vec![home.path().into()]).unwrap();
    for blank in ["\n", "\u{feff}\r\n", "---\n"] {
        write(home.path(), "a.yaml", blank);
        assert!(files.settle().is_err(), "{blank:?}");
    }
    write(home.path(), "a.yaml", "# none");
    assert!(files.settle().unwrap().is_empty());
}

#[test]
fn a_file_that_keeps_growing_is_loaded_in_time_and_loses_nothing_until_it_rests() {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), "a.yaml", &namespace("old"));
    let (mut files, _) = Followed::open(vec![home.path().into()]).unwrap();
    write(home.path(), "a.yaml", "# The rest is on its way.\n");
    assert_eq!(files.poll_after(Duration::ZERO), None);
    write(home.path(), "a.yaml", &format!("# The rest is on its way.\n{}", namespace("new")));
    assert_eq!(files.poll_after(PATIENCE).unwrap().unwrap(), ["new", "old"]);
    assert_eq!(files.poll_after(Duration::ZERO).unwrap().unwrap(), ["new"]);
    assert_eq!(files.poll_after(PATIENCE), None);
}

#[test]
fn files_that_have_not_changed_are_loaded_when_asked() {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), "a.yaml", &namespace("a"));
    let (mut files, _) = Followed::open(vec![home.path().into()]).unwrap();
    files.poller.ask_to_load();
    assert_eq!(files.poll_after(Duration::from_hours(1)).unwrap().unwrap(), ["a"]);
}
