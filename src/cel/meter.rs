//! Counts what an expression uses, and stops it when that is too much.
//!
//! Cost is Kubernetes' figure, and decides verdicts. It misses much real effort (joining two `dyn`
//! strings costs 1 whatever their length), so work and memory are counted beside it.

use super::EXPRESSION_LIMIT;
use super::fault::{Cause, Fault};
use super::pace::{Pace, STRIDE};

/// The bytes of strings and collections that an expression and the variables so far may build.
const MEMORY_LIMIT: usize = 256 << 20;
/// The same for the constants of one expression, and the work that computing them may take.
const CONSTANTS_LIMIT: usize = 4 << 20;
/// Scanning or copying this many bytes is one unit of work.
const BYTES_PER_UNIT: usize = 32;

/// The use of one expression.
pub(super) struct Meter<'a> {
    /// Absent while compiling.
    pace: Option<&'a Pace>,
    cost: u64,
    /// The cost past which [`Self::settle`] is due.
    alarm: u64,
    /// The part of the cost that has already counted as work.
    settled: u64,
    /// Work beside the cost since the last settlement.
    work: u64,
    memory_left: usize,
}

impl<'a> Meter<'a> {
    /// `retained` is the memory that earlier variables hold.
    pub(super) fn new(pace: &'a Pace, retained: usize) -> Self {
        Self { pace: Some(pace), memory_left: MEMORY_LIMIT.saturating_sub(retained), ..Self::for_constants() }
    }

    pub(super) fn for_constants() -> Self {
        Self { pace: None, cost: 0, alarm: STRIDE, settled: 0, work: 0, memory_left: CONSTANTS_LIMIT }
    }

    pub(super) fn cost(&self) -> u64 {
        self.cost
    }

    /// Starts on the next constant. Work and memory go on adding up.
    pub(super) fn forget_cost(&mut self) {
        self.cost = 0;
        self.settled = 0;
        self.alarm = STRIDE;
    }

    /// The memory built so far, with what was retained at the start.
    pub(super) fn memory(&self) -> usize {
        MEMORY_LIMIT - self.memory_left
    }

    #[inline]
    pub(super) fn charge(&mut self, cost: u64) -> Result<(), Fault> {
        self.cost = self.cost.saturating_add(cost);
        if self.cost > self.alarm { self.settle() } else { Ok(()) }
    }

    /// Charges a cost that takes no effort here.
    pub(super) fn charge_idle(&mut self, cost: u64) -> Result<(), Fault> {
        self.settled = self.settled.saturating_add(cost);
        self.charge(cost)
    }

    #[inline]
    pub(super) fn work(&mut self, units: usize) -> Result<(), Fault> {
        self.work = self.work.saturating_add(units as u64);
        if self.work > STRIDE { self.settle() } else { Ok(()) }
    }

    #[inline]
    pub(super) fn scan(&mut self, bytes: usize) -> Result<(), Fault> {
        self.work(bytes / BYTES_PER_UNIT)
    }

    /// To be called before the memory is taken.
    pub(super) fn allocate(&mut self, bytes: usize) -> Result<(), Fault> {
        let exceeded = || Cause::Cancelled("operation cancelled: memory limit exceeded");
        self.memory_left = self.memory_left.checked_sub(bytes).ok_or_else(exceeded)?;
        self.scan(bytes)
    }

    /// Hands back an error that an operator may absorb, and passes on any other fault.
    pub(super) fn absorb(&mut self, fault: Fault) -> Result<Fault, Fault> {
        let Cause::Error(message, _) = &*fault.0 else { return Err(fault) };
        self.work(4 + message.len() / BYTES_PER_UNIT)?;
        Ok(fault)
    }

    /// Checks the limits, and passes the work done on to the pace.
    pub(super) fn settle(&mut self) -> Result<(), Fault> {
        if self.cost > EXPRESSION_LIMIT {
            return Err(Cause::CostLimit.into());
        }
        let work = std::mem::take(&mut self.work).saturating_add(self.cost - self.settled);
        self.settled = self.cost;
        self.alarm = EXPRESSION_LIMIT.min(self.cost + STRIDE);
        let Some(pace) = self.pace else {
            self.memory_left = self.memory_left.checked_sub(work as usize).ok_or(Cause::Overdue)?;
            return Ok(());
        };
        pace.spend(work)
    }
}
