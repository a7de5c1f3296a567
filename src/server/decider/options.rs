//! The flags of the decision log and of shadow mode.

use std::path::PathBuf;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Insight")]
pub(in crate::server) struct ObserverOptions {
    /// Append a JSON line for each decision to this file, or with - to standard output
    #[arg(long, value_name = "FILE")]
    pub(super) decision_log: Option<PathBuf>,

    /// Also judge each request with these manifests laid over the state, and count and log where the answer
    /// would differ (repeatable)
    #[arg(long, value_name = "FILE|DIR")]
    pub(super) shadow_state: Vec<PathBuf>,
}
