//! A call's share of the budgets.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use http::Extensions;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::Instant;

use super::{Limits, ORDINARY_BYTES, Shed};

/// It is held until the last byte of the answer has been written. A front finds it in the request's extensions.
pub(crate) struct Permit {
    pub(super) limits: Arc<Limits>,
    /// When the request's headers were read. Its deadline counts from there.
    pub(crate) received_at: Instant,
    call: Mutex<Option<OwnedSemaphorePermit>>,
    room: Mutex<Option<OwnedSemaphorePermit>>,
    released: AtomicBool,
    /// Why the request was cut off.
    pub(super) shed: OnceLock<Shed>,
}

impl Permit {
    pub(super) fn acquire(limits: &Arc<Limits>) -> Result<Arc<Self>, Shed> {
        let call = limits.calls.clone().try_acquire_owned().map_err(|_| limits.count(Shed::Calls))?;
        Ok(Arc::new(Self {
            limits: limits.clone(),
            received_at: Instant::now(),
            call: Mutex::new(Some(call)),
            room: Mutex::default(),
            released: AtomicBool::new(false),
            shed: OnceLock::new(),
        }))
    }

    pub(crate) fn of(extensions: &Extensions) -> Option<&Arc<Self>> {
        extensions.get()
    }

    /// Grows the call's share to a request of this size.
    pub(crate) fn make_room(&self, bytes: usize) -> Result<(), Shed> {
        if bytes <= ORDINARY_BYTES || self.is_released() {
            return Ok(());
        }
        let mut room = self.room.lock().unwrap_or_else(PoisonError::into_inner);
        let lacking = bytes.div_ceil(1024).saturating_sub(room.as_ref().map_or(0, |held| held.num_permits()));
        let lacking = u32::try_from(lacking).unwrap_or(u32::MAX);
        let more = self.limits.kibibytes.clone().try_acquire_many_owned(lacking);
        let more = more.map_err(|_| self.cut_off(Shed::Bytes))?;
        match &mut *room {
            Some(held) => held.merge(more),
            none => *none = Some(more),
        }
        Ok(())
    }

    pub(crate) fn is_large(&self) -> bool {
        self.room.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    /// Counts the call as shed, once.
    pub(crate) fn cut_off(&self, reason: Shed) -> Shed {
        *self.shed.get_or_init(|| self.limits.count(reason))
    }

    pub(crate) fn read_timeout(&self) -> Duration {
        self.limits.options.read_timeout
    }

    /// Gives the share back, and lifts the time limits, for a stream that has been judged and is only relayed from
    /// here on. A watch may last for hours.
    pub(crate) fn release(&self) {
        self.released.store(true, Ordering::Relaxed);
        for share in [&self.call, &self.room] {
            *share.lock().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }

    pub(super) fn is_released(&self) -> bool {
        self.released.load(Ordering::Relaxed)
    }
}
