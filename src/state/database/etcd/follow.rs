//! Keeps the mirror in step with etcd, and knows when it may not be.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use tokio::time::{sleep, timeout};
use tonic::Code;

use super::session::{MAX_MESSAGE_BYTES, Session, failure};
use super::wire::watch_client::WatchClient;
use super::wire::{WatchCreateRequest, WatchRequest};
use super::{Etcd, RETRY};
use crate::state::database::backend::{Backend, StoreError, blocking};
use crate::state::database::keys;
use crate::state::database::mirror::Changes;

/// A quiet watch and a dead one look the same, so etcd is asked this often what the watch should have brought.
const PROBE_INTERVAL: Duration = Duration::from_secs(2);
const CATCH_UP: Duration = Duration::from_secs(10);

/// Why a watch ended.
enum Break {
    /// It can go on from where it was.
    Interrupted(StoreError),
    /// The history since then is compacted, or etcd has been restored to an earlier one.
    HistoryLost,
}

impl From<StoreError> for Break {
    fn from(cause: StoreError) -> Self {
        Self::Interrupted(cause)
    }
}

impl Etcd {
    /// `position` is the revision up to which the mirror has seen everything.
    pub(super) async fn follow(self: Arc<Self>, mut position: u64) {
        let mut confirmed = Instant::now();
        let mut must_load = false;
        loop {
            let Err(end) = async {
                if must_load {
                    position = self.load(false).await?;
                    must_load = false;
                }
                let session = self.sessions.current().await?;
                let Err(end) = tokio::select! {
                    end = self.watch(&session, &mut position) => end,
                    end = self.probe(&mut confirmed) => end,
                };
                self.sessions.discard(&session).await;
                Err::<Infallible, Break>(end)
            }
            .await;
            let was_stale = self.mirror.set_stale_since(Some(confirmed));
            match end {
                Break::HistoryLost => {
                    tracing::warn!(
                        "etcd no longer has the changes that this replica missed; loading the store again"
                    );
                    must_load = true;
                }
                Break::Interrupted(error) if !was_stale => {
                    tracing::warn!(%error, "the store cannot be followed; deciding from the cache");
                }
                Break::Interrupted(_) => {}
            }
            sleep(RETRY).await;
        }
    }

    async fn watch(&self, session: &Session, position: &mut u64) -> Result<Infallible, Break> {
        let create = WatchCreateRequest {
            key: self.key(keys::MIRRORED),
            range_end: self.key(&keys::end_of(keys::MIRRORED)),
            start_revision: *position + 1,
        };
        let requests = stream::iter([WatchRequest { create_request: Some(create) }]).chain(stream::pending());
        let mut client =
            WatchClient::new(session.channel.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
        let responses = client.watch(session.request(requests)).await;
        let mut responses = responses.map_err(|status| failure(&status))?.into_inner();
        loop {
            let response = match responses.message().await {
                Ok(response) => response.ok_or_else(|| StoreError::unavailable("etcd ended the watch"))?,
                Err(status) if status.code() == Code::OutOfRange => return Err(Break::HistoryLost),
                Err(status) => return Err(failure(&status).into()),
            };
            if response.compact_revision > 0 {
                return Err(Break::HistoryLost);
            }
            if response.canceled {
                return Err(StoreError::Unavailable(format!("etcd: {}", response.cancel_reason)).into());
            }
            if response.created && response.header.unwrap_or_default().revision < *position {
                return Err(Break::HistoryLost);
            }
            // etcd never splits the events of one revision.
            let mut changes = Changes::new();
            let mut last = *position;
            for event in response.events {
                let found = event.kv.unwrap_or_default();
                last = found.mod_revision;
                changes.insert(self.without_prefix(&found.key), (!event.is_delete).then(|| found.into()));
            }
            let mirror = self.mirror.clone();
            blocking(move || mirror.update(changes)).await?;
            *position = last;
        }
    }

    async fn probe(&self, confirmed: &mut Instant) -> Result<Infallible, Break> {
        loop {
            // First, so that a watch which fails at once never counts as working.
            sleep(PROBE_INTERVAL).await;
            let asked = Instant::now();
            let seen = self.mirror.revision();
            let revision = self.last_apply().await?;
            if revision < seen {
                return Err(Break::HistoryLost);
            }
            let caught_up = timeout(CATCH_UP, self.mirror.state().reached(revision)).await;
            caught_up.map_err(|_| StoreError::unavailable("the watch has fallen behind"))?;
            *confirmed = asked;
            if self.mirror.set_stale_since(None) {
                tracing::info!("the store is followed again");
            }
        }
    }
}
