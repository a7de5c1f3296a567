//! `admitd plugins`.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use crate::api::{KubernetesVersion, Release};
use crate::engine::{Selection, StartError};
use crate::plugins::Registry;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The Kubernetes release whose plugins to list [default: 1.34]
    #[arg(long, value_name = "1.N|latest")]
    kubernetes_version: Option<KubernetesVersion>,
    #[command(flatten)]
    selection: Selection,
}

pub(super) fn run(registry: &Registry, arguments: &Arguments) -> Result<ExitCode, StartError> {
    let Arguments { kubernetes_version, selection } = arguments;
    let release = Release::of(kubernetes_version.unwrap_or_default());
    selection.require_in(release).map_err(StartError::new)?;
    let enabled = selection.resolve(registry, release).map_err(StartError::new)?;
    let plugins: Vec<_> = registry.0.iter().filter(|plugin| !release.lacks_plugin(&plugin.name)).collect();
    let width = plugins.iter().map(|plugin| plugin.name.len()).max().unwrap_or(0);
    let mut table = format!("ORDER  {:width$}  {:14}  STATE\n", "PLUGIN", "PHASES");
    for (order, plugin) in (1..).zip(plugins) {
        let phases = match (plugin.mutates, plugin.validates) {
            (true, true) => "admit,validate",
            (true, false) => "admit",
            (false, _) => "validate",
        };
        let state = if enabled.iter().any(|on| on.name == plugin.name) { "on" } else { "off" };
        table += &format!("{order:5}  {:width$}  {phases:14}  {state}\n", plugin.name.as_str());
    }
    match std::io::stdout().write_all(table.as_bytes()) {
        // A reader such as `head` may leave early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(StartError::about("cannot write the list", error))
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}
