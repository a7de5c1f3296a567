//! Compiles the gRPC contract with protox, so that no `protoc` is needed, finds the commit for `--version`,
//! and lays out the release binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, error::Error, fs};

use prost::Message;

const ETCD: &str = "src/state/database/etcd";
const LAYOUT: &str = "optional-code.ld";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::rustc-env=ADMITD_COMMIT={}", commit().as_deref().unwrap_or("unknown"));
    let admission = protox::compile(["admitd/v1/admission.proto"], ["proto"])?;
    let with_echo = protox::compile(["admitd/v1/admission.proto", "admitd/echo/v1/echo.proto"], ["proto"])?;
    let state = protox::compile(["admitd/v1/state.proto"], ["proto"])?;
    // Reflection lists the echo service only when it is on.
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), admission.encode_to_vec())?;
    fs::write(out.join("descriptors_with_echo.bin"), with_echo.encode_to_vec())?;
    fs::write(out.join("state_descriptors.bin"), state.encode_to_vec())?;
    let mut everything = with_echo;
    everything.file.extend(state.file);
    println!("cargo::rerun-if-changed={ETCD}/etcd.proto");
    let etcd = protox::compile(["etcd.proto"], [ETCD])?;
    tonic_prost_build::configure().build_transport(false).build_server(false).compile_fds(etcd)?;
    tonic_prost_build::configure().build_transport(false).compile_fds(everything)?;
    lay_out()
}

fn lay_out() -> Result<(), Box<dyn Error>> {
    // Rust's default linkers read such a script. Some that people choose, such as mold, do not.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    let has_own_linker =
        env::var_os("RUSTC_LINKER").is_some() || ["linker=", "link-arg"].iter().any(|it| flags.contains(it));
    if env::var("PROFILE")? == "release" && env::var("CARGO_CFG_TARGET_OS")? == "linux" && !has_own_linker {
        println!("cargo::rerun-if-changed={LAYOUT}");
        println!("cargo::rustc-link-arg-bins=-T{}/{LAYOUT}", env::var("CARGO_MANIFEST_DIR")?);
    }
    Ok(())
}

/// A build without git's history, such as an image's, can name its commit in `ADMITD_COMMIT`.
fn commit() -> Option<String> {
    println!("cargo::rerun-if-env-changed=ADMITD_COMMIT");
    if let Some(given) = env::var("ADMITD_COMMIT").ok().filter(|given| !given.is_empty()) {
        return Some(given);
    }
    // An unpacked archive may lie within some other repository.
    if !Path::new(".git").exists() {
        return None;
    }
    for name in ["HEAD", "logs/HEAD"] {
        // Cargo would take a missing file for one that always changes.
        if let Some(path) = git(&["rev-parse", "--git-path", name]).filter(|path| Path::new(path).exists()) {
            println!("cargo::rerun-if-changed={path}");
        }
    }
    git(&["rev-parse", "--short=12", "HEAD"])
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok().filter(|it| it.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}
