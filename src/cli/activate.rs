//! `admitd activate-webhooks`, which the Helm chart runs after an install, an upgrade or a rollback.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use crate::engine::StartError;
use crate::object::Value;
use crate::state::cluster::{Activation, Connection};
use crate::telemetry::LogOptions;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The Helm release's namespace
    #[arg(long, value_name = "NAME")]
    namespace: String,

    /// The Helm release
    #[arg(long, value_name = "NAME")]
    release: String,

    /// The `rules` of its mutating webhook, if it has one
    #[arg(long, value_name = "JSON")]
    mutating_rules: Option<String>,

    /// The `rules` of its validating webhook, if it has one
    #[arg(long, value_name = "JSON")]
    validating_rules: Option<String>,

    /// When to give up
    #[arg(long, value_name = "SECONDS", default_value_t = 240)]
    timeout_seconds: u32,

    /// Use the cluster of this file's current context, instead of the one that this Pod runs in
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
}

pub(super) async fn run(arguments: Arguments) -> Result<ExitCode, StartError> {
    let Arguments { namespace, release, mutating_rules, validating_rules, timeout_seconds, kubeconfig } =
        arguments;
    LogOptions::quiet().install(None).map_err(StartError::new)?;
    let parse = |flag, json: Option<String>| {
        json.as_deref().map(Value::parse).transpose().map_err(|cause| StartError::about(flag, cause))
    };
    let mutating_rules = parse("--mutating-rules", mutating_rules)?;
    let validating_rules = parse("--validating-rules", validating_rules)?;
    let connection = match &kubeconfig {
        Some(path) => Connection::from_kubeconfig(path).await,
        None => Connection::in_cluster(),
    };
    let connection = connection.map_err(StartError::new)?;
    let activation = Activation { connection, namespace, release, mutating_rules, validating_rules };
    activation.run(Duration::from_secs(timeout_seconds.into())).await.map_err(StartError::new)?;
    Ok(ExitCode::SUCCESS)
}
