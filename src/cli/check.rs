//! `admitd check`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::NonEmptyStringValueParser as NonEmpty;
use clap::{ValueEnum, ValueHint};

use super::exit_code;
use super::user::Impersonation;
use crate::api::KubernetesVersion;
use crate::check::{self, CheckOptions, Format, Layout};
use crate::engine::{Builder, Options, StartError};
use crate::telemetry::LogOptions;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Manifests in YAML or JSON: files, folders at any depth, or - for standard input
    #[arg(value_name = "FILE|DIR|-", value_hint = ValueHint::AnyPath, required_unless_present = "existing")]
    paths: Vec<PathBuf>,

    /// The namespace of objects that state none, which no object may differ from, as in kubectl. With --existing, the only one to judge
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,

    /// The namespace of objects that state none, while others may state their own, as in helm install -n
    #[arg(long, value_name = "NAME", conflicts_with_all = ["namespace", "existing"], value_parser = NonEmpty::new())]
    default_namespace: Option<String>,

    /// Take a namespace that neither the state nor the input has for a new, empty one
    #[arg(long)]
    create_namespace: bool,

    /// Judge each object as a create, even if the state has it
    #[arg(long)]
    create: bool,

    /// Do not judge the Pods and claims that workloads will create
    #[arg(long)]
    no_expand: bool,

    /// Call no webhook. The report names those that would have been called
    #[arg(long)]
    no_webhooks: bool,

    /// Leave out custom resources whose CRD is not known, instead of failing on them
    #[arg(long)]
    skip_unknown_kinds: bool,

    /// Judge what already runs, in the cluster or in the dump FILE, as if it were created again under --state
    #[arg(long)]
    existing: bool,

    /// With --existing, the only kinds to judge, such as Deployment,Pod
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', requires = "existing", value_parser = NonEmpty::new())]
    kinds: Vec<String>,

    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text", help_heading = "Report")]
    output: Output,

    /// Show what plugins, webhooks and policies did
    #[arg(long, value_name = "STEPS", num_args = 0..=1, require_equals = true, default_missing_value = "active")]
    #[arg(help_heading = "Report")]
    explain: Option<Steps>,

    /// List only the objects that have a violation or a warning
    #[arg(short, long, help_heading = "Report")]
    quiet: bool,

    #[command(flatten)]
    user: Impersonation,

    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Output {
    /// For a person
    Text,
    /// One JSON document
    Json,
    /// The admitted objects, with Secrets unmasked; the text report goes to standard error
    Yaml,
    /// A JUnit XML file with a test case for each object
    Junit,
    /// A SARIF file, for code scanning
    Sarif,
    /// Workflow commands, which GitHub Actions shows on the lines of a pull request
    Github,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Steps {
    /// Those that changed, denied or failed
    Active,
    /// Also those that passed, and why the others were skipped
    All,
}

/// `versions` are all values of `--kubernetes-version`.
pub(super) async fn run(
    builder: Builder,
    arguments: Arguments,
    versions: &[KubernetesVersion],
) -> Result<ExitCode, StartError> {
    LogOptions::quiet().install(None).map_err(StartError::new)?;
    let format = match arguments.output {
        Output::Text => Format::Text,
        Output::Json => Format::Json,
        Output::Yaml if versions.len() > 1 => {
            return Err(StartError::new(
                "-o yaml prints the objects of one release: give one --kubernetes-version",
            ));
        }
        Output::Yaml => Format::Yaml,
        Output::Junit => Format::Junit,
        Output::Sarif => Format::Sarif,
        Output::Github => Format::Github,
    };
    let layout = Layout {
        quiet: arguments.quiet || arguments.existing,
        every_step: arguments.explain == Some(Steps::All),
    };
    let options = CheckOptions {
        paths: arguments.paths,
        // As in kubectl, an empty `-n` is none.
        namespace: arguments.namespace.filter(|name| !name.is_empty()),
        default_namespace: arguments.default_namespace,
        create_namespace: arguments.create_namespace,
        create: arguments.create,
        expand: !arguments.no_expand,
        leave_out_webhooks: arguments.no_webhooks,
        skip_unknown_kinds: arguments.skip_unknown_kinds,
        existing: arguments.existing,
        kinds: arguments.kinds,
        explain: arguments.explain.is_some(),
        keep_objects: format == Format::Yaml,
        user: arguments.user.user(),
    };
    let run = check::check(Builder { options: arguments.options, ..builder }, &options, versions).await?;
    run.print(format, layout).map_err(|error| StartError::about("cannot write the report", error))?;
    Ok(exit_code(run.conclusion))
}
