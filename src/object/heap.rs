//! How much memory a document takes.

use super::{Text, Value};

/// The counts before the contents of a shared allocation.
const HEADER_BYTES: usize = 16;

impl Value {
    /// About the memory that it takes, without the parts that it shares with `base` in the same place.
    pub(crate) fn heap_beyond(&self, base: &Self) -> usize {
        match (self, base) {
            (Self::String(text), Self::String(same)) if std::ptr::eq(text.as_str(), same.as_str()) => 0,
            (Self::List(items), _) if items.is_empty() || std::ptr::eq(items.as_slice(), base.items()) => 0,
            (Self::Map(map), Self::Map(same)) if map.is_shared_with(same) => 0,
            (Self::String(text), _) => text_heap(text),
            (Self::List(items), _) => {
                let bases = base.items().iter().chain(std::iter::repeat(&Self::Null));
                let contents: usize =
                    items.iter().zip(bases).map(|(item, base)| item.heap_beyond(base)).sum();
                HEADER_BYTES + items.capacity() * size_of::<Self>() + contents
            }
            (Self::Map(map), _) if !map.is_empty() => {
                let contents =
                    map.iter().map(|(key, member)| text_heap(key) + member.heap_beyond(&base[key]));
                map.own_heap() + contents.sum::<usize>()
            }
            _ => 0,
        }
    }
}

fn text_heap(text: &Text) -> usize {
    if text.is_heap_allocated() { HEADER_BYTES + text.len() } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn only_what_a_change_copied_takes_more_memory() {
        let before = document!({"large": vec![0; 10_000], "small": {"a": 1}});
        let mut after = before.clone();
        assert_eq!(after.heap_beyond(&before), 0);
        after["small"]["a"] = 2.into();
        assert!((1..1000).contains(&after.heap_beyond(&before)));
        assert!(after.heap_beyond(&Value::Null) > 10_000 * size_of::<Value>());
    }
}
