//! The memory that all requests in flight may hold between them.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Undecided;

/// So much needs no room, so that large requests cannot crowd out ordinary ones.
const ORDINARY_BYTES: usize = 128 << 10;

pub(crate) struct Budget {
    bytes: usize,
    used: AtomicUsize,
    refuse: Box<dyn Fn() -> Undecided + Send + Sync>,
}

impl Budget {
    /// It lasts as long as the process, so that an ordinary request touches no shared count.
    /// `refuse` gives the answer to a request that finds no room.
    pub(crate) fn new(bytes: usize, refuse: impl Fn() -> Undecided + Send + Sync + 'static) -> &'static Self {
        Box::leak(Box::new(Self { bytes, used: AtomicUsize::new(0), refuse: Box::new(refuse) }))
    }

    pub(crate) fn used(&self) -> usize {
        self.used.load(Relaxed)
    }
}

// `Ask` and `Decision` are unwind safe in the public API. A panic cannot leave the one count half changed.
impl RefUnwindSafe for Budget {}

impl fmt::Debug for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} of {} bytes", self.used(), self.bytes)
    }
}

/// A part of the budget, which goes back when this is dropped. Without a budget, there is always room.
#[derive(Debug, Default)]
pub(crate) struct Share {
    budget: Option<&'static Budget>,
    bytes: usize,
}

impl Share {
    pub(crate) fn of(budget: Option<&'static Budget>) -> Self {
        Self { budget, bytes: 0 }
    }

    /// Takes room for memory that exists already, even past the budget. Later requests then find none.
    pub(crate) fn overdraw(budget: &'static Budget, bytes: usize) -> Self {
        if bytes <= ORDINARY_BYTES {
            return Self::default();
        }
        budget.used.fetch_add(bytes, Relaxed);
        Self { budget: Some(budget), bytes }
    }

    /// One request that is larger than the whole budget fits while no other has a share.
    pub(crate) fn grow_to(&mut self, bytes: usize) -> Result<(), Undecided> {
        let Some(budget) = self.budget.filter(|_| bytes > self.bytes.max(ORDINARY_BYTES)) else {
            return Ok(());
        };
        let grow = |used: usize| {
            let others = used - self.bytes;
            (others == 0 || others + bytes <= budget.bytes).then_some(others + bytes)
        };
        budget.used.fetch_update(Relaxed, Relaxed, grow).map_err(|_| (budget.refuse)())?;
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        if let Some(budget) = self.budget.filter(|_| self.bytes > 0) {
            budget.used.fetch_sub(self.bytes, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    #[test]
    fn shares_fit_the_budget_but_for_ordinary_ones_and_a_lone_one() {
        let budget = Budget::new(4 * MIB, || Undecided::Unavailable("full".into()));
        let [mut first, mut second] = [(); 2].map(|()| Share::of(Some(budget)));
        first.grow_to(3 * MIB).unwrap();
        assert_eq!(second.grow_to(2 * MIB), Err(Undecided::Unavailable("full".into())));
        first.grow_to(9 * MIB).unwrap();
        second.grow_to(ORDINARY_BYTES).unwrap();
        assert_eq!(budget.used(), 9 * MIB);
        drop(first);
        second.grow_to(2 * MIB).unwrap();
        drop(second);
        assert_eq!(budget.used(), 0);
    }
}
