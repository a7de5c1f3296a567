//! How large a document is, and how large a request may make it.
//!
//! Values are shared, so a document that takes little memory can still be gigabytes of JSON.

use super::{MAX_OBJECT_BYTES, Value};

/// The most JSON that defaults may make of an object. No API server could store even so much.
pub(crate) const MAX_DEFAULTED_BYTES: usize = 2 * MAX_OBJECT_BYTES;
/// The same for mutators and the registry, which come after them.
pub(crate) const MAX_GROWN_BYTES: usize = MAX_DEFAULTED_BYTES + (2 << 20);
/// `\u0000`.
const LONGEST_ESCAPE: usize = 6;
const LONGEST_NUMBER: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it grows larger than {MAX_GROWN_BYTES} bytes")]
pub(crate) struct Outgrown;

/// The bytes of JSON that an object may still gain. Code that adds to each of many items pays as it goes.
pub(crate) struct Growth {
    left: usize,
}

impl Growth {
    pub(crate) fn new() -> Self {
        Self { left: MAX_GROWN_BYTES }
    }

    pub(crate) fn spend(&mut self, bytes: usize) -> Result<(), Outgrown> {
        self.left = self.left.checked_sub(bytes).ok_or(Outgrown)?;
        Ok(())
    }

    /// Pays for a value by `text_size`, and stops as soon as that is too much.
    fn walk(&mut self, value: &Value, text_size: impl Fn(&str) -> usize + Copy) -> Result<(), Outgrown> {
        let mut own = 1;
        let mut child = |child: &Value| match child {
            Value::List(_) | Value::Map(_) => self.walk(child, text_size).map(|()| 0),
            Value::String(text) => Ok(text_size(text) + 2),
            Value::Int(number) => Ok(number.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1),
            Value::Null | Value::Bool(_) => Ok(4),
            Value::Uint(_) | Value::Float(_) => Ok(3),
        };
        match value {
            Value::List(items) => {
                for item in items {
                    own += child(item)? + 1;
                }
            }
            Value::Map(map) => {
                for (key, member) in map.entries() {
                    own += text_size(key) + child(member)? + 4;
                }
            }
            scalar => own = child(scalar)?,
        }
        self.spend(own)
    }

    #[inline]
    fn walk_beyond(&mut self, value: &Value, base: &Value) -> Result<(), Outgrown> {
        match (value, base) {
            (Value::List(items), Value::List(bases)) if std::ptr::eq(items.as_slice(), bases.as_slice()) => {
                Ok(())
            }
            (Value::Map(map), Value::Map(bases)) if map.is_shared_with(bases) => Ok(()),
            _ => self.walk_changed(value, base),
        }
    }

    fn walk_changed(&mut self, value: &Value, base: &Value) -> Result<(), Outgrown> {
        match (value, base) {
            (Value::List(items), Value::List(bases)) => {
                self.spend(items.len())?;
                let bases = bases.iter().chain(std::iter::repeat(&Value::Null));
                items.iter().zip(bases).try_for_each(|(item, base)| self.walk_beyond(item, base))
            }
            (Value::Map(map), Value::Map(bases)) => {
                let mut own = 0;
                for (key, member) in map.entries() {
                    own += key.len() + 4;
                    match member {
                        Value::List(_) | Value::Map(_) => {
                            self.walk_beyond(member, bases.get(key).unwrap_or(&Value::Null))?
                        }
                        Value::String(text) => own += text.len() + 2,
                        _ => own += LONGEST_NUMBER,
                    }
                }
                self.spend(own)
            }
            _ => self.walk(value, str::len),
        }
    }
}

impl Value {
    /// About the length of its JSON, and never more. Escapes count once they could take it past the limit.
    pub(crate) fn json_size(&self) -> Result<usize, Outgrown> {
        let mut growth = Growth::new();
        growth.walk(self, str::len)?;
        if MAX_GROWN_BYTES - growth.left > MAX_GROWN_BYTES / LONGEST_ESCAPE {
            growth = Growth::new();
            growth.walk(self, escaped_size)?;
        }
        Ok(MAX_GROWN_BYTES - growth.left)
    }

    /// Whether, without the parts that it shares with `base` in the same place, its JSON has about `most` bytes or fewer.
    pub(crate) fn adds_at_most(&self, most: usize, base: &Self) -> bool {
        Growth { left: most }.walk_beyond(self, base).is_ok()
    }
}

fn escaped_size(text: &str) -> usize {
    let plain = super::json::scan::end_of_plain(text.as_bytes(), 0);
    let size = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 2,
        ..b' ' => LONGEST_ESCAPE,
        _ => 1,
    };
    plain + text.bytes().skip(plain).map(size).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::document;

    #[test]
    fn the_size_is_that_of_the_json() {
        let value = document!({"a": [1, 250, null, true, "text"], "b": {"c": "\u{1}\n\"é".repeat(300_000)}});
        assert_eq!(value.json_size(), Ok(value.to_json().len()));
    }

    #[test]
    fn a_change_adds_only_what_it_does_not_share() {
        let before = document!({"large": vec![0; 10_000], "list": [{"a": 1}]});
        let mut after = before.clone();
        after["list"].items_mut()[0]["a"] = "x".repeat(500).into();
        assert!(after.adds_at_most(600, &before) && !after.adds_at_most(500, &before));
        after["copy"] = before["large"].clone();
        assert!(!after.adds_at_most(10_000, &before));
    }

    #[test]
    fn what_is_shared_counts_each_time_and_ends_the_walk() {
        let mut value = Value::from("x");
        for _ in 0..100 {
            value = vec![value.clone(), value].into();
        }
        assert_eq!(value.json_size(), Err(Outgrown));
        assert_eq!(Value::from("\0".repeat(MAX_OBJECT_BYTES / 2)).json_size(), Err(Outgrown));
    }
}
