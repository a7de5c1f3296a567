//! Tests that read the source, for rules that the compiler does not know.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod field_names;
mod module_order;

use std::fs;
use std::path::{Path, PathBuf};

/// The files below a folder of src/ that end so, by their path within src/, with their text.
fn files(folder: &str, ending: &str) -> Vec<(PathBuf, String)> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths =
        walkdir::WalkDir::new(source.join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    let read =
        |path: PathBuf| (path.strip_prefix(&source).unwrap().into(), fs::read_to_string(&path).unwrap());
    paths.filter(|path| path.extension().is_some_and(|own| own == ending)).map(read).collect()
}

/// The Rust below a folder of src/, without tests and comments.
fn code(folder: &str) -> Vec<(PathBuf, String)> {
    let is_test = |path: &Path| path.with_extension("").iter().any(|part| part == "tests");
    let bare = |text: &str| {
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        before_tests
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let files = files(folder, "rs").into_iter().filter(|(path, _)| !is_test(path));
    files.map(|(path, text)| (path, bare(&text))).collect()
}
