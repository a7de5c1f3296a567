//! Compiles the gRPC contract with protox, so that no `protoc` is needed.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["admitd/v1/admission.proto"], ["proto"])?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    // Reflection does not list the echo service, which is mostly off.
    let everything = protox::compile(["admitd/v1/admission.proto", "admitd/echo/v1/echo.proto"], ["proto"])?;
    tonic_prost_build::configure().build_transport(false).compile_fds(everything)?;
    Ok(())
}
