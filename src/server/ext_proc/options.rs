//! The flags of the Envoy front.

use std::path::PathBuf;

use http::Uri;

use super::identity::Claims;
use super::routes::Routes;
use crate::engine::StartError;

/// The kind of API behind Envoy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Mode {
    /// The API server of --kubeconfig or --in-cluster
    Kubernetes,
    /// Any API with Kubernetes-style paths, or with those of --routes
    Rest,
}

/// Whether to serve Envoy, and for which API.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Envoy")]
#[command(group(clap::ArgGroup::new("envoy").args(["ext_proc", "routes"]).multiple(true)))]
pub(in crate::server) struct ExtProcOptions {
    /// Serve Envoy's ExternalProcessor on the gRPC listener, for this kind of API
    #[arg(long, value_name = "API")]
    ext_proc: Option<Mode>,

    /// kubernetes: run the cluster's webhooks and policies here too, although the API server runs them again
    #[arg(long = "ext-proc-cluster-rules", requires = "envoy")]
    pub(super) cluster_rules: bool,

    #[command(flatten)]
    pub(super) rest: RestOptions,
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub(super) struct RestOptions {
    /// rest: the methods and paths of an ordinary REST API, and what each means. It implies --ext-proc rest
    #[arg(long, value_name = "FILE")]
    routes: Option<PathBuf>,

    /// rest: where to read the stored object of an update, patch or delete
    #[arg(long = "ext-proc-upstream", value_name = "URL", value_parser = parse_url, requires = "envoy")]
    pub(super) upstream: Option<Uri>,

    /// rest: the authorities to trust for an https upstream, in place of the system's
    #[arg(long = "ext-proc-upstream-ca-file", value_name = "FILE", requires = "upstream")]
    pub(super) upstream_ca_file: Option<PathBuf>,

    /// rest: read with this bearer token, in place of the caller's credentials
    #[arg(long = "ext-proc-upstream-token-file", value_name = "FILE", requires_all = ["upstream", "authorize"])]
    pub(super) upstream_token_file: Option<PathBuf>,

    /// rest: before judging a write, require that the state's RBAC rules allow it
    #[arg(long = "ext-proc-authorize", requires = "envoy")]
    pub(super) authorize: bool,

    /// rest: judge a caller without a verified certificate or token as system:anonymous, instead of refusing
    #[arg(long = "ext-proc-allow-anonymous", requires = "envoy")]
    pub(super) allow_anonymous: bool,

    /// rest: the JWT claim that names the user [default: sub]
    #[arg(long = "ext-proc-username-claim", value_name = "CLAIM", requires = "envoy")]
    username_claim: Option<String>,

    /// rest: the JWT claim that lists the user's groups [default: groups]
    #[arg(long = "ext-proc-groups-claim", value_name = "CLAIM", requires = "envoy")]
    groups_claim: Option<String>,
}

impl ExtProcOptions {
    /// The mode, unless a flag of the other one is given.
    pub(super) fn mode(&self) -> Result<Option<Mode>, StartError> {
        match self.ext_proc.or(self.rest.routes.as_ref().map(|_| Mode::Rest)) {
            Some(Mode::Kubernetes) if self.rest != RestOptions::default() => Err(StartError::new(
                "--routes, --ext-proc-allow-anonymous, --ext-proc-upstream, --ext-proc-authorize and the claim flags \
                 are for --ext-proc rest",
            )),
            Some(Mode::Rest) if self.cluster_rules => {
                Err(StartError::new("--ext-proc-cluster-rules is for --ext-proc kubernetes"))
            }
            mode => Ok(mode),
        }
    }
}

impl RestOptions {
    pub(super) fn routes(&self) -> Result<Option<Routes>, StartError> {
        let Some(path) = &self.routes else { return Ok(None) };
        let routes = Routes::load(path).map_err(StartError::new)?;
        if routes.reads_stored_objects() && self.upstream.is_none() {
            let cause = "a route needs the stored object: say where the API is with --ext-proc-upstream";
            return Err(StartError::about(path.display(), cause));
        }
        Ok(Some(routes))
    }

    pub(super) fn claims(&self) -> Claims {
        Claims {
            username: self.username_claim.as_deref().unwrap_or("sub").into(),
            groups: self.groups_claim.as_deref().unwrap_or("groups").into(),
        }
    }
}

fn parse_url(text: &str) -> Result<Uri, &'static str> {
    let is_plain = |url: &Uri| {
        matches!(url.scheme_str(), Some("http" | "https"))
            && url.query().is_none()
            && url.authority().is_some_and(|authority| !authority.as_str().contains('@'))
    };
    text.parse().ok().filter(is_plain).ok_or("expected an http or https URL without a user or a query")
}
