//! `admitd plugins`.

use std::process::ExitCode;

use crate::engine::{Selection, StartError};
use crate::plugins::Registry;

pub(super) fn run(registry: &Registry, selection: &Selection) -> Result<ExitCode, StartError> {
    let enabled = selection.resolve(registry).map_err(StartError::new)?;
    let width = registry.0.iter().map(|plugin| plugin.name.len()).max().unwrap_or(0);
    anstream::println!("ORDER  {:width$}  {:14}  STATE", "PLUGIN", "PHASES");
    for (order, plugin) in (1..).zip(&registry.0) {
        let phases = match (plugin.mutates, plugin.validates) {
            (true, true) => "admit,validate",
            (true, false) => "admit",
            (false, _) => "validate",
        };
        let state = if enabled.iter().any(|on| on.name == plugin.name) { "on" } else { "off" };
        anstream::println!("{order:5}  {:width$}  {phases:14}  {state}", plugin.name.as_str());
    }
    Ok(ExitCode::SUCCESS)
}
