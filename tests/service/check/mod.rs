//! `admitd check`.

mod bundles;
mod cases;
mod findings;
mod helm;
mod input;
mod recordings;
mod releases;
mod reports;
mod suites;
mod updates;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::admitd;

struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Run {
    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no report: {}", self.err))
    }
}

/// Files to run a command among.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, content) in files {
            let path = folder.path(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        folder
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, arguments: &str) -> Run {
        run(admitd().current_dir(&self.0).args(arguments.split_whitespace()), "")
    }
}

/// Runs in the repository's root, so that reports name the examples as users see them.
fn command(arguments: &str) -> Command {
    let mut command = admitd();
    command
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")))
        .arg("check")
        .args(arguments.split_whitespace());
    command
}

fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code().unwrap(), out, err }
}

/// Checks standard input.
fn check(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    run(command(arguments).arg("-"), input)
}
