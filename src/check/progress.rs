//! A status line for long runs, on a terminal only.

use std::fmt::Arguments;
use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

/// A run that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

/// The line is erased when this is dropped.
pub(super) struct ProgressLine {
    /// None without a terminal.
    due: Option<Instant>,
    is_shown: bool,
}

impl ProgressLine {
    pub(super) fn start() -> Self {
        let can_erase = stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        Self { due: can_erase.then(|| Instant::now() + PATIENCE), is_shown: false }
    }

    pub(super) fn show(&mut self, status: Arguments) {
        if self.due.is_some_and(|due| Instant::now() >= due) {
            _ = write!(stderr(), "{ERASE_LINE}{status}");
            self.due = Some(Instant::now() + INTERVAL);
            self.is_shown = true;
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.is_shown {
            _ = write!(stderr(), "{ERASE_LINE}");
        }
    }
}
