//! Lets concurrent callers with the same key share one piece of work.

use std::hash::Hash;
use std::sync::Arc;

use dashmap::{DashMap, Entry};
use foldhash::fast::RandomState;
use tokio::sync::watch;

use super::failure::Failure;

pub(super) const MAX_FLIGHTS: usize = 4096;

type Outcome<T> = watch::Receiver<Option<Result<T, Failure>>>;

pub(super) struct Flights<K, T>(Arc<DashMap<K, Outcome<T>, RandomState>>);

impl<K: Clone + Eq + Hash + Send + Sync + 'static, T: Clone + Send + Sync + 'static> Flights<K, T> {
    pub(super) fn new() -> Self {
        Self(Arc::default())
    }

    /// The work is a task of its own, so that the first caller's deadline does not end it for the others.
    pub(super) async fn share(
        &self,
        key: K,
        work: impl Future<Output = Result<T, Failure>> + Send + 'static,
    ) -> Result<T, Failure> {
        let is_full = self.0.len() >= MAX_FLIGHTS;
        let mut outcome = match self.0.entry(key) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(_) if is_full => return Err(Failure::Overloaded),
            Entry::Vacant(entry) => {
                let (sender, outcome) = watch::channel(None);
                let flights = self.0.clone();
                let key = entry.key().clone();
                tokio::spawn(async move {
                    let result = work.await;
                    // In this order, no caller that has seen the result can be given it again.
                    flights.remove(&key);
                    sender.send_replace(Some(result));
                });
                entry.insert(outcome).clone()
            }
        };
        let result = outcome.wait_for(Option::is_some).await.ok().and_then(|result| result.clone());
        result.unwrap_or_else(|| Err(Failure::Transport("admitd is stopping".into())))
    }
}
