//! A JSON object: members sorted by key in one shared allocation.

use std::cmp::Ordering;

use ecow::EcoVec;

use super::{Text, Value};

/// Up to this size a scan beats a binary search, since most keys differ in length.
const SCAN_LIMIT: usize = 32;

/// `a == b`, without a call of `memcmp` for the lengths that most keys have.
#[inline]
pub(crate) fn same_key(a: &str, b: &str) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            4..=8 => same_ends::<4>(a, b),
            9..=16 => same_ends::<8>(a, b),
            _ => a == b,
        }
}

/// `a.cmp(b)`. The first byte mostly settles it.
#[inline]
pub(crate) fn key_order(a: &str, b: &str) -> Ordering {
    a.bytes().next().cmp(&b.bytes().next()).then_with(|| a.cmp(b))
}

/// A JSON object's members, in key order.
#[derive(Clone, Debug, Default)]
pub struct Map(EcoVec<(Text, Value)>);

impl Map {
    /// An empty object.
    pub const fn new() -> Self {
        Self(EcoVec::new())
    }

    /// The caller has sorted the entries and made sure that no key repeats.
    pub(crate) fn from_sorted(entries: Vec<(Text, Value)>) -> Self {
        Self(entries.into())
    }

    pub(crate) fn entries(&self) -> &[(Text, Value)] {
        &self.0
    }

    pub(super) fn capacity(&self) -> usize {
        self.0.capacity()
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no member.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn search(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(candidate, _)| key_order(candidate, key))
    }

    fn position(&self, key: &str) -> Option<usize> {
        if self.len() <= SCAN_LIMIT {
            self.0.iter().position(|(candidate, _)| candidate.len() == key.len() && same_key(candidate, key))
        } else {
            self.search(key).ok()
        }
    }

    /// The value of a member.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(self.position(key)?).map(|(_, value)| value)
    }

    /// The value of a member, for changing in place.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let position = self.position(key)?;
        self.0.make_mut().get_mut(position).map(|(_, value)| value)
    }

    /// The value of a member, which is added first if it is absent.
    #[expect(clippy::indexing_slicing, reason = "the position was found or filled just before")]
    pub fn get_or_insert_with(&mut self, key: &str, value: impl FnOnce() -> Value) -> &mut Value {
        let position = self.position(key).map_or_else(|| self.search(key), Ok).unwrap_or_else(|gap| {
            self.0.insert(gap, (key.into(), value()));
            gap
        });
        &mut self.0.make_mut()[position].1
    }

    /// Sets a member, and returns the value that it had.
    pub fn insert(&mut self, key: impl Into<Text>, value: impl Into<Value>) -> Option<Value> {
        let (key, value) = (key.into(), value.into());
        match self.search(&key) {
            Ok(position) => self.0.make_mut().get_mut(position).map(|(_, old)| std::mem::replace(old, value)),
            Err(gap) => {
                self.0.insert(gap, (key, value));
                None
            }
        }
    }

    /// Takes a member out.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.position(key).map(|position| self.0.remove(position).1)
    }

    /// Keeps the members for which `keep` is true; it may change them.
    pub fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Value) -> bool) {
        self.0.retain(|(key, value)| keep(key, value));
    }

    /// The members in key order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> + Clone {
        self.0.iter().map(|(key, value)| (key, value))
    }

    /// The members in key order, for changing their values.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Text, &mut Value)> {
        self.0.make_mut().iter_mut().map(|(key, value)| (&*key, value))
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.entries(), other.entries()) || self.entries() == other.entries()
    }
}

/// Where a key repeats, its last value counts.
impl<K: Into<Text>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        let mut entries: EcoVec<(Text, Value)> =
            members.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            entries.make_mut().reverse();
            entries.make_mut().sort_by(|a, b| a.0.cmp(&b.0));
            let mut previous = None;
            entries.retain(|(key, _)| previous.replace(key.clone()).as_ref() != Some(key));
        }
        Self(entries)
    }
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
            start in prop::collection::vec(("[a-f]{0,2}|a{3,17}b?a{0,2}", any::<i64>()), 0..40),
            edits in prop::collection::vec(("[a-f]{0,2}|a{3,17}b?a{0,2}", any::<Option<i64>>()), 0..40),
        ) {
            let mut map: Map = start.iter().cloned().collect();
            let mut model: BTreeMap<_, _> = start.into_iter().map(|(k, v)| (k, Value::Int(v))).collect();
            for (key, edit) in edits {
                prop_assert_eq!(map.get(&key), model.get(&key));
                match edit {
                    Some(n) => prop_assert_eq!(map.insert(&key, n), model.insert(key, n.into())),
                    None => prop_assert_eq!(map.remove(&key), model.remove(&key)),
                }
            }
            prop_assert!(map.iter().map(|(k, v)| (k.as_str(), v)).eq(model.iter().map(|(k, v)| (&**k, v))));
        }
    }
}
