//! A JSON object: members sorted by key, shared until they are written to.

use std::fmt;

use triomphe::{Arc, UniqueArc};
use wide::u8x16;

use super::key::{HashedKey, key_hash, key_order, same_key, same_short_key};
use super::{Text, Value};

/// So many members are found by their hashes, and any others by binary search.
const MOST_HASHED: usize = 32;

/// A JSON object's members, in key order.
#[derive(Clone, Default)]
pub struct Map {
    members: Option<Arc<Members>>,
    /// A Bloom filter of the keys. Rules mostly ask for fields that are absent, and this answers them.
    filter: u64,
}

#[derive(Clone, Default)]
struct Members {
    entries: Vec<(Text, Value)>,
    /// Of the keys, in their order.
    hashes: [u8; MOST_HASHED],
}

#[inline]
fn filter_bit(hash: u8) -> u64 {
    1 << (hash % 64)
}

impl Members {
    /// Hashes every key anew, and gives the filter.
    #[inline]
    fn index(&mut self) -> u64 {
        if self.entries.len() > MOST_HASHED {
            return u64::MAX;
        }
        let mut filter = 0;
        for (hash, (key, _)) in self.hashes.iter_mut().zip(&self.entries) {
            *hash = key_hash(key);
            filter |= filter_bit(*hash);
        }
        filter
    }

    #[inline(never)]
    fn search(&self, key: &str) -> Result<usize, usize> {
        self.entries.binary_search_by(|(candidate, _)| key_order(candidate, key))
    }

    /// The first position with this hash, which nearly always settles a lookup. It may lie past the end.
    #[inline(always)]
    fn candidate(&self, hash: u8) -> usize {
        let [low, high] = self.hashes.as_chunks().0 else { return 0 };
        let matches = |half: &[u8; 16]| u8x16::from_array(*half).simd_eq(u8x16::splat(hash)).to_bitmask();
        (matches(low) | matches(high) << 16).trailing_zeros() as usize
    }

    #[inline(always)]
    fn position(&self, key: &str, hash: u8) -> Option<usize> {
        let position = self.candidate(hash);
        if same_short_key(&self.entries.get(position)?.0, key) {
            Some(position)
        } else {
            self.search(key).ok()
        }
    }

    #[inline(never)]
    fn get(&self, key: &str, hash: u8) -> Option<&Value> {
        let (candidate, value) = self.entries.get(self.candidate(hash))?;
        if same_short_key(candidate, key) { Some(value) } else { self.get_by_search(key) }
    }

    #[inline(never)]
    fn search_or_null(&self, key: &str) -> &Value {
        self.get_by_search(key).unwrap_or(&Value::Null)
    }

    #[inline(never)]
    fn get_by_search(&self, key: &str) -> Option<&Value> {
        self.entries.get(self.search(key).ok()?).map(|(_, value)| value)
    }
}

impl Map {
    /// An empty object.
    pub const fn new() -> Self {
        Self { members: None, filter: 0 }
    }

    /// The caller has sorted the entries and made sure that no key repeats.
    #[inline]
    pub(crate) fn from_sorted(entries: Vec<(Text, Value)>) -> Self {
        if entries.is_empty() {
            return Self::new();
        }
        let mut members = UniqueArc::new(Members { entries, hashes: [0; MOST_HASHED] });
        Self { filter: members.index(), members: Some(members.shareable()) }
    }

    /// The same, where the caller has the hash of each key at hand.
    #[inline]
    pub(super) fn from_hashed(entries: Vec<(Text, Value)>, hashes: impl Iterator<Item = u8>) -> Self {
        if !(1..=MOST_HASHED).contains(&entries.len()) {
            return Self::from_sorted(entries);
        }
        let mut members = UniqueArc::new(Members { entries, hashes: [0; MOST_HASHED] });
        let mut filter = 0;
        for (slot, hash) in members.hashes.iter_mut().zip(hashes) {
            *slot = hash;
            filter |= filter_bit(hash);
        }
        Self { members: Some(members.shareable()), filter }
    }

    #[inline]
    pub(crate) fn entries(&self) -> &[(Text, Value)] {
        self.members.as_ref().map_or(&[], |members| &members.entries)
    }

