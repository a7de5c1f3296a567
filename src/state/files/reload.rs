//! Follows `--state` files, and hands on a whole new store when they change.
//!
//! It polls: that sees link swaps, network file systems and folders that are replaced, where change
//! notifications do not.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::load;
use crate::manifest::FileError;
use crate::manifest::scan::{Found, scan};
use crate::state::{State, Store};

const INTERVAL: Duration = Duration::from_millis(100);
/// A large folder is polled less often, so that polling takes at most this share of a core.
const DUTY_DIVISOR: u32 = 50;

type Listing = Vec<Vec<Found>>;

pub(crate) struct Reloader {
    state: Arc<State>,
    paths: Vec<PathBuf>,
    /// The files of the store in use.
    loaded: Listing,
    /// What the previous poll saw, and whether that has been acted on.
    seen: Result<Listing, String>,
    settled: bool,
}

impl Reloader {
    /// Loads the files for the first time, over the state's base.
    pub(crate) fn open(state: Arc<State>, paths: Vec<PathBuf>) -> Result<(Self, Store), FileError> {
        let loaded = list(&paths)?;
        let store = load(&state, state.base().clone(), &loaded)?;
        Ok((Self { state, paths, seen: Ok(loaded.clone()), loaded, settled: true }, store))
    }

    /// The new store, or why there is none, once a change has stood still for two polls.
    pub(super) fn poll(&mut self) -> Option<Result<Store, String>> {
        if self.has_moved() {
            return None;
        }
        if std::mem::replace(&mut self.settled, true) {
            return None;
        }
        let listing = match &self.seen {
            Ok(listing) => listing.clone(),
            Err(error) => return Some(Err(error.clone())),
        };
        let store = self
            .refuse_emptied(&listing)
            .and_then(|()| load(&self.state, self.state.base().clone(), &listing));
        // A change during the read may have given a mix of old and new files.
        if self.has_moved() {
            return None;
        }
        if store.is_ok() {
            self.loaded = listing;
        }
        Some(store.map_err(|error| error.to_string()))
    }

    fn has_moved(&mut self) -> bool {
        let now = list(&self.paths).map_err(|error| error.to_string());
        let moved = now != self.seen;
        self.settled &= !moved;
        self.seen = now;
        moved
    }

    /// `command > file` empties the file long before it fills it. Loading that would drop every policy.
    fn refuse_emptied(&self, listing: &Listing) -> Result<(), FileError> {
        let had_content =
            |file: &Found| self.loaded.iter().flatten().any(|old| old.path == file.path && old.size > 0);
        match listing.iter().flatten().find(|file| file.size == 0 && had_content(file)) {
            Some(file) => {
                Err(FileError::new(&file.path, "now empty; to drop its objects, leave a comment in it"))
            }
            None => Ok(()),
        }
    }

    /// Polls on a thread of its own until `stop`. `changed` gets each new store, or none for a refused edit.
    pub(crate) fn follow(
        mut self,
        stop: CancellationToken,
        mut changed: impl FnMut(Option<Store>) + Send + 'static,
    ) -> std::io::Result<()> {
        let poller = std::thread::Builder::new().name("state-files".into()).stack_size(8 << 20);
        poller.spawn(move || {
            let mut pause = INTERVAL;
            while !stop.is_cancelled() {
                std::thread::sleep(pause);
                let started = Instant::now();
                match self.poll() {
                    Some(Ok(store)) => {
                        changed(Some(store));
                        tracing::info!("state reloaded");
                    }
                    Some(Err(error)) => {
                        changed(None);
                        tracing::error!(%error, "state not reloaded; the last good state stays");
                    }
                    None => pause = (started.elapsed() * DUTY_DIVISOR).clamp(INTERVAL, 20 * INTERVAL),
                }
            }
        })?;
        Ok(())
    }
}

fn list(paths: &[PathBuf]) -> Result<Listing, FileError> {
    paths.iter().map(|path| scan(path)).collect()
}
