//! The JSON document. A clone shares its data, and a write copies only the path to what it changes.

use std::ops::{Index, IndexMut};

use super::Map;
use super::key::{key_hash, same_key};

/// An immutable string that is cheap to clone; short ones need no allocation.
pub type Text = smol_str::SmolStr;
/// A copy-on-write list of values.
pub type List = ecow::EcoVec<Value>;

/// A JSON value.
///
/// Reads never fail: as with Go's zero values, a missing field is `Null`, and `Null` has no text,
/// items or members. A write makes the objects on its way.
///
/// ```
/// # use admitd::object::Value;
/// let mut pod = Value::parse(r#"{"spec":{}}"#)?;
/// assert_eq!(pod["spec"]["nodeName"].text(), "");
/// pod["metadata"]["labels"]["team"] = "shop".into();
/// assert_eq!(pod.to_json(), r#"{"metadata":{"labels":{"team":"shop"}},"spec":{}}"#);
/// # Ok::<(), admitd::object::JsonError>(())
/// ```
#[derive(Clone, Default)]
pub enum Value {
    /// `null`, or an absent field.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number that fits in 64 signed bits.
    Int(i64),
    /// A whole number above `i64::MAX`.
    Uint(u64),
    /// Any other number.
    Float(f64),
    /// A string.
    String(Text),
    /// An array.
    List(List),
    /// An object.
    Map(Map),
}

static NULL: Value = Value::Null;

impl Value {
    /// An object with these members.
    pub fn object<const N: usize>(members: [(&str, Value); N]) -> Self {
        Self::Map(members.into_iter().collect())
    }

    /// Whether this is `null` or absent.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether this is the boolean `true`.
    #[inline]
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// The boolean, if this is one.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    /// The number, if this is a whole one that fits.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(value) = self { Some(*value) } else { None }
    }

    /// The string, if this is one.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The object, if this is one.
    #[inline]
    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The string, or `""`.
    #[inline(never)]
    pub fn text(&self) -> &str {
        if let Self::String(text) = self { text } else { "" }
    }

    /// A shared copy of the string, or `""`.
    pub fn to_text(&self) -> Text {
        if let Self::String(text) = self { text.clone() } else { Text::default() }
    }

    /// An array's items, or none.
    #[inline]
    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// An array's items, for changing in place, or none.
    pub fn items_mut(&mut self) -> &mut [Value] {
        if let Self::List(items) = self { items.make_mut() } else { &mut [] }
    }

    /// An object's members in key order, or none.
    pub fn members(&self) -> impl Iterator<Item = (&Text, &Value)> + Clone {
        self.as_map().map_or(&[][..], Map::entries).iter().map(|(key, value)| (key, value))
    }

    /// An object's member. Unlike indexing, this tells `null` from absent.
    #[inline]
    pub fn member(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// False only if no member's key has this [`key_hash`].
    #[inline]
    pub(crate) fn may_have(&self, hash: u8) -> bool {
        self.as_map().is_some_and(|map| map.may_have(hash))
    }

    /// Indexes by a key with its [`key_hash`]. There are thousands of callers, and a call is a third of its code.
    #[inline(never)]
    pub(crate) fn find(&self, key: &str, hash: u8) -> &Value {
        self.as_map().map_or(&NULL, |map| map.get_or_null(key, hash))
    }

    /// An object's member, for changing in place. Unlike indexing, this never adds it.
    pub fn member_mut(&mut self, key: &str) -> Option<&mut Value> {
        if let Self::Map(map) = self { map.get_mut(key) } else { None }
    }

    /// Takes a member out of an object.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        if let Self::Map(map) = self { map.remove(key) } else { None }
    }

    /// The array, for changing in place; any other value first becomes an empty one.
    pub fn make_list(&mut self) -> &mut List {
        match self {
            Self::List(items) => items,
            other => {
                *other = Self::List(List::new());
                other.make_list()
            }
        }
    }

    /// The object, for changing in place; any other value first becomes an empty one.
    pub fn make_map(&mut self) -> &mut Map {
        match self {
            Self::Map(map) => map,
            other => {
                *other = Self::Map(Map::new());
                other.make_map()
            }
        }
    }

    /// The JSON name of this value's type, for messages.
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Int(_) | Self::Uint(_) | Self::Float(_) => "number",
            Self::String(_) => "string",
            Self::List(_) => "array",
            Self::Map(_) => "object",
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Uint(a), Self::Uint(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::String(a), Self::String(b)) => same_key(a, b),
            (Self::List(a), Self::List(b)) => std::ptr::eq(a.as_slice(), b.as_slice()) || a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => false,
        }
    }
}

impl Index<&str> for Value {
    type Output = Value;

    #[inline]
    fn index(&self, key: &str) -> &Value {
        self.find(key, key_hash(key))
    }
}

impl IndexMut<&str> for Value {
    fn index_mut(&mut self, key: &str) -> &mut Value {
        self.make_map().get_or_insert_with(key, Value::default)
    }
}

macro_rules! convert {
    ($($source:ty => $variant:ident),+) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}
convert!(bool => Bool, i32 => Int, i64 => Int, f64 => Float, &str => String, String => String, Text => String);
convert!(Vec<Value> => List, List => List, Map => Map);

impl From<u64> for Value {
    fn from(value: u64) -> Self {
        i64::try_from(value).map_or(Self::Uint(value), Self::Int)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

#[cfg(test)]
mod tests {
    use crate::object::document;

    #[test]
    fn a_write_leaves_clones_alone() {
        let original = document!({"spec": {"containers": [{"name": "a"}]}});
        let mut copy = original.clone();
        copy["spec"]["containers"].items_mut()[0]["name"] = "b".into();
        assert_eq!(original, document!({"spec": {"containers": [{"name": "a"}]}}));
        assert_eq!(copy, document!({"spec": {"containers": [{"name": "b"}]}}));
    }

    #[test]
    fn reads_of_the_wrong_type_give_zero_values() {
        let value = document!({"a": 1});
        assert_eq!(value["a"]["b"].text(), "");
        assert!(value["a"].items().is_empty());
        assert_eq!(value["a"].members().count(), 0);
    }
}
