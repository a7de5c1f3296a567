//! A document's values as a schema types them: a `number` is always a double, a `date-time` is a timestamp,
//! and the order of a set or a keyed list does not count.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};

use super::{Depth, Items, Key, Outcome, Timestamp, Val, duration};
use crate::cel::decl_type::{DeclType, Form, ListType};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::object::{Map, Value};

impl<'a> Val<'a> {
    /// A value that does not fit its type is left as it is.
    pub(in crate::cel) fn typed(value: &'a Value, of: Option<&'a DeclType>) -> Self {
        let Some(of) = of else { return value.into() };
        let converted = match (value, &of.form) {
            (Value::List(_), Form::List(..)) | (Value::Map(_), Form::Map(_) | Form::Object(..)) => {
                Some(Self::Typed(value, of))
            }
            (Value::Int(number), Form::Double) => Some(Self::Double(*number as f64)),
            (Value::String(text), Form::Duration) => duration::parse_openapi(text).map(Self::Duration),
            (Value::String(text), Form::Date) => Timestamp::of_date(text).map(Self::Timestamp),
            (Value::String(text), Form::DateTime) => Timestamp::parse(text).map(Self::Timestamp),
            (Value::String(text), Form::Bytes) => {
                let bytes = URL_SAFE.decode(text.as_str()).or_else(|_| STANDARD.decode(text.as_str()));
                bytes.ok().map(|bytes| Self::Bytes(bytes.into()))
            }
            _ => None,
        };
        converted.unwrap_or_else(|| value.into())
    }

    /// A map's entry, or an object's field by its escaped name. A field that is null is absent.
    pub(super) fn typed_member(map: &'a Map, of: &'a DeclType, name: &str) -> Option<Self> {
        if let Form::Map(element) = &of.form {
            return map.get(name).map(|value| Self::typed(value, Some(element)));
        }
        let (property, of) = of.field(name)?;
        map.get(property).filter(|value| !value.is_null()).map(|value| Self::typed(value, Some(of)))
    }

    /// The type of a set or of a keyed list.
    #[inline]
    pub(in crate::cel) fn unordered_type(&self) -> Option<&'a DeclType> {
        let of = match self {
            Self::Typed(_, of) => *of,
            Self::Union(_, union) => union.0,
            _ => return None,
        };
        matches!(of.form, Form::List(_, ListType::Set | ListType::Map(_))).then_some(of)
    }

    /// `+` on a set or a keyed list: an item takes the place of the one with its identity, or else goes last.
    pub(in crate::cel) fn union(
        items: Items<'_, 'a>,
        more: Items<'_, 'a>,
        list: &'a DeclType,
        meter: &mut Meter,
    ) -> Outcome<'a> {
        let mut index = Index::of(items, list, meter)?;
        for item in more {
            match index.position(&item, meter)?.and_then(|position| index.items.get_mut(position)) {
                Some(earlier) => *earlier = item,
                None => index.push(item, meter)?,
            }
        }
        Ok(Self::Union(Depth::around(&index.items)?, Arc::new((list, index.items))))
    }
}

pub(super) fn same_in_any_order<'a>(
    a: Items<'_, 'a>,
    b: Items<'_, 'a>,
    list: &'a DeclType,
    meter: &mut Meter,
) -> Result<bool, Fault> {
    if a.len() != b.len() {
        return Ok(false);
    }
    let index = Index::of(a, list, meter)?;
    for item in b {
        match index.position(&item, meter)?.and_then(|position| index.items.get(position)) {
            Some(found) if index.is_set() || found.is(&item, meter)? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

/// The items of a set or a keyed list, by their identity.
struct Index<'a> {
    list: &'a DeclType,
    items: Vec<Val<'a>>,
    /// Keys tell only scalars apart, so a set's objects share one entry.
    positions: BTreeMap<Vec<Key<'a>>, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn of(items: Items<'_, 'a>, list: &'a DeclType, meter: &mut Meter) -> Result<Self, Fault> {
        let mut index = Self { list, items: Vec::new(), positions: BTreeMap::new() };
        for item in items {
            index.push(item, meter)?;
        }
        Ok(index)
    }

    fn is_set(&self) -> bool {
        matches!(self.list.form, Form::List(_, ListType::Set))
    }

    fn identity(&self, item: &Val<'a>, meter: &mut Meter) -> Result<Vec<Key<'a>>, Fault> {
        let keys: Vec<_> = match (&self.list.form, item) {
            (Form::List(_, ListType::Map(names)), Val::Typed(object, _)) => {
                names.iter().map(|name| Key((&object[name.as_str()]).into())).collect()
            }
            (Form::List(_, ListType::Map(names)), _) => {
                let member = |name: &'a str| item.as_map().and_then(|members| members.get(&Val::Str(name)));
                names.iter().map(|name| Key(member(name).unwrap_or_default())).collect()
            }
            _ => vec![Key(item.clone())],
        };
        meter.work(4 * keys.len())?;
        meter.scan(keys.iter().map(|key| key.0.text_bytes()).sum())?;
        Ok(keys)
    }

    fn push(&mut self, item: Val<'a>, meter: &mut Meter) -> Result<(), Fault> {
        meter.allocate(size_of::<Val>())?;
        let identity = self.identity(&item, meter)?;
        self.positions.entry(identity).or_default().push(self.items.len());
        self.items.push(item);
        Ok(())
    }

    fn position(&self, item: &Val<'a>, meter: &mut Meter) -> Result<Option<usize>, Fault> {
        for &position in self.positions.get(&self.identity(item, meter)?).into_iter().flatten() {
            match self.items.get(position) {
                Some(other) if self.is_set() && !other.is(item, meter)? => {}
                _ => return Ok(Some(position)),
            }
        }
        Ok(None)
    }
}
