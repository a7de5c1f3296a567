//! CEL's values. Those that come from a document or from the program borrow from it.

mod collections;
mod compare;
pub(super) mod duration;
pub(super) mod export;
pub(crate) mod formats;
pub(super) mod network;
mod opaque;
mod pattern;
mod semver;
pub(super) mod text;
mod timestamp;
mod typed;
pub(super) mod url;

use std::sync::Arc;

pub(super) use collections::{Dict, Items, Key, ListBuilder, Members};
use ecow::{EcoString, EcoVec};
pub(super) use network::Cidr;
pub(super) use opaque::Opaque;
pub(crate) use pattern::Pattern;
pub(super) use semver::Version;
pub(crate) use text::format_double;
pub(super) use timestamp::Timestamp;
pub(crate) use url::Url;

use super::decl_type::DeclType;
use super::fault::{Cause, Fault};
use super::types::Kind;
use crate::object::{MAX_DEPTH, Map, Value};

/// A value, or why there is none.
pub(super) type Outcome<'a> = Result<Val<'a>, Fault>;

#[derive(Clone, Debug, Default)]
pub(super) enum Val<'a> {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(&'a str),
    String(EcoString),
    Bytes(EcoVec<u8>),
    DocumentList(&'a [Value]),
    List(Depth, EcoVec<Val<'a>>),
    DocumentMap(&'a Map),
    Map(Depth, Arc<Dict<'a>>),
    /// A list or an object of a document, whose parts are read as its schema says.
    Typed(&'a Value, &'a DeclType),
    /// What `+` makes of a set or a keyed list, which is one again.
    Union(Depth, Arc<(&'a DeclType, Vec<Val<'a>>)>),
    None,
    Some(Depth, Arc<Val<'a>>),
    /// `Object{}` or `JSONPatch{}`: the name of the type, and the fields.
    Struct(Depth, Arc<(&'a str, Dict<'a>)>),
    Timestamp(Timestamp),
    /// In nanoseconds.
    Duration(i64),
    Type(EcoString),
    Opaque(Arc<Opaque>),
    /// `variables` itself, with the number of them that are visible.
    Variables(usize),
}

/// How deeply built values nest. It is bounded, so that comparing or dropping one may recurse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Depth(u16);

impl Depth {
    /// The depth of a value that holds these.
    fn around<'v, 'a: 'v>(contents: impl IntoIterator<Item = &'v Val<'a>>) -> Result<Self, Fault> {
        let Self(deepest) = contents.into_iter().map(Val::depth).max().unwrap_or_default();
        if usize::from(deepest) >= MAX_DEPTH {
            return Err(Cause::Cancelled("operation cancelled: a value is nested too deeply").into());
        }
        Ok(Self(deepest + 1))
    }
}

impl<'a> Val<'a> {
    pub(super) fn some(value: Self) -> Outcome<'a> {
        Ok(Self::Some(Depth::around([&value])?, Arc::new(value)))
    }

    pub(super) fn optional(value: Option<Self>) -> Outcome<'a> {
        value.map_or(Ok(Self::None), Self::some)
    }

    pub(super) fn structure(name: &'a str, fields: Dict<'a>) -> Outcome<'a> {
        Ok(Self::Struct(Depth::around(fields.values())?, Arc::new((name, fields))))
    }

    fn depth(&self) -> Depth {
        match self {
            Self::List(depth, _)
            | Self::Union(depth, _)
            | Self::Map(depth, _)
            | Self::Some(depth, _)
            | Self::Struct(depth, _) => *depth,
            _ => Depth::default(),
        }
    }

    /// A copy that borrows a string rather than sharing it, since threads contend for a constant's count.
    #[inline]
    pub(super) fn borrowed(&'a self) -> Self {
        match self {
            Self::String(text) => Self::Str(text),
            Self::List(_, items) if items.is_empty() => Self::DocumentList(&[]),
            _ => self.copied(),
        }
    }

    /// `clone`, without a call for what comes from a document.
    #[inline]
    pub(super) fn copied(&self) -> Self {
        match *self {
            Self::Str(text) => Self::Str(text),
            Self::DocumentMap(map) => Self::DocumentMap(map),
            _ => self.clone(),
        }
    }

    /// `drop`, without a call for what owns nothing.
    #[inline]
    pub(super) fn discard(self) {
        if matches!(
            self,
            Self::Bool(_) | Self::Int(_) | Self::Str(_) | Self::DocumentList(_) | Self::DocumentMap(_)
        ) {
            std::mem::forget(self);
        }
    }

    #[inline]
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Null => Kind::Null,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_) => Kind::Int,
            Self::Uint(_) => Kind::Uint,
            Self::Double(_) => Kind::Double,
            Self::Str(_) | Self::String(_) => Kind::String,
            Self::Bytes(_) => Kind::Bytes,
            Self::DocumentList(_) | Self::List(..) | Self::Typed(Value::List(_), _) | Self::Union(..) => {
                Kind::List
            }
            Self::DocumentMap(_) | Self::Map(..) | Self::Typed(..) => Kind::Map,
            Self::None | Self::Some(..) => Kind::Optional,
            Self::Struct(..) | Self::Variables(_) => Kind::Object,
            Self::Timestamp(_) => Kind::Timestamp,
            Self::Duration(_) => Kind::Duration,
            Self::Type(_) => Kind::Type,
            Self::Opaque(opaque) => opaque.kind(),
        }
    }

    pub(super) fn type_name(&self) -> &'a str {
        match self {
            Self::Struct(_, structure) => structure.0,
            Self::Variables(_) => "kubernetes.variables",
            _ => self.kind().name(),
        }
    }

    #[inline]
    pub(super) fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) => Some(text),
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The contents of a string or of bytes.
    #[inline]
    pub(super) fn as_bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { self.as_str().map(str::as_bytes) }
    }

    #[inline]
    pub(super) fn as_list(&self) -> Option<Items<'_, 'a>> {
        match self {
            Self::DocumentList(items) => Some(Items::Document(items.iter())),
            Self::List(_, items) => Some(Items::Built(items.iter())),
            Self::Typed(Value::List(items), of) => Some(Items::Typed(items.iter(), of)),
            Self::Union(_, union) => Some(Items::Built(union.1.iter())),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn as_map(&self) -> Option<Members<'_, 'a>> {
        match self {
            Self::DocumentMap(map) => Some(Members::Document(map)),
            Self::Map(_, dict) => Some(Members::Built(dict)),
            Self::Typed(Value::Map(map), of) => Some(Members::Typed(map, of)),
            _ => None,
        }
    }

    /// The contents of an optional.
    pub(super) fn as_optional(&self) -> Option<Option<&Self>> {
        match self {
            Self::None => Some(None),
            Self::Some(_, value) => Some(Some(value)),
            _ => None,
        }
    }

    /// What `size()` gives: code points, bytes, elements or entries.
    #[inline]
    pub(super) fn size(&self) -> Option<usize> {
        match self {
            Self::Str(_) | Self::String(_) => self.as_str().map(text::length),
            Self::Bytes(bytes) => Some(bytes.len()),
            Self::DocumentList(items) => Some(items.len()),
            Self::List(_, items) => Some(items.len()),
            Self::DocumentMap(map) => Some(map.len()),
            Self::Map(_, dict) => Some(dict.len()),
            Self::Typed(Value::Map(map), _) => Some(map.len()),
            Self::Typed(list, _) => Some(list.items().len()),
            Self::Union(_, union) => Some(union.1.len()),
            _ => None,
        }
    }
}

impl<'a> From<&'a Value> for Val<'a> {
    #[inline]
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(*value),
            Value::Int(value) => Self::Int(*value),
            // Kubernetes' decoder has no unsigned numbers.
            Value::Uint(value) => Self::Double(*value as f64),
            Value::Float(value) => Self::Double(*value),
            Value::String(text) => Self::Str(text),
            Value::List(items) => Self::DocumentList(items),
            Value::Map(map) => Self::DocumentMap(map),
        }
    }
}

impl From<bool> for Val<'_> {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<usize> for Val<'_> {
    fn from(count: usize) -> Self {
        Self::Int(count as i64)
    }
}

impl From<Opaque> for Val<'_> {
    fn from(opaque: Opaque) -> Self {
        Self::Opaque(Arc::new(opaque))
    }
}
