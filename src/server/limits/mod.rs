//! What keeps the server steady when it is offered more than it can take: bounds on calls, bytes and
//! connections, and time limits for slow clients. Whatever is past a bound is refused at once.

mod body;
mod layer;
mod options;
mod permit;
mod shed;
mod unwritten;

use std::sync::Arc;

pub(super) use layer::Limit;
use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Meter};
pub(super) use options::LimitOptions;
pub(super) use permit::Permit;
pub(super) use shed::Shed;
use tokio::sync::Semaphore;
pub(super) use unwritten::UnwrittenAnswers;

use crate::admission::{Budget, Undecided};

/// A request up to this size needs no room in the byte budget, so that large ones cannot crowd it out.
pub(super) const ORDINARY_BYTES: usize = 64 * 1024;
const KIB_IN_MIB: usize = 1024;
/// A request takes several times its size once it is parsed, has its defaults and is mutated.
const HELD_PER_QUEUED_BYTE: usize = 4;

/// The budgets that all fronts share.
pub(super) struct Limits {
    pub(super) options: LimitOptions,
    calls: Arc<Semaphore>,
    kibibytes: Arc<Semaphore>,
    /// For the documents that requests have become, and for answers that wait to be read.
    pub(super) held: &'static Budget,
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
        let calls = options.max_calls_in_flight as usize;
        let kibibytes = usize::from(options.max_queued_mebibytes) * KIB_IN_MIB;
        let refusals = shed.clone();
        let held = Budget::new(HELD_PER_QUEUED_BYTE * 1024 * kibibytes, move || {
            refusals.add(1, &[KeyValue::new("reason", Shed::Bytes.label())]);
            Undecided::Unavailable(Shed::Bytes.to_string())
        });
        (meter.u64_observable_gauge("admitd_held_bytes"))
            .with_description("Estimated memory of the requests in flight that are large or have grown so.")
            .with_callback(|gauge| gauge.observe(held.used() as u64, &[]))
            .build();
        Arc::new(Self {
            held,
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
}
