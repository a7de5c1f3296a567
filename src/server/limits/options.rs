//! The flags of `admitd serve` that bound its load.

use std::time::Duration;

use clap::value_parser;

use crate::server::options::{parse_age, parse_timeout};

/// How much to take on.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct LimitOptions {
    /// The most calls to work on at once; further ones get UNAVAILABLE
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub(crate) max_calls_in_flight: u32,

    /// The most that requests above 64 KiB may add up to, and a quarter of the memory that requests may grow
    /// into; further ones get UNAVAILABLE
    #[arg(long, value_name = "MIB", default_value_t = 32, value_parser = value_parser!(u16).range(16..))]
    pub(super) max_queued_mebibytes: u16,

    /// The most connections on each listener; further ones are closed
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_connections: u32,

    /// How long a client may take over its handshake, or over sending one request
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = parse_timeout)]
    pub(crate) read_timeout: Duration,

    /// How long a client may take over reading one answer; then its connection is closed
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = parse_timeout)]
    pub(crate) write_timeout: Duration,

    /// Ask a client to reconnect after about this long, so that new replicas get load; 0 for never
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = parse_age)]
    pub(crate) max_connection_age: Duration,

    /// Close a connection that has begun no call for this long
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = parse_timeout)]
    pub(crate) idle_timeout: Duration,
}
