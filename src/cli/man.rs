//! `admitd man`.

use std::path::Path;
use std::process::ExitCode;

use clap::CommandFactory;

use super::Cli;
use crate::engine::StartError;

pub(super) fn run(folder: &Path) -> Result<ExitCode, StartError> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .map_err(|error| StartError::about(folder.display(), error))?;
    Ok(ExitCode::SUCCESS)
}
