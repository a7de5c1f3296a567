//! `admitd completions`.

use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::engine::StartError;

pub(super) fn run(shell: Shell) -> Result<ExitCode, StartError> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "admitd", &mut script);
    std::io::stdout()
        .write_all(&script)
        .map_err(|error| StartError::about("cannot write the script", error))?;
    Ok(ExitCode::SUCCESS)
}
