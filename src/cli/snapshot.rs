//! `admitd snapshot`.

use std::io::Write;
use std::process::ExitCode;

use crate::authz::Authorization;
use crate::engine::{Builder, ChainOptions, Options, SNAPSHOT_MARK, StartError};
use crate::manifest::to_yaml;
use crate::telemetry::LogOptions;

const HEADING: &str =
    "# Written by `admitd snapshot`, for --state. It holds only what the plugins that were on read.\n";

pub(super) async fn run(builder: Builder, options: Options) -> Result<ExitCode, StartError> {
    LogOptions::quiet().install(None).map_err(StartError::new)?;
    // Whoever reads the file has no cluster to ask about permissions.
    let assembly = Builder { options, ..builder }.connect_with(Authorization::Objects).await?;
    let missing = || StartError::new("snapshot needs a cluster: give --kubeconfig or --in-cluster");
    let cluster = assembly.cluster.as_ref().ok_or_else(missing)?;
    assembly.engine(&ChainOptions { may_write: false, ..assembly.whole_chain() })?;
    assembly.load_state().await?;
    let objects = cluster.snapshot(&assembly.shared.state).await.map_err(StartError::new)?;

    // In one piece, so that an admitd that follows the file does not load a part of it.
    let heading = format!("{SNAPSHOT_MARK}{}\n{HEADING}", assembly.version_to_record());
    let text = objects.iter().fold(heading, |text, object| text + "---\n" + &to_yaml(object));
    let mut output = std::io::stdout().lock();
    let written = output.write_all(text.as_bytes()).and_then(|()| output.flush());
    written.map_err(|error| StartError::about("cannot write the snapshot", error))?;
    Ok(ExitCode::SUCCESS)
}
