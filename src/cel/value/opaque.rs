//! The values of Kubernetes' own types, which an expression reaches only through functions.

use std::net::IpAddr;

use super::formats::NamedFormat;
use super::{Cidr, Pattern, Url, Version};
use crate::cel::types::Kind;
use crate::cel::{Answer, Question, ResourceCheck, ServiceAccount};
use crate::object::{Quantity, Text};

#[derive(Debug)]
pub(in crate::cel) enum Opaque {
    /// Kubernetes cannot compare a quantity with one that `add` or `sub` has `computed`.
    Quantity {
        amount: Quantity,
        computed: bool,
    },
    Url(Box<Url>),
    Ip(IpAddr),
    Cidr(Cidr),
    Semver(Version),
    Format(&'static NamedFormat),
    /// A constant pattern, compiled at load. It stands only as the argument of a regex function.
    Pattern(Box<Pattern>),
    Authorizer(Option<ServiceAccount>),
    PathCheck(Option<ServiceAccount>, Text),
    GroupCheck(Option<ServiceAccount>, Text),
    ResourceCheck(Option<ServiceAccount>, Box<ResourceCheck>),
    /// What `check` builds for the evaluator to ask.
    Question(Box<Question>),
    Decision(Answer),
}

impl Opaque {
    pub(in crate::cel) fn kind(&self) -> Kind {
        match self {
            Self::Quantity { .. } => Kind::Quantity,
            Self::Url(_) => Kind::Url,
            Self::Ip(_) => Kind::Ip,
            Self::Cidr(_) => Kind::Cidr,
            Self::Semver(_) => Kind::Semver,
            Self::Format(_) => Kind::Format,
            Self::Pattern(_) => Kind::String,
            Self::Authorizer(_) => Kind::Authorizer,
            Self::PathCheck(..) => Kind::PathCheck,
            Self::GroupCheck(..) => Kind::GroupCheck,
            Self::ResourceCheck(..) => Kind::ResourceCheck,
            Self::Question(_) | Self::Decision(_) => Kind::Decision,
        }
    }

    /// The size that costs are reckoned with.
    pub(in crate::cel) fn size(&self) -> Option<usize> {
        match self {
            Self::Ip(address) => Some(if address.is_ipv4() { 4 } else { 16 }),
            Self::Cidr(cidr) => Some(cidr.bits.div_ceil(8) as usize),
            Self::Pattern(pattern) => Some(pattern.length()),
            _ => None,
        }
    }

    /// How much text a function may have to read in this value.
    pub(in crate::cel) fn bytes(&self) -> usize {
        match self {
            Self::Url(url) => url.bytes(),
            Self::Semver(version) => version.bytes(),
            _ => 0,
        }
    }

    pub(super) fn equals(&self, other: &Self) -> Option<bool> {
        Some(match (self, other) {
            (Self::Quantity { amount: a, .. }, Self::Quantity { amount: b, computed: false }) => a == b,
            (Self::Url(a), Self::Url(b)) => a == b,
            (Self::Ip(a), Self::Ip(b)) => a == b,
            (Self::Cidr(a), Self::Cidr(b)) => a == b,
            (Self::Semver(a), Self::Semver(b)) => a.compare(b).is_eq(),
            (Self::Format(a), Self::Format(b)) => std::ptr::eq(*a, *b),
            _ => return None,
        })
    }
}
