//! Lists and maps, whether they lie in a document or were built by the expression.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::slice;
use std::sync::Arc;

use ecow::EcoVec;

use super::{Depth, Outcome, Val};
use crate::cel::decl_type::DeclType;
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::object::{Map, Value};

/// The elements of a list.
#[derive(Clone)]
pub(in crate::cel) enum Items<'v, 'a> {
    Document(slice::Iter<'a, Value>),
    Built(slice::Iter<'v, Val<'a>>),
    /// With the type of the list.
    Typed(slice::Iter<'a, Value>, &'a DeclType),
}

impl<'a> Iterator for Items<'_, 'a> {
    type Item = Val<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Val<'a>> {
        match self {
            Self::Document(items) => items.next().map(Val::from),
            Self::Built(items) => items.next().map(Val::copied),
            Self::Typed(..) => self.nth(0),
        }
    }

    fn nth(&mut self, skipped: usize) -> Option<Val<'a>> {
        match self {
            Self::Document(items) => items.nth(skipped).map(Val::from),
            Self::Built(items) => items.nth(skipped).cloned(),
            Self::Typed(items, list) => items.nth(skipped).map(|item| Val::typed(item, list.element())),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Document(items) | Self::Typed(items, _) => items.size_hint(),
            Self::Built(items) => items.size_hint(),
        }
    }
}

impl DoubleEndedIterator for Items<'_, '_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        match self {
            Self::Document(items) => items.next_back().map(Val::from),
            Self::Built(items) => items.next_back().cloned(),
            Self::Typed(items, list) => items.next_back().map(|item| Val::typed(item, list.element())),
        }
    }
}

impl ExactSizeIterator for Items<'_, '_> {}

/// Builds a list within the limits on memory and depth.
#[derive(Default)]
pub(in crate::cel) struct ListBuilder<'a>(EcoVec<Val<'a>>);

impl<'a> ListBuilder<'a> {
    pub(in crate::cel) fn push(&mut self, value: Val<'a>, meter: &mut Meter) -> Result<(), Fault> {
        meter.allocate(size_of::<Val>())?;
        self.0.push(value);
        Ok(())
    }

    pub(in crate::cel) fn finish(self) -> Outcome<'a> {
        Ok(Val::List(Depth::around(&self.0)?, self.0))
    }
}

impl<'a> Val<'a> {
    /// A list of items whose iterator knows their number.
    pub(in crate::cel) fn list(items: impl Iterator<Item = Self>, meter: &mut Meter) -> Outcome<'a> {
        meter.allocate(items.size_hint().0.saturating_mul(size_of::<Val>()))?;
        let mut list = EcoVec::with_capacity(items.size_hint().0);
        items.for_each(|item| list.push(item));
        ListBuilder(list).finish()
    }

    pub(in crate::cel) fn map(dict: Dict<'a>) -> Outcome<'a> {
        Ok(Self::Map(Depth::around(dict.values())?, Arc::new(dict)))
    }

    /// Whether this may stand between square brackets.
    pub(in crate::cel) fn is_index(&self) -> bool {
        matches!(
            self,
            Self::Bool(_) | Self::Int(_) | Self::Uint(_) | Self::Double(_) | Self::Str(_) | Self::String(_)
        )
    }

    /// The whole number that this is equal to, whatever its type.
    pub(in crate::cel) fn as_whole(&self) -> Option<i128> {
        match *self {
            Self::Int(number) => Some(number.into()),
            Self::Uint(number) => Some(number.into()),
            Self::Double(number) if number.fract() == 0.0 => Some(number as i128),
            _ => None,
        }
    }
}

/// A map built by the expression.
pub(in crate::cel) type Dict<'a> = BTreeMap<Key<'a>, Val<'a>>;

/// A map's key: a scalar. As in Kubernetes, `1` and `1u` are two keys, though either finds the other.
#[derive(Clone, Debug)]
pub(in crate::cel) struct Key<'a>(pub(in crate::cel) Val<'a>);

impl<'a> Key<'a> {
    /// A key to be stored, which is charged for its entry.
    pub(in crate::cel) fn new(value: Val<'a>, meter: &mut Meter) -> Result<Self, Fault> {
        meter.allocate(4 * size_of::<Val>())?;
        meter.scan(value.as_str().map_or(0, str::len))?;
        if is_scalar(&value) {
            Ok(Self(value))
        } else {
            Err(format!("unsupported key type: {}", value.type_name()).into())
        }
    }
}

fn is_scalar(value: &Val) -> bool {
    use Val::*;
    matches!(
        value,
        Null | Bool(_)
            | Int(_)
            | Uint(_)
            | Double(_)
            | Str(_)
            | String(_)
            | Timestamp(_)
            | Duration(_)
            | Type(_)
    )
}

impl Ord for Key<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.kind().cmp(&other.0.kind()).then_with(|| match (&self.0, &other.0) {
            // Adding zero makes the two zeros one key.
            (Val::Double(a), Val::Double(b)) => (a + 0.0).total_cmp(&(b + 0.0)),
            (Val::Type(a), Val::Type(b)) => a.cmp(b),
            (a, b) => a.order(b).unwrap_or(Ordering::Equal),
        })
    }
}

impl PartialOrd for Key<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Key<'_> {}

/// The entries of a map.
#[derive(Clone, Copy)]
pub(in crate::cel) enum Members<'v, 'a> {
    Document(&'a Map),
    Built(&'v Dict<'a>),
    Typed(&'a Map, &'a DeclType),
}

impl<'v, 'a> Members<'v, 'a> {
    pub(in crate::cel) fn get(self, key: &Val<'a>) -> Option<Val<'a>> {
        let dict = match self {
            Self::Document(map) => return map.get(key.as_str()?).map(Val::from),
            Self::Typed(map, of) => return Val::typed_member(map, of, key.as_str()?),
            Self::Built(dict) => dict,
        };
        let find = |key| dict.get(&Key(key));
        let by_number = || {
            let number = key.as_whole()?;
            let signed = i64::try_from(number).ok().and_then(|number| find(Val::Int(number)));
            signed.or_else(|| find(Val::Uint(number.try_into().ok()?)))
        };
        find(key.clone()).or_else(by_number).cloned()
    }

    /// In key order, where Go's order is random.
    pub(in crate::cel) fn entries(self) -> impl Iterator<Item = (Val<'a>, Val<'a>)> + use<'v, 'a> {
        let (document, of, built) = match self {
            Self::Document(map) => (map.entries(), None, None),
            Self::Typed(map, of) => (map.entries(), Some(of), None),
            Self::Built(dict) => (&[][..], None, Some(dict)),
        };
        let built = built.into_iter().flatten().map(|(key, value)| (key.0.clone(), value.clone()));
        let read = move |key, value| match of {
            Some(of) => Val::typed(value, of.member(key)),
            None => Val::from(value),
        };
        document.iter().map(move |(key, value)| (Val::Str(key), read(key, value))).chain(built)
    }
}
