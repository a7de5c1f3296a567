//! Holds normalisation to what kube-apiserver really does, and to its own promises.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::*;
use crate::api::{KubernetesVersion, Release};
use crate::object::{GroupVersionKind, document};

pub(in crate::api) fn built_in(api_version: &str, kind: &str) -> &'static ApiType {
    Release::for_tests().catalog().by_kind(&GroupVersionKind::from_api_version(api_version, kind)).unwrap()
}

/// A definition of `trains.rail.example.com` with these versions.
pub(in crate::api) fn definition(versions: Value) -> Value {
    document!({"spec": {
        "group": "rail.example.com", "scope": "Namespaced", "names": {"kind": "Train", "plural": "trains"},
        "versions": versions,
    }})
}

pub(in crate::api) fn custom(schema: Value) -> ApiType {
    let crd = definition(document!([{"name": "v1", "served": true, "schema": {"openAPIV3Schema": schema}}]));
    CustomResource::compile(&crd, Release::for_tests()).unwrap().endpoints.pop().unwrap().1
}

fn conformance() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance")
}

pub(in crate::api) fn recording(path: impl AsRef<Path>) -> Value {
    Value::parse(&std::fs::read_to_string(conformance().join(path)).unwrap()).unwrap()
}

/// A file of objects/ for each release. A later release's has only the cases that differ from the one before.
pub(in crate::api) fn recorded_objects(name: &str) -> impl Iterator<Item = (&'static Release, Value)> {
    KubernetesVersion::all().map(move |version| {
        let folder =
            if version == KubernetesVersion::default() { String::new() } else { version.to_string() };
        (Release::of(version), recording(Path::new("objects").join(folder).join(name)))
    })
}

pub(in crate::api) fn catalog_of(recording: &Value) -> Catalog {
    let crds = recording["state"]
        .items()
        .iter()
        .filter(|object| object["kind"].text() == "CustomResourceDefinition");
    Catalog::new(
        Release::for_tests(),
        crds.map(|crd| Arc::new(CustomResource::compile(crd, Release::for_tests()).unwrap())),
    )
}

/// Blanks what differs from run to run. The scenarios' own times are in 2020.
pub(in crate::api) fn steady(object: &Value) -> Value {
    static TIME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"20(2[1-9]|[3-9]\d)-\d\d-\d\dT[\d:]{8}Z").unwrap());
    let mut json = TIME.replace_all(&object.to_json(), "NOW").into_owned();
    if let Some(uid) = object["metadata"]["uid"].as_str() {
        json = json.replace(uid, "UID");
    }
    if let Some(prefix) = object["metadata"]["generateName"].as_str().filter(|_| !object.name().is_empty()) {
        json = json.replace(object.name(), &format!("{prefix}{}", object.name().len()));
    }
    Value::parse(&json).unwrap()
}

/// Adds a line for each place where two documents differ; `null` differs from absent.
pub(in crate::api) fn compare(at: &str, want: Option<&Value>, got: Option<&Value>, faults: &mut Vec<String>) {
    match (want, got) {
        _ if want == got => {}
        // Go writes 2.0 as 2.
        (Some(Value::Int(want)), Some(Value::Float(got))) if *want as f64 == *got => {}
        (Some(want @ Value::Map(_)), Some(got @ Value::Map(_))) => {
            let keys: std::collections::BTreeSet<_> =
                want.members().chain(got.members()).map(|(key, _)| key).collect();
            keys.iter()
                .for_each(|key| compare(&format!("{at}.{key}"), want.member(key), got.member(key), faults));
        }
        (Some(Value::List(want)), Some(Value::List(got))) if want.len() == got.len() => {
            want.iter()
                .zip(got)
                .for_each(|(want, got)| compare(&format!("{at}[]"), Some(want), Some(got), faults));
        }
        _ => {
            let show = |value: Option<&Value>| value.map_or("nothing".into(), Value::to_json);
            faults.push(format!("{at}: want {}, got {}", show(want), show(got)));
        }
    }
}

#[test]
fn recorded_requests_are_what_their_authors_objects_normalise_to() {
    let (mut faults, mut checked) = (Vec::new(), 0);
    for file in std::fs::read_dir(conformance().join("cases")).unwrap().map(Result::unwrap) {
        let (recording, file) = (recording(file.path()), file.file_name().into_string().unwrap());
        let catalog = catalog_of(&recording);
        for case in recording["cases"].items() {
            let (at, request) = (format!("{file}: {}: ", case["name"].text()), &case["request"]);
            let mut submitted = case["submitted"].clone();
            if let Some(namespace) =
                request["object"]["metadata"].member("namespace").filter(|_| !submitted.is_null())
            {
                submitted["metadata"]["namespace"] = namespace.clone();
            }
            let (object, old) = (&request["object"], &request["oldObject"]);
            for (given, want) in [(&submitted, object), (object, object), (old, old)] {
                if !given.is_null() {
                    let mut got = given.clone();
                    catalog.by_kind(&GroupVersionKind::of(given)).expect(&at).normalize(&mut got).expect(&at);
                    compare(&at, Some(want), Some(&got), &mut faults);
                    checked += 1;
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(checked > 1000, "only {checked} objects");
}

#[test]
fn every_struct_of_every_release_parses_whatever_the_gates() {
    for version in KubernetesVersion::all() {
        for on in [true, false] {
            let release =
                Release::new(version, &[format!("AllAlpha={on}"), format!("AllBeta={on}")]).unwrap();
            let ids = &release.types().table.ids;
            assert!(ids.len() > 500 && ids.iter().all(|(name, id)| id.get().name == *name));
        }
    }
}

#[test]
fn generated_objects_of_every_kind_normalise_as_in_kube_apiserver() {
    let mut faults = Vec::new();
    for (release, recording) in recorded_objects("normalized.json") {
        for case in recording["cases"].items() {
            let at = format!("{} {}: ", release.version(), case["name"].text());
            let mut got = case["submitted"].clone();
            release
                .catalog()
                .by_kind(&GroupVersionKind::of(&got))
                .expect(&at)
                .normalize(&mut got)
                .expect(&at);
            compare(&at, Some(&steady(&case["object"])), Some(&steady(&got)), &mut faults);
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_daemon_sets_template_generation_is_a_whole_number() {
    let daemon_sets = built_in("apps/v1", "DaemonSet");
    let check = |generation: &str| {
        let mut object = document!({"metadata": {}});
        object["metadata"]["annotations"]["deprecated.daemonset.template.generation"] = generation.into();
        assert_eq!(daemon_sets.normalize(&mut object), Ok(()), "a state file may hold {generation:?}");
        daemon_sets.check_annotations(&object).map_err(|error| error.to_string())
    };
    assert_eq!(check("7"), Ok(()));
    let refusal = "metadata.annotations[deprecated.daemonset.template.generation]: expected a whole number";
    for generation in ["", "web", "1.5", "9223372036854775808"] {
        assert_eq!(check(generation), Err(refusal.into()), "{generation:?}");
    }
}
