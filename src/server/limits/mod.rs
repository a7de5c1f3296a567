//! What keeps the server steady when it is offered more than it can take: bounds on calls, bytes and
//! connections, and time limits for slow clients. Whatever is past a bound is refused at once.

mod body;
mod layer;
mod options;
mod shed;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(super) use layer::{Arrived, LimitLayer};
use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Meter};
pub(super) use options::LimitOptions;
pub(super) use shed::Shed;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A request up to this size needs no room in the byte budget, so that large ones cannot crowd it out.
const ORDINARY_BYTES: usize = 64 * 1024;
const KIB_IN_MIB: usize = 1024;

/// The budgets that all fronts share.
pub(super) struct Limits {
    pub(super) options: LimitOptions,
    calls: Arc<Semaphore>,
    kibibytes: Arc<Semaphore>,
    shed: Counter<u64>,
}

impl Limits {
    pub(super) fn new(options: &LimitOptions, meter: &Meter) -> Arc<Self> {
        let budget = |name: &'static str, description: &'static str, size: usize, unit: u64| {
            let budget = Arc::new(Semaphore::new(size));
            let observed = budget.clone();
            let used = move || (size - observed.available_permits()) as u64 * unit;
            let gauge = meter.u64_observable_gauge(name).with_description(description);
            gauge.with_callback(move |gauge| gauge.observe(used(), &[])).build();
            budget
        };
        let shed = meter.u64_counter("admitd_shed_total");
        let shed =
            shed.with_description("Calls and connections refused, by the limit that they met.").build();
        // An alert on the increase needs the zero.
        Shed::ALL.iter().for_each(|reason| shed.add(0, &[KeyValue::new("reason", reason.label())]));
        let (calls, kibibytes) =
            (options.max_calls_in_flight as usize, usize::from(options.max_queued_mebibytes) * KIB_IN_MIB);
        Arc::new(Self {
            options: options.clone(),
            calls: budget("admitd_calls_in_flight", "Calls received and not yet answered.", calls, 1),
            kibibytes: budget(
                "admitd_queued_bytes",
                "Size of the large requests in flight.",
                kibibytes,
                1024,
            ),
            shed,
        })
    }

    pub(super) fn count(&self, reason: Shed) -> Shed {
        self.shed.add(1, &[KeyValue::new("reason", reason.label())]);
        reason
    }

    /// Whether so many calls are in flight that work which can be left out should be.
    pub(super) fn is_busy(&self) -> bool {
        let most = self.options.max_calls_in_flight as usize;
        most - self.calls.available_permits() > most.div_ceil(4)
    }

    fn admit(self: &Arc<Self>) -> Result<Ticket, Shed> {
        let call = self.calls.clone().try_acquire_owned().map_err(|_| self.count(Shed::Calls))?;
        Ok(Ticket { limits: self.clone(), _call: call, room: Mutex::default(), shed: OnceLock::new() })
    }
}

/// A call's share of the budgets. It is held until the last byte of the answer has been written.
struct Ticket {
    limits: Arc<Limits>,
    _call: OwnedSemaphorePermit,
    room: Mutex<Option<OwnedSemaphorePermit>>,
    /// Why the request's body was cut off.
    shed: OnceLock<Shed>,
}

impl Ticket {
    /// Grows the call's share to a request of this size.
    fn make_room(&self, bytes: usize) -> Result<(), Shed> {
        if bytes <= ORDINARY_BYTES {
            return Ok(());
        }
        let mut room = self.room.lock().unwrap_or_else(PoisonError::into_inner);
        let lacking = bytes.div_ceil(1024).saturating_sub(room.as_ref().map_or(0, |held| held.num_permits()));
        let lacking = u32::try_from(lacking).unwrap_or(u32::MAX);
        let more = self.limits.kibibytes.clone().try_acquire_many_owned(lacking).map_err(|_| Shed::Bytes)?;
        match &mut *room {
            Some(held) => held.merge(more),
            none => *none = Some(more),
        }
        Ok(())
    }

    fn is_large(&self) -> bool {
        self.room.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    fn cut_off(&self, reason: Shed) -> Shed {
        *self.shed.get_or_init(|| self.limits.count(reason))
    }
}
