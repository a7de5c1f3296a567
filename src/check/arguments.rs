//! The flags of `admitd check`.

use std::path::PathBuf;

use clap::ValueHint;
use clap::builder::NonEmptyStringValueParser as NonEmpty;

use super::report::Format;
use super::user::Impersonation;
use crate::engine::Options;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Manifests in YAML or JSON: files, folders at any depth, or - for standard input
    #[arg(value_name = "FILE|DIR|-", value_hint = ValueHint::AnyPath, required_unless_present = "existing")]
    pub(super) paths: Vec<PathBuf>,

    /// The namespace of objects that state none, as in kubectl. With --existing, the only one to judge
    #[arg(short, long, value_name = "NAME")]
    pub(super) namespace: Option<String>,

    /// Take a namespace that the state lacks for a new, empty one
    #[arg(long)]
    pub(super) create_namespace: bool,

    /// Judge each object as a create, even if the state has it
    #[arg(long)]
    pub(super) create: bool,

    /// Do not judge the Pods and claims that workloads will create
    #[arg(long)]
    pub(super) no_expand: bool,

    /// Call no webhook. The report names those that would have been called
    #[arg(long)]
    pub(super) no_webhooks: bool,

    /// Leave out custom resources whose CRD is not known, instead of failing on them
    #[arg(long)]
    pub(super) skip_unknown_kinds: bool,

    /// Judge what already runs, in the cluster or in the dump FILE, as if it were created again under --state
    #[arg(long)]
    pub(super) existing: bool,

    /// With --existing, the only kinds to judge, such as Deployment,Pod
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', requires = "existing", value_parser = NonEmpty::new())]
    pub(super) kinds: Vec<String>,

    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text", help_heading = "Report")]
    pub(super) output: Format,

    /// Show what each plugin, webhook and policy did, and why others were skipped
    #[arg(long, help_heading = "Report")]
    pub(super) explain: bool,

    /// List only the objects that have a violation or a warning
    #[arg(short, long, help_heading = "Report")]
    pub(super) quiet: bool,

    #[command(flatten)]
    pub(super) user: Impersonation,

    #[command(flatten)]
    pub(super) options: Options,
}

impl Arguments {
    /// As in kubectl, an empty `-n` is none.
    pub(super) fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref().filter(|name| !name.is_empty())
    }
}
