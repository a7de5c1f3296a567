//! Work that waits for a log or an observer. The queue is bounded in bytes, and never makes a request wait.

use std::sync::Arc;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(crate) struct Backlog<T> {
    sender: UnboundedSender<Entry<T>>,
    room: Arc<Semaphore>,
    bytes: u32,
}

/// It takes up its room until it is dropped.
pub(crate) struct Entry<T> {
    pub(crate) item: T,
    _room: OwnedSemaphorePermit,
}

impl<T> Backlog<T> {
    pub(crate) fn new(bytes: u32) -> (Self, UnboundedReceiver<Entry<T>>) {
        let (sender, receiver) = unbounded_channel();
        (Self { sender, room: Arc::new(Semaphore::new(bytes as usize)), bytes }, receiver)
    }

    /// `heap_bytes` is what the item holds besides itself. False if there is no room for it.
    /// One item that is larger than the whole backlog fits while that is empty.
    pub(crate) fn offer(&self, item: T, heap_bytes: usize) -> bool {
        let size = u32::try_from(size_of::<Entry<T>>() + heap_bytes).unwrap_or(u32::MAX).min(self.bytes);
        let Ok(room) = self.room.clone().try_acquire_many_owned(size) else { return false };
        self.sender.send(Entry { item, _room: room }).is_ok()
    }

    /// Returns once every entry offered so far has been dropped.
    pub(crate) async fn drained(&self) {
        drop(self.room.acquire_many(self.bytes).await);
    }
}
