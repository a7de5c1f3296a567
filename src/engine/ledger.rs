//! What a front does with a decision's receipt, once it knows what became of the write.

use std::sync::Arc;

use super::Engine;
use crate::admission::Undecided;
use crate::state::database::{Ledger, LedgerError, StoreError};

impl Engine {
    /// Takes back what an allowed request did to the quota ledger. It is safe to repeat.
    pub(crate) async fn undo(&self, receipt: &str) -> Result<(), Undecided> {
        self.ledger()?.undo(receipt).await.map_err(undecided)
    }

    fn ledger(&self) -> Result<&Arc<Ledger>, Undecided> {
        let missing = || Undecided::invalid("receipt", "this server has no --store with --charge-quota");
        self.chains.shared.ledger().ok_or_else(missing)
    }
}

fn undecided(error: LedgerError) -> Undecided {
    match error {
        LedgerError::Store(StoreError::Invalid(cause)) => Undecided::invalid("receipt", cause),
        error => Undecided::Unavailable(error.to_string()),
    }
}
