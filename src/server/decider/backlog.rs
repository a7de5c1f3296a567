//! Decisions that wait for a witness. The queue is bounded in bytes, and never makes a request wait.

use std::sync::Arc;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::admission::Decision;
use crate::object::Value;

/// What an entry takes besides its documents, roughly. This bounds the number of entries too.
const ENTRY_BYTES: usize = 2048;

pub(super) struct Backlog<T> {
    sender: UnboundedSender<Entry<T>>,
    room: Arc<Semaphore>,
    bytes: u32,
}

/// It takes up its room until it is dropped.
pub(super) struct Entry<T> {
    pub(super) decision: Decision,
    pub(super) about: T,
    _room: OwnedSemaphorePermit,
}

impl<T> Backlog<T> {
    pub(super) fn new(bytes: u32) -> (Self, UnboundedReceiver<Entry<T>>) {
        let (sender, receiver) = unbounded_channel();
        (Self { sender, room: Arc::new(Semaphore::new(bytes as usize)), bytes }, receiver)
    }

    /// False if there is no room. One decision that is larger than the whole backlog fits while that is empty.
    pub(super) fn offer(&self, decision: &Decision, about: T) -> bool {
        let documents = footprint(&decision.request.object) + footprint(&decision.request.old_object);
        let size = u32::try_from(ENTRY_BYTES + documents).unwrap_or(u32::MAX).min(self.bytes);
        let Ok(room) = self.room.clone().try_acquire_many_owned(size) else { return false };
        self.sender.send(Entry { decision: decision.without_steps(), about, _room: room }).is_ok()
    }

    /// Returns once every entry offered so far has been dropped.
    pub(super) async fn drained(&self) {
        drop(self.room.acquire_many(self.bytes).await);
    }
}

/// About the memory that a document takes.
fn footprint(value: &Value) -> usize {
    let members = value.members().map(|(key, member)| size_of_val(key) + key.len() + footprint(member));
    size_of_val(value)
        + value.text().len()
        + value.items().iter().map(footprint).chain(members).sum::<usize>()
}
