//! Equality and order.

use std::cmp::Ordering;

use super::typed::same_in_any_order;
use super::{Items, Members, Val};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::object::Value;
use crate::object::key::same_key;

impl<'a> Val<'a> {
    /// Deep equality. There is no answer when one of Kubernetes' own types meets another type.
    #[inline]
    pub(in crate::cel) fn equals(&self, other: &Self, meter: &mut Meter) -> Result<Option<bool>, Fault> {
        if let (Some(a), Some(b)) = (self.as_str(), other.as_str()) {
            meter.scan(a.len().min(b.len()))?;
            return Ok(Some(same_key(a, b)));
        }
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => Ok(Some(a == b)),
            (Self::Int(a), Self::Int(b)) => Ok(Some(a == b)),
            _ => self.equals_otherwise(other, meter),
        }
    }

    fn equals_otherwise(&self, other: &Self, meter: &mut Meter) -> Result<Option<bool>, Fault> {
        if let (Some(a), Some(b)) = (self.as_list(), other.as_list()) {
            return match self.unordered_type() {
                Some(list) => same_in_any_order(a, b, list, meter).map(Some),
                None => same_items(a, b, meter).map(Some),
            };
        }
        if let (Self::Typed(Value::Map(a), a_type), Self::Typed(Value::Map(b), b_type)) = (self, other) {
            return same_members(Members::Typed(a, a_type), Members::Typed(b, b_type), meter)
                .map(|same| Some(same && a.len() == b.len()));
        }
        if let (Some(a), Some(b)) = (self.as_map(), other.as_map()) {
            return Ok(Some(self.size() == other.size() && includes(a, b, meter)?));
        }
        Ok(Some(match (self, other) {
            (Self::Null, Self::Null) | (Self::None, Self::None) => true,
            (Self::Null, _) | (_, Self::Null) => false,
            (Self::Some(_, a), Self::Some(_, b)) => return a.equals(b, meter),
            (Self::Struct(_, a), Self::Struct(_, b)) => {
                a.0 == b.0
                    && a.1.len() == b.1.len()
                    && includes(Members::Built(&a.1), Members::Built(&b.1), meter)?
            }
            (Self::Type(a), Self::Type(b)) => a == b,
            (Self::Variables(_), Self::Variables(_)) => true,
            (Self::Opaque(a), Self::Opaque(b)) => return meter.scan(a.bytes()).map(|()| a.equals(b)),
            (Self::Opaque(_), _) => return Ok(None),
            _ => {
                meter.scan(self.as_bytes().map_or(0, <[u8]>::len))?;
                self.order(other) == Some(Ordering::Equal)
            }
        }))
    }

    /// Whether this is known to equal `other`, as one step of a search.
    pub(in crate::cel) fn is(&self, other: &Self, meter: &mut Meter) -> Result<bool, Fault> {
        meter.work(1)?;
        Ok(self.equals(other, meter)? == Some(true))
    }

    /// Whether one of `items` equals this.
    pub(in crate::cel) fn is_among(
        &self,
        items: impl Iterator<Item = Self>,
        meter: &mut Meter,
    ) -> Result<bool, Fault> {
        for item in items {
            if self.is(&item, meter)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether values of this kind have an order.
    pub(in crate::cel) fn is_ordered(&self) -> bool {
        matches!(self, Self::Double(_)) || self.order(self).is_some()
    }

    /// The order of two scalars of one kind, or of two numbers, unless one is NaN.
    #[inline]
    pub(in crate::cel) fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) | (Self::Duration(a), Self::Duration(b)) => Some(a.cmp(b)),
            (Self::Int(_) | Self::Uint(_), Self::Int(_) | Self::Uint(_)) => {
                Some(self.as_whole().cmp(&other.as_whole()))
            }
            (Self::Bool(a), Self::Bool(b)) => Some(a.cmp(b)),
            (Self::Bytes(a), Self::Bytes(b)) => Some(a.cmp(b)),
            (Self::Timestamp(a), Self::Timestamp(b)) => Some(a.nanoseconds().cmp(&b.nanoseconds())),
            (Self::Str(_) | Self::String(_), _) => Some(self.as_str()?.cmp(other.as_str()?)),
            _ => self.as_double()?.partial_cmp(&other.as_double()?),
        }
    }

    /// Any number as a double, perhaps rounded.
    pub(in crate::cel) fn as_double(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Uint(number) => Some(number as f64),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }
}

/// Inside a collection, only a clear difference counts.
fn differ<'a>(a: &Val<'a>, b: &Val<'a>, meter: &mut Meter) -> Result<bool, Fault> {
    meter.work(1)?;
    Ok(a.equals(b, meter)? == Some(false))
}

fn same_items<'a>(a: Items<'_, 'a>, b: Items<'_, 'a>, meter: &mut Meter) -> Result<bool, Fault> {
    if a.len() != b.len() {
        return Ok(false);
    }
    for (a, b) in a.zip(b) {
        if differ(&a, &b, meter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Two objects of documents, whose members are in one order. Those that no type declares count too.
fn same_members<'a>(a: Members<'_, 'a>, b: Members<'_, 'a>, meter: &mut Meter) -> Result<bool, Fault> {
    for (a, b) in a.entries().zip(b.entries()) {
        if differ(&a.0, &b.0, meter)? || differ(&a.1, &b.1, meter)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn includes<'a>(part: Members<'_, 'a>, whole: Members<'_, 'a>, meter: &mut Meter) -> Result<bool, Fault> {
    for (key, value) in part.entries() {
        meter.scan(key.as_str().map_or(0, str::len))?;
        match whole.get(&key) {
            Some(other) if !differ(&value, &other, meter)? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}
