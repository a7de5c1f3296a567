//! `admitd plugins`.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use crate::engine::{Selection, StartError};
use crate::plugins::Registry;

pub(super) fn run(registry: &Registry, selection: &Selection) -> Result<ExitCode, StartError> {
    let enabled = selection.resolve(registry).map_err(StartError::new)?;
    let width = registry.0.iter().map(|plugin| plugin.name.len()).max().unwrap_or(0);
    let mut table = format!("ORDER  {:width$}  {:14}  STATE\n", "PLUGIN", "PHASES");
    for (order, plugin) in (1..).zip(&registry.0) {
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
