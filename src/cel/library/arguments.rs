//! The arguments of a call, read by type. A receiver is the first.

use crate::cel::fault::Fault;
use crate::cel::value::{Items, Opaque, Val};

#[derive(Clone, Copy)]
pub(super) struct Arguments<'v, 'a>(pub(super) &'v [&'v Val<'a>]);

impl<'v, 'a> Arguments<'v, 'a> {
    #[inline]
    pub(super) fn get(self, index: usize) -> &'v Val<'a> {
        self.0.get(index).copied().unwrap_or(&Val::Null)
    }

    #[inline]
    pub(super) fn text(self, index: usize) -> Result<&'v str, Fault> {
        self.get(index).as_str().ok_or_else(Fault::no_overload)
    }

    pub(super) fn int(self, index: usize) -> Result<i64, Fault> {
        if let Val::Int(number) = self.get(index) { Ok(*number) } else { Err(Fault::no_overload()) }
    }

    /// An integer that the caller may leave out.
    pub(super) fn int_or(self, index: usize, default: i64) -> Result<i64, Fault> {
        if index < self.0.len() { self.int(index) } else { Ok(default) }
    }

    /// A limit that the caller may leave out. A negative one is none.
    pub(super) fn limit(self, index: usize) -> Result<usize, Fault> {
        Ok(self.int_or(index, -1)?.try_into().unwrap_or(usize::MAX))
    }

    pub(super) fn list(self, index: usize) -> Result<Items<'v, 'a>, Fault> {
        self.get(index).as_list().ok_or_else(Fault::no_overload)
    }

    #[inline]
    pub(super) fn opaque(self, index: usize) -> Option<&'v Opaque> {
        if let Val::Opaque(opaque) = self.get(index) { Some(opaque) } else { None }
    }

    /// The size that an argument is charged by.
    #[inline]
    pub(super) fn size(self, index: usize) -> u64 {
        super::cost::size(self.get(index))
    }
}
