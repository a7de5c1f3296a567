//! The flags that belong to single plugins.

use crate::plugins::webhook::WebhookSettings;

/// Flags of single plugins.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Plugin settings")]
pub(crate) struct Settings {
    /// How long DefaultTolerationSeconds lets a Pod tolerate a node that is not ready
    #[arg(long, value_name = "SECONDS", default_value_t = 300, allow_negative_numbers = true)]
    pub(crate) default_not_ready_toleration_seconds: i64,

    /// How long DefaultTolerationSeconds lets a Pod tolerate a node that is unreachable
    #[arg(long, value_name = "SECONDS", default_value_t = 300, allow_negative_numbers = true)]
    pub(crate) default_unreachable_toleration_seconds: i64,

    /// Add what ResourceQuota admits to each quota's status in the cluster, or to a ledger in --store. Leave this
    /// off in front of an API server, which charges too
    #[arg(long)]
    pub(crate) charge_quota: bool,

    #[command(flatten)]
    pub(crate) webhooks: WebhookSettings,

    /// Has no flag. A webhook that a request matches is not called, and gets a skipped step with [`LEFT_OUT`].
    #[arg(skip)]
    pub(crate) leave_out_webhooks: bool,

    /// Has no flag. Webhooks are told that each request is a dry run, and those that cannot take one are skipped.
    #[arg(skip)]
    pub(crate) webhooks_as_dry_runs: bool,
}

/// The detail of the step of a webhook that was due, but left out. Its source is the webhook's name, which
/// ImagePolicyWebhook's backend lacks.
pub(crate) const LEFT_OUT: &str = "matches, but webhooks are left out";
