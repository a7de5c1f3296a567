//! Decisions that wait for an observer. The queue is bounded in bytes, and never makes a request wait.

use std::sync::Arc;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::admission::{Attributes, Decision};
use crate::object::{Text, Value};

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
        let size = u32::try_from(ENTRY_BYTES + weight(decision)).unwrap_or(u32::MAX).min(self.bytes);
        let Ok(room) = self.room.clone().try_acquire_many_owned(size) else { return false };
        self.sender.send(Entry { decision: decision.without_steps(), about, _room: room }).is_ok()
    }

    /// Returns once every entry offered so far has been dropped.
    pub(super) async fn drained(&self) {
        drop(self.room.acquire_many(self.bytes).await);
    }
}

/// About the memory that a decision holds. A caller can make any part of it large.
fn weight(Decision { request, denials, audit_annotations, sent, .. }: &Decision) -> usize {
    let Attributes { uid, kind, resource, subresource, namespace, name, user, .. } = request;
    let names = [uid, subresource, namespace, name, &kind.group, &kind.version, &kind.kind]
        .into_iter()
        .chain([&resource.group, &resource.version, &resource.resource]);
    let texts = [&user.username, &user.uid]
        .into_iter()
        .chain(&user.groups)
        .chain(user.extra.iter().flat_map(|(key, values)| values.iter().chain([key])))
        .chain(audit_annotations.values())
        .chain(denials.iter().map(|denial| &denial.status.message));
    names.map(Text::len).sum::<usize>()
        + texts.map(|text| size_of_val(text) + text.len()).sum::<usize>()
        + footprint(&request.object).max(footprint(sent))
        + footprint(&request.old_object)
        + footprint(&request.options)
}

/// About the memory that a document takes.
fn footprint(value: &Value) -> usize {
    let members = value.members().map(|(key, member)| size_of_val(key) + key.len() + footprint(member));
    size_of_val(value)
        + value.text().len()
        + value.items().iter().map(footprint).chain(members).sum::<usize>()
}
