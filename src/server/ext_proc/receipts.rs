//! What a write did to the quota ledger, kept until it is known whether the API has stored it.

use futures::{StreamExt, stream};

use crate::engine::Engine;

/// The ledger commits about so many together.
const CONCURRENT_UNDOS: usize = 60;

/// Those of a write that has not gone to the API. They are undone if it is dropped, as when the caller hangs up.
pub(super) struct Pending<'a> {
    engine: &'a Engine,
    receipts: Vec<String>,
}

impl<'a> Pending<'a> {
    pub(super) fn new(engine: &'a Engine) -> Self {
        Self { engine, receipts: Vec::new() }
    }

    pub(super) fn add(&mut self, receipt: Option<String>) {
        self.receipts.extend(receipt);
    }

    pub(super) async fn undo(mut self) {
        undo(self.engine, std::mem::take(&mut self.receipts)).await;
    }

    pub(super) fn forward(mut self, is_delete: bool) -> Forwarded {
        Forwarded { receipts: std::mem::take(&mut self.receipts), is_delete }
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if !self.receipts.is_empty() {
            tokio::spawn(undo_all(self.engine.clone(), std::mem::take(&mut self.receipts)));
        }
    }
}

/// Those of a write that has gone to the API. Without an answer they stand, since it may have been stored.
#[derive(Default)]
pub(super) struct Forwarded {
    receipts: Vec<String>,
    is_delete: bool,
}

impl Forwarded {
    /// `code` is that of the API's answer.
    pub(super) async fn settle(self, engine: &Engine, code: u16) {
        if is_refusal(code, self.is_delete) {
            undo(engine, self.receipts).await;
        }
    }
}

/// In doubt an object counts as existing, so that a quota is never exceeded.
fn is_refusal(code: u16, is_delete: bool) -> bool {
    match code {
        404 | 410 => !is_delete,
        502 | 504 => is_delete,
        307 | 308 | 400.. => true,
        _ => false,
    }
}

/// It ends before the caller hears of the refusal, and goes on if the caller has left.
async fn undo(engine: &Engine, receipts: Vec<String>) {
    if !receipts.is_empty() {
        _ = tokio::spawn(undo_all(engine.clone(), receipts)).await;
    }
}

async fn undo_all(engine: Engine, receipts: Vec<String>) {
    let engine = &engine;
    let undo_one = |receipt: String| async move {
        if let Err(error) = engine.undo(&receipt).await {
            tracing::warn!(%error, "a refused write stays in the ledger until a recount");
        }
    };
    stream::iter(receipts).for_each_concurrent(CONCURRENT_UNDOS, undo_one).await;
}
