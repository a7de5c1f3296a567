//! The built-in kinds' types, read from a release's schema table.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use foldhash::HashMap;

use crate::api::Release;
use crate::api::defaults::{self, Rule};
use crate::api::release::Generated;
use crate::object::key::{key_hash, same_key};
use crate::object::{GroupVersionKind, GroupVersionResource, Text, Value};

pub(super) struct Table {
    pub(super) kinds: Vec<Kind>,
    pub(super) object_meta: Shape,
    pub(super) ids: Ids,
}

/// A kind, and the endpoint that takes it; the resource's name is empty if there is none.
pub(super) struct Kind {
    pub(super) kind: GroupVersionKind,
    pub(super) resource: GroupVersionResource,
    pub(super) subresource: &'static str,
    pub(super) namespaced: bool,
    pub(super) shape: Shape,
}

/// A Go type, as far as its encodings tell it from others.
#[derive(Debug)]
pub(super) enum Shape {
    Bool,
    Int32,
    Int64,
    Float,
    String,
    Bytes,
    Quantity,
    /// A quantity in a resource list, which defaulting rounds up to thousandths.
    Amount,
    IntOrString,
    Time,
    MicroTime,
    /// Any JSON, passed through.
    Raw,
    List(Box<Shape>),
    Map(Box<Shape>),
    Struct(StructId),
    /// In a CRD: an object is a schema, and anything else has the other shape.
    SchemaOr(StructId, Box<Shape>),
}

/// Refers to a struct, which is parsed on first use: a process meets few of a release's thousand.
#[derive(Clone, Copy)]
pub(super) struct StructId(&'static Place);

struct Place {
    block: &'static str,
    release: &'static Release,
    parsed: OnceLock<Box<Struct>>,
}

impl StructId {
    #[inline]
    #[expect(
        clippy::expect_used,
        reason = "the tables are part of the binary, and a test parses every struct"
    )]
    pub(super) fn get(self) -> &'static Struct {
        let Place { block, release, parsed } = self.0;
        parsed.get_or_init(|| {
            Box::new(
                Struct::parse(block, &release.types().table.ids, release).expect("the struct is well formed"),
            )
        })
    }
}

impl PartialEq for StructId {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for StructId {}

impl Hash for StructId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl fmt::Debug for StructId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.get().name)
    }
}

pub(super) struct Struct {
    /// Such as `core.v1.PodSpec`.
    pub(super) name: &'static str,
    /// Sorted by name; at most 64.
    pub(super) fields: Vec<Field>,
    /// Of their names. A search of these reads one line of the cache, and one of the fields dozens.
    hashes: [u8; 64],
    /// A bit for each field that appears in the encoding even if the input lacks it.
    pub(super) always_present: u64,
    pub(super) atomic: bool,
    /// The defaults that depend on other fields.
    pub(super) rule: Option<Rule>,
}

impl Struct {
    pub(super) fn field(&self, name: &str) -> Option<&Field> {
        self.find(name, 0).map(|(_, field)| field)
    }

    /// A field and its position, if that is `start` or later.
    #[inline]
    pub(super) fn find(&self, name: &str, start: usize) -> Option<(usize, &Field)> {
        let hash = key_hash(name);
        let mut later = self.hashes.get(start..self.fields.len())?.iter();
        loop {
            later.find(|own| **own == hash)?;
            let position = self.fields.len() - later.len() - 1;
            if let Some(field) = self.fields.get(position).filter(|field| same_key(field.name, name)) {
                return Some((position, field));
            }
        }
    }
}

pub(super) struct Field {
    pub(super) name: &'static str,
    /// The protobuf field number, after those of the inline structs on the way; empty if it has none.
    pub(super) numbers: Vec<u32>,
    pub(super) shape: Shape,
    /// A pointer tells a zero from an absent value.
    pub(super) pointer: bool,
    pub(super) omit_empty: bool,
    pub(super) merge: Merge,
    pub(super) default: Option<Value>,
}

/// How an apply configuration combines with a list or map.
#[derive(Debug, Default)]
pub(super) enum Merge {
    /// Lists are atomic, and maps merge by key.
    #[default]
    Usual,
    Atomic,
    Set,
    Keyed(Vec<Text>),
}

impl Shape {
    /// Whether `omitempty` leaves this value out.
    pub(super) fn is_zero(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::String | Self::Bytes, Value::String(text)) => text.is_empty(),
            (Self::Bool, Value::Bool(false)) | (Self::Int32 | Self::Int64, Value::Int(0)) => true,
            (Self::List(_) | Self::Bytes, Value::List(items)) => items.is_empty(),
            (Self::Map(_), Value::Map(map)) => map.is_empty(),
            _ => false,
        }
    }

    fn parse(text: &str, ids: &Ids) -> Option<Self> {
        let schema = || ids.get("apiextensions.v1.JSONSchemaProps").copied();
        Some(match text {
            "bool" => Self::Bool,
            "int32" => Self::Int32,
            "int64" => Self::Int64,
            "float64" => Self::Float,
            "string" => Self::String,
            "bytes" => Self::Bytes,
            "quantity" => Self::Quantity,
            "resources" => Self::Map(Self::Amount.into()),
            "int-or-string" => Self::IntOrString,
            "time" => Self::Time,
            "micro-time" => Self::MicroTime,
            "raw" => Self::Raw,
            "schema-or-bool" => Self::SchemaOr(schema()?, Self::Bool.into()),
            "schema-or-schemas" => {
                Self::SchemaOr(schema()?, Self::List(Self::Struct(schema()?).into()).into())
            }
            "schema-or-strings" => Self::SchemaOr(schema()?, Self::List(Self::String.into()).into()),
            _ => match text.split_at_checked(2)? {
                ("[]", item) => Self::List(Self::parse(item, ids)?.into()),
                ("{}", entry) => Self::Map(Self::parse(entry, ids)?.into()),
                _ => Self::Struct(*ids.get(text)?),
            },
        })
    }
}

