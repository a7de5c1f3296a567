//! The flags of `admitd serve` that bound its load.

use std::time::Duration;

use clap::value_parser;

use crate::server::options::parse_timeout;

/// How much to take on.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct LimitOptions {
    /// The most calls to work on at once; further ones get UNAVAILABLE
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub(crate) max_calls_in_flight: u32,

    /// The most that requests above 64 KiB may add up to; further ones get UNAVAILABLE
    #[arg(long, value_name = "MIB", default_value_t = 32, value_parser = value_parser!(u16).range(16..))]
    pub(super) max_queued_mebibytes: u16,

    /// The most connections on each listener; further ones are closed
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_connections: u32,

    /// How long a client may take over its handshake, or over sending one request
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = parse_timeout)]
    pub(crate) read_timeout: Duration,

    /// Close a connection that has begun no call for this long
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = parse_timeout)]
    pub(crate) idle_timeout: Duration,
}
