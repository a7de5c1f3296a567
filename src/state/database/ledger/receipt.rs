//! What one request did to the ledger, in a form that any replica can undo.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use super::{Amounts, Ledger};
use crate::object::Text;

const MAX_RECEIPT_BYTES: usize = 16 << 10;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub(super) namespace: Text,
    /// Such as `orders.shop.example.com`.
    pub(super) resource: Text,
    /// Empty if the API is yet to choose one.
    pub(super) name: Text,
    pub(super) id: u64,
    pub(super) effect: Effect,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Effect {
    /// It added a claim to the object's entry.
    Claim,
    Unnamed(Amounts),
    Freed(Amounts),
}

impl Receipt {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let json =
            BASE64_URL_SAFE_NO_PAD.decode(Some(text).filter(|it| it.len() <= MAX_RECEIPT_BYTES)?).ok()?;
        serde_json::from_slice(&json).ok().filter(|receipt: &Self| match &receipt.effect {
            Effect::Claim => true,
            Effect::Unnamed(amounts) => !amounts.has_negative(),
            Effect::Freed(amounts) => !amounts.has_negative() && !receipt.name.is_empty(),
        })
    }

    fn to_text(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(self).unwrap_or_default())
    }
}

/// A stored charge whose request is not yet allowed. If it is dropped, because a later plugin says no or the
/// caller has gone, the charge is undone.
pub(crate) struct PendingCharge {
    pub(super) ledger: Arc<Ledger>,
    pub(super) receipt: Option<Receipt>,
}

impl PendingCharge {
    /// Returns the receipt.
    pub(crate) fn keep(mut self) -> Option<String> {
        self.receipt.take().as_ref().map(Receipt::to_text)
    }
}

impl Drop for PendingCharge {
    fn drop(&mut self) {
        if let Some(receipt) = self.receipt.take() {
            self.ledger.undo_later(receipt);
        }
    }
}