pub(super) type Ids = HashMap<&'static str, StructId>;

impl Table {
    pub(super) fn parse(release: &'static Release) -> Option<Self> {
        let blocks = release.table(Generated::Schema);
        let structs = blocks.iter().filter_map(|block| block.strip_prefix("struct "));
        let places = structs.map(|block| Place { block, release, parsed: OnceLock::new() });
        let places: &'static [Place] = Box::leak(places.collect());
        let name = |place: &Place| place.block.split_ascii_whitespace().next().unwrap_or_default();
        let ids: Ids = places.iter().map(|place| (name(place), StructId(place))).collect();
        let kinds = blocks.iter().filter(|block| !block.starts_with("struct "));
        Some(Self {
            kinds: kinds.map(|line| Kind::parse(line, &ids)).collect::<Option<_>>()?,
            object_meta: Shape::parse("meta.v1.ObjectMeta", &ids)?,
            ids,
        })
    }
}

impl Kind {
    fn parse(line: &'static str, ids: &Ids) -> Option<Self> {
        let columns: Vec<_> = line.split(' ').collect();
        let (endpoint_version, path, scope, api_version, kind, shape) = match *columns {
            ["resource", endpoint, path, scope, version, kind, shape] => {
                (endpoint, path, scope, version, kind, shape)
            }
            ["kind", version, kind, shape] => (version, "", "", version, kind, shape),
            _ => return None,
        };
        let (group, version) = endpoint_version.split_once('/').unwrap_or(("", endpoint_version));
        let (resource, subresource) = path.split_once('/').unwrap_or((path, ""));
        Some(Self {
            kind: GroupVersionKind::from_api_version(api_version, kind),
            resource: GroupVersionResource::new(group, version, resource),
            subresource,
            namespaced: scope == "namespaced",
            shape: Shape::parse(shape, ids)?,
        })
    }
}

impl Struct {
    fn parse(block: &'static str, ids: &Ids, release: &Release) -> Option<Self> {
        let mut lines = block.lines();
        let head = lines.next()?;
        let full_name = head.split(' ').next()?;
        let (package, name) = full_name.rsplit_once('.')?;
        let mut fields: Vec<_> = lines.map(|line| Field::parse(line, ids)).collect::<Option<_>>()?;
        fields.sort_by_key(|field| field.name);
        fields.shrink_to_fit();
        fields.iter_mut().for_each(|field| field.pointer |= defaults::keeps_empty_list(name, field.name));
        let (constants, rule) =
            defaults::of_type(package, name, release, |name| fields.iter().any(|field| field.name == name));
        for (name, json) in constants {
            fields.iter_mut().find(|field| field.name == name)?.default = Some(Value::parse(json).ok()?);
        }
        let mut always_present = 0;
        for (position, field) in (0..).zip(&fields) {
            let bit = 1_u64.checked_shl(position)?;
            if !field.omit_empty || field.default_to_apply().is_some() {
                always_present |= bit;
            }
        }
        let hashes =
            std::array::from_fn(|position| fields.get(position).map_or(0, |field| key_hash(field.name)));
        Some(Self {
            name: full_name,
            fields,
            hashes,
            always_present,
            atomic: head.ends_with(" atomic"),
            rule,
        })
    }
}

impl Field {
    /// The default, unless it is the zero value that the field has anyway.
    pub(super) fn default_to_apply(&self) -> Option<&Value> {
        self.default.as_ref().filter(|default| self.pointer || !self.shape.is_zero(default))
    }

    fn parse(line: &'static str, ids: &Ids) -> Option<Self> {
        let mut columns = line.split_ascii_whitespace();
        let (name, numbers, shape) = (columns.next()?, columns.next()?, columns.next()?);
        let mut field = Self {
            name,
            numbers: numbers.split('.').filter_map(|number| number.parse().ok()).collect(),
            shape: Shape::parse(shape.trim_start_matches('*'), ids)?,
            pointer: shape.starts_with('*'),
            omit_empty: false,
            merge: Merge::Usual,
            default: None,
        };
        for mark in columns {
            match mark.split_once('=').unwrap_or((mark, "")) {
                ("omit", _) => field.omit_empty = true,
                ("atomic", _) => field.merge = Merge::Atomic,
                ("set", _) => field.merge = Merge::Set,
                ("keys", keys) => field.merge = Merge::Keyed(keys.split(',').map(Text::from).collect()),
                ("default", "\"\"") => field.default = Some("".into()),
                ("default", json) => field.default = Some(Value::parse(json).ok()?),
                _ => return None,
            }
        }
        Some(field)
    }
}
