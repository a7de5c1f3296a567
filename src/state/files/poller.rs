//! Decides when changed files are loaded again.
//!
//! It polls: that sees link swaps, network file systems and folders that are replaced, where change
//! notifications do not.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;

use crate::manifest::FileError;
use crate::manifest::scan::Found;

/// How long a change may wait for the files to stand still.
pub(super) const PATIENCE: Duration = Duration::from_secs(1);
/// The least pause before refused files are tried again. Large ones wait ten times as long as they took.
pub(super) const RETRY: Duration = Duration::from_secs(1);

/// The files under each of a source's paths.
pub(crate) type Listing = Vec<Vec<Found>>;

/// Files that are loaded together, whole or not at all.
pub(crate) trait FileSource: Send + 'static {
    type Loaded;

    /// For logs and metrics.
    fn name(&self) -> &'static str;

    fn list(&self) -> Result<Listing, FileError>;

    /// It has no effect yet. The `growing` files may be half written.
    fn load(&self, listing: &Listing, growing: &[&Path]) -> Result<Self::Loaded, FileError>;

    fn put_in_use(&mut self, loaded: Self::Loaded);

    fn count_refusal(&self);
}

pub(crate) struct Poller<S> {
    pub(super) source: S,
    /// What the previous poll saw.
    seen: Result<Listing, String>,
    /// When to load next. None while the files are as they were loaded.
    due: Option<Instant>,
    /// Since when a change has waited for the files to stand still.
    moving_since: Option<Instant>,
    /// The refusal that has been reported for these files.
    refusal: Option<String>,
    /// The last moment at which the files are known to have been as they were loaded.
    pub(super) confirmed: Arc<ArcSwap<Instant>>,
}

impl<S: FileSource> Poller<S> {
    /// Nothing is loaded yet, and the first poll would load it.
    pub(crate) fn new(source: S) -> Self {
        let now = Instant::now();
        let confirmed = Arc::new(ArcSwap::from_pointee(now));
        Self { seen: Ok(Vec::new()), source, due: Some(now), moving_since: None, refusal: None, confirmed }
    }

    /// Loads the files as they are now.
    pub(crate) fn load(&mut self) -> Result<(), FileError> {
        self.ask_to_load();
        let listing = self.source.list()?;
        self.source.put_in_use(self.source.load(&listing, &[])?);
        self.seen = Ok(listing);
        self.confirmed.store(Instant::now().into());
        self.due = None;
        Ok(())
    }

    /// Makes the next poll load the files, changed or not.
    pub(super) fn ask_to_load(&mut self) {
        self.due = Some(Instant::now());
        self.refusal = None;
    }

    pub(super) fn is_waiting_for_rest(&self) -> bool {
        self.moving_since.is_some()
    }

    /// Loads a change once it has stood still for one poll, or has waited too long for that.
    pub(super) fn poll(&mut self, now: Instant) {
        let listing = self.list();
        let before = std::mem::replace(&mut self.seen, listing);
        let is_moving = before != self.seen;
        if is_moving {
            self.due = Some(now);
            if self.moving_since.is_none() {
                self.moving_since = Some(now);
                self.refusal = None;
            }
        }
        let Some(due) = self.due else { return self.confirmed.store(now.into()) };
        let is_overdue = self.moving_since.is_some_and(|since| now >= since + PATIENCE);
        if now < due || (is_moving && !is_overdue) {
            return;
        }
        let started = Instant::now();
        let loaded = self.seen.as_ref().map_err(String::clone).and_then(|listing| {
            let growing = growing(before.as_ref().map_or(&[], Vec::as_slice), listing);
            self.source.load(listing, &growing).map_err(|error| error.to_string())
        });
        // A change during the read may have given a mix of old and new files. The next poll sees it.
        if !is_overdue && self.list() != self.seen {
            return;
        }
        if loaded.is_ok() || !is_moving {
            self.moving_since = None;
        }
        match loaded {
            Ok(loaded) => {
                self.source.put_in_use(loaded);
                self.confirmed.store(now.into());
                self.refusal = None;
                // Files that were moving are loaded once more when they have come to rest.
                self.due = self.due.filter(|_| is_moving);
            }
            Err(error) => {
                // A fault may pass while the files stay as they are, as a lack of file descriptors does.
                self.due = Some(now + RETRY.max(started.elapsed() * 10));
                self.refuse(error);
            }
        }
    }

    /// Reports a refusal, unless it is the last one again.
    pub(super) fn refuse(&mut self, error: String) {
        if self.refusal.as_ref() != Some(&error) {
            self.source.count_refusal();
            tracing::error!(source = self.source.name(), %error, "state not reloaded; the last good state stays");
            self.refusal = Some(error);
        }
    }

    fn list(&self) -> Result<Listing, String> {
        self.source.list().map_err(|error| error.to_string())
    }
}

/// The files that have become longer since the previous poll.
fn growing<'a>(before: &[Vec<Found>], now: &'a Listing) -> Vec<&'a Path> {
    let sizes: HashMap<_, _> = before.iter().flatten().map(|file| (&file.path, file.size)).collect();
    let grown =
        now.iter().flatten().filter(|file| sizes.get(&file.path).is_some_and(|size| *size < file.size));
    grown.map(|file| file.path.as_path()).collect()
}
