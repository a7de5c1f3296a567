//! Reads recordings as tests/conformance/recordings.py stores them: the oldest release's whole in cases/, and
//! in a folder for each later release only the cases that differ from the release before.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use admitd::KubernetesVersion;
use serde_json::Value;

/// Those cases of one file that hold for a release.
pub struct Part {
    pub path: PathBuf,
    pub recorded_on: KubernetesVersion,
    pub cases: BTreeSet<String>,
}

/// The files of one release's own folder.
pub fn every_file(release: KubernetesVersion) -> impl Iterator<Item = PathBuf> {
    let folder = if release == KubernetesVersion::default() { "cases".into() } else { release.to_string() };
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(folder);
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// The same, but `RECORDINGS=webhook,priority` keeps only those whose names start so.
pub fn files(release: KubernetesVersion) -> impl Iterator<Item = PathBuf> {
    let prefixes = std::env::var("RECORDINGS").unwrap_or_default();
    let wanted =
        move |path: &PathBuf| prefixes.split(',').any(|prefix| super::stem(path).starts_with(prefix));
    every_file(release).filter(wanted)
}

/// Every case of a release, each in the newest file that has it.
pub fn parts(release: KubernetesVersion) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    for recorded_on in KubernetesVersion::all().filter(|version| *version <= release) {
        for path in files(recorded_on) {
            let recording: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            let text = |name: &Value| name.as_str().unwrap().to_owned();
            let cases: BTreeSet<_> =
                recording["cases"].as_array().unwrap().iter().map(|case| text(&case["name"])).collect();
            let gone: BTreeSet<_> = recording["gone"].as_array().into_iter().flatten().map(text).collect();
            for earlier in parts.iter_mut().filter(|earlier| earlier.path.file_name() == path.file_name()) {
                earlier.cases.retain(|name| !cases.contains(name) && !gone.contains(name));
            }
            parts.push(Part { path, recorded_on, cases });
        }
    }
    parts.retain(|part| !part.cases.is_empty());
    parts
}
