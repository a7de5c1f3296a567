//! A set for finding repeats in a list. Most lists are short, and for those it neither hashes nor allocates.

use std::hash::Hash;

use foldhash::HashSet;

const FEW: usize = 8;

#[derive(Clone)]
pub(super) struct Seen<T> {
    first: [T; FEW],
    count: usize,
    later: Option<HashSet<T>>,
}

impl<T: Copy + Default> Default for Seen<T> {
    #[inline(never)]
    fn default() -> Self {
        Self { first: [T::default(); FEW], count: 0, later: None }
    }
}

impl<T: Eq + Hash> Seen<T> {
    pub(super) fn contains(&self, item: &T) -> bool {
        self.first.iter().take(self.count).any(|seen| seen == item)
            || self.later.as_ref().is_some_and(|later| later.contains(item))
    }

    /// Whether the item is new.
    pub(super) fn insert(&mut self, item: T) -> bool {
        if self.contains(&item) {
            return false;
        }
        match self.first.get_mut(self.count) {
            Some(place) => *place = item,
            None => _ = self.later.get_or_insert_default().insert(item),
        }
        self.count += 1;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_repeats_among_few_and_among_many() {
        let mut seen = Seen::default();
        assert!(!seen.contains(&0));
        for count in 0..3 * FEW {
            assert!(seen.insert(count));
            assert!((0..=count).all(|earlier| !seen.insert(earlier)));
        }
    }
}
