//! `admitd eval`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;

use super::user::Impersonation;
use crate::check::eval::{self, EvalOptions};
use crate::engine::{Builder, Options, StartError};
use crate::object::{visible, visible_json};
use crate::telemetry::LogOptions;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A CEL expression, as in a ValidatingAdmissionPolicy
    #[arg(allow_hyphen_values = true)]
    expression: String,

    /// Manifests, each of which is `object` in turn, or - for standard input
    #[arg(value_name = "FILE|-", value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,

    /// A file with `oldObject`, which makes the request an update
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "file")]
    old: Option<PathBuf>,

    /// A file with `params`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    params: Option<PathBuf>,

    /// The namespace of objects that state none
    #[arg(short, long, value_name = "NAME", default_value = "default")]
    namespace: String,

    #[command(flatten)]
    user: Impersonation,

    #[command(flatten)]
    options: Options,
}

/// Values go to standard output, a line each, and all else to standard error.
pub(super) async fn run(builder: Builder, arguments: Arguments) -> Result<ExitCode, StartError> {
    LogOptions::quiet().install(None).map_err(StartError::new)?;
    let Arguments { expression, file, old, params, namespace, user, options } = arguments;
    let wanted = EvalOptions { expression, file, old, params, namespace, user: user.user() };
    let unwritten = |error| StartError::about("cannot write the result", error);
    let mut code = ExitCode::SUCCESS;
    for evaluated in eval::eval(Builder { options, ..builder }, wanted).await? {
        let note = match evaluated.value {
            Ok(value) => {
                writeln!(std::io::stdout(), "{}", visible_json(value.to_json())).map_err(unwritten)?;
                format!("cost: {}", evaluated.cost)
            }
            Err(cause) => {
                code = ExitCode::FAILURE;
                format!("error: {cause}")
            }
        };
        writeln!(std::io::stderr(), "{}", visible(&note)).map_err(unwritten)?;
    }
    Ok(code)
}