    /// Whether the two are clones that neither has written to since.
    #[inline]
    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        self.address() == other.address()
    }

    /// The same for clones, until one of them is written to.
    #[inline]
    pub(super) fn address(&self) -> Option<usize> {
        self.members.as_ref().map(|members| Arc::as_ptr(members).addr())
    }

    /// The memory that it takes, without what its keys and values point to.
    pub(super) fn own_heap(&self) -> usize {
        let size = |members: &Arc<Members>| members.entries.capacity() * size_of::<(Text, Value)>();
        self.members.as_ref().map_or(0, |members| size_of::<(usize, Members)>() + size(members))
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.entries().len()
    }

    /// Whether there is no member.
    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    fn members_mut(&mut self) -> &mut Members {
        Arc::make_mut(self.members.get_or_insert_default())
    }

    #[inline(never)]
    fn position(&self, key: &str) -> Option<usize> {
        let hash = key_hash(key);
        self.members.as_ref().filter(|_| self.may_have(hash))?.position(key, hash)
    }

    /// The value of a member.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.find(key, key_hash(key))
    }

    #[inline]
    pub(crate) fn get_hashed(&self, key: &HashedKey) -> Option<&Value> {
        self.find(key, key.hash)
    }

    #[inline]
    pub(super) fn may_have(&self, hash: u8) -> bool {
        self.filter & filter_bit(hash) != 0
    }

    /// The value of a member, or null.
    #[inline(always)]
    pub(super) fn get_or_null(&self, key: &str, hash: u8) -> &Value {
        let Some(members) = self.members.as_ref().filter(|_| self.may_have(hash)) else {
            return &Value::Null;
        };
        match members.entries.get(members.candidate(hash)) {
            Some((candidate, value)) if same_short_key(candidate, key) => value,
            Some(_) => members.search_or_null(key),
            None => &Value::Null,
        }
    }

    #[inline]
    fn find(&self, key: &str, hash: u8) -> Option<&Value> {
        if self.may_have(hash) { self.members.as_ref()?.get(key, hash) } else { None }
    }

    /// The value of a member, for changing in place.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let position = self.position(key)?;
        self.members_mut().entries.get_mut(position).map(|(_, value)| value)
    }

    /// Adds a member that is absent, and gives its position.
    fn add(&mut self, key: Text, value: Value) -> usize {
        let hash = key_hash(&key);
        let members = self.members_mut();
        let (Ok(gap) | Err(gap)) = members.search(&key);
        members.entries.insert(gap, (key, value));
        self.filter |= match members.hashes.get_mut(gap..members.entries.len()) {
            Some(later) => {
                later.iter_mut().fold(hash, |moved, slot| std::mem::replace(slot, moved));
                filter_bit(hash)
            }
            None => u64::MAX,
        };
        gap
    }

    /// The value of a member, which is added first if it is absent.
    #[expect(clippy::indexing_slicing, reason = "the position was found or filled just before")]
    pub fn get_or_insert_with(&mut self, key: &str, value: impl FnOnce() -> Value) -> &mut Value {
        let position = self.position(key).unwrap_or_else(|| self.add(key.into(), value()));
        &mut self.members_mut().entries[position].1
    }

    /// Sets a member, and returns the value that it had.
    pub fn insert(&mut self, key: impl Into<Text>, value: impl Into<Value>) -> Option<Value> {
        let (key, value) = (key.into(), value.into());
        if let Some(old) = self.get_mut(&key) {
            return Some(std::mem::replace(old, value));
        }
        self.add(key, value);
        None
    }

    /// Takes a member out.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let position = self.position(key)?;
        let members = self.members_mut();
        let (_, value) = members.entries.remove(position);
        self.filter = members.index();
        Some(value)
    }

    /// Keeps the members for which `keep` is true; it may change them.
    pub fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Value) -> bool) {
        // If `keep` panics, no stale index is left behind.
        if let Some(members) = std::mem::take(self).members {
            let mut entries = Arc::unwrap_or_clone(members).entries;
            entries.retain_mut(|(key, value)| keep(key, value));
            *self = Self::from_sorted(entries);
        }
    }

    /// The members in key order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> + Clone {
        self.entries().iter().map(|(key, value)| (key, value))
    }

    /// The members in key order, for changing their values.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Text, &mut Value)> {
        let entries = self.members.as_mut().map(|members| Arc::make_mut(members).entries.as_mut_slice());
        entries.unwrap_or_default().iter_mut().map(|(key, value)| (&*key, value))
    }
}

impl PartialEq for Map {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let same_entry = |(a, b): (&(Text, Value), &(Text, Value))| same_key(&a.0, &b.0) && a.1 == b.1;
        self.is_shared_with(other)
            || self.filter == other.filter
                && self.len() == other.len()
                && self.entries().iter().zip(other.entries()).all(same_entry)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Map").field(&self.entries()).finish()
    }
}

/// Where a key repeats, its last value counts.
impl<K: Into<Text>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        from_entries(members.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }
}

/// Not generic, so that the program has one copy of the sort.
fn from_entries(mut entries: Vec<(Text, Value)>) -> Map {
    if !entries.is_sorted_by(|a, b| key_order(&a.0, &b.0).is_lt()) {
        entries.reverse();
        entries.sort_by(|a, b| key_order(&a.0, &b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
    }
    Map::from_sorted(entries)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::object::seeded(256))]

        #[test]
        fn behaves_as_an_ordered_map(
            start in prop::collection::vec(("[a-f]{0,2}|a{3,36}b?a{0,2}", any::<i64>()), 0..60),
            edits in prop::collection::vec(("[a-f]{0,2}|a{3,36}b?a{0,2}", any::<Option<i64>>()), 0..40),
        ) {
            let mut map: Map = start.iter().cloned().collect();
            let mut model: BTreeMap<_, _> = start.into_iter().map(|(k, v)| (k, Value::Int(v))).collect();
            for (key, edit) in edits {
                prop_assert_eq!(map.get(&key), model.get(&key));
                match edit {
                    Some(n) => prop_assert_eq!(map.insert(&key, n), model.insert(key, n.into())),
                    None => prop_assert_eq!(map.remove(&key), model.remove(&key)),
                }
                prop_assert!(model.iter().all(|(key, value)| map.get(key) == Some(value)));
            }
            map.retain(|key, _| key.len() != 1);
            model.retain(|key, _| key.len() != 1);
            prop_assert!(model.iter().all(|(key, value)| map.get(key) == Some(value)));
            prop_assert!(map.iter().map(|(k, v)| (k.as_str(), v)).eq(model.iter().map(|(k, v)| (&**k, v))));
        }
    }
}
