//! `admitd test`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ValueEnum, ValueHint};

use super::exit_code;
use crate::api::KubernetesVersion;
use crate::check::suite::{self, TestFormat, TestOptions};
use crate::engine::{Builder, Options, StartError};
use crate::telemetry::LogOptions;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Suites, or folders in which each NAME.test.yaml at any depth is one
    #[arg(value_name = "FILE|DIR", value_hint = ValueHint::AnyPath, required = true)]
    paths: Vec<PathBuf>,

    /// Run only the cases whose names hold this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,

    /// Write what really happens into each case that fails or expects nothing
    #[arg(long)]
    update: bool,

    /// Name each policy, match condition and validation that no case made both pass and fail
    #[arg(long)]
    coverage: bool,

    /// Manifests to put under the state of every suite (repeatable)
    #[arg(long, value_name = "FILE|DIR")]
    state: Vec<PathBuf>,

    /// Decide as this Kubernetes release, whatever a suite's flags say
    #[arg(long, value_name = "1.N|latest")]
    kubernetes_version: Option<KubernetesVersion>,

    /// Call no webhook
    #[arg(long)]
    no_webhooks: bool,

    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text", help_heading = "Report")]
    output: Output,

    /// List only the cases that do not pass
    #[arg(short, long, help_heading = "Report")]
    quiet: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Output {
    /// For a person
    Text,
    /// One JSON document
    Json,
    /// A JUnit XML file
    Junit,
}

pub(super) async fn run(builder: Builder, arguments: Arguments) -> Result<ExitCode, StartError> {
    LogOptions::quiet().install(None).map_err(StartError::new)?;
    let Arguments { paths, filter, update, coverage, state, kubernetes_version, no_webhooks, output, quiet } =
        arguments;
    let mut options = Options { state, kubernetes_version, ..Options::default() };
    options.settings.leave_out_webhooks = no_webhooks;
    let run =
        suite::test(Builder { options, ..builder }, &TestOptions { paths, filter, update, coverage }).await?;
    let format = match output {
        Output::Text => TestFormat::Text { quiet },
        Output::Json => TestFormat::Json,
        Output::Junit => TestFormat::Junit,
    };
    run.print(format).map_err(|error| StartError::about("cannot write the report", error))?;
    Ok(exit_code(run.conclusion()))
}
