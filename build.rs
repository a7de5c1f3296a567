//! Compiles the gRPC contract with protox, so that no `protoc` is needed.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let admission = protox::compile(["admitd/v1/admission.proto"], ["proto"])?;
    let everything = protox::compile(["admitd/v1/admission.proto", "admitd/echo/v1/echo.proto"], ["proto"])?;
    // Reflection lists the echo service only when it is on.
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), admission.encode_to_vec())?;
    fs::write(out.join("descriptors_with_echo.bin"), everything.encode_to_vec())?;
    tonic_prost_build::configure().build_transport(false).compile_fds(everything)?;
    Ok(())
}
