//! Rebuilds a list or map only once something in it changes, so that normal parts stay shared.

use super::FieldError;
use crate::object::key::key_order;
use crate::object::{Growth, List, Map, Text, Value};

/// A value's new form, or `None` if it stays as it is.
pub(super) type Rewritten = Result<Option<Value>, FieldError>;

/// What becomes of one member.
pub(super) enum Edit {
    Keep,
    Set(Value),
    Drop,
}

impl From<Option<Value>> for Edit {
    fn from(rewritten: Option<Value>) -> Self {
        rewritten.map_or(Self::Keep, Self::Set)
    }
}

/// Takes an edit for each of a map's members in order, and then any new members.
pub(super) struct MapRewriter<'a> {
    source: &'a [(Text, Value)],
    visited: usize,
    /// The members before this one are in `copy`, as far as they stay.
    copied: usize,
    copy: Option<Vec<(Text, Value)>>,
}

impl<'a> MapRewriter<'a> {
    pub(super) fn new(source: &'a Map) -> Self {
        Self { source: source.entries(), visited: 0, copied: 0, copy: None }
    }

    /// The copy, with the members that have been kept so far.
    fn copy(&mut self) -> &mut Vec<(Text, Value)> {
        let copy = self.copy.get_or_insert_with(|| Vec::with_capacity(self.source.len() + 8));
        copy.extend_from_slice(self.source.get(self.copied..self.visited).unwrap_or_default());
        self.copied = self.visited;
        copy
    }

    #[inline]
    pub(super) fn keep(&mut self) {
        self.visited += 1;
    }

    #[inline]
    pub(super) fn next(&mut self, edit: Edit) {
        match edit {
            Edit::Keep => self.keep(),
            Edit::Set(new) => self.replace(Some(new)),
            Edit::Drop => self.replace(None),
        }
    }

    fn replace(&mut self, new: Option<Value>) {
        let key = self.source.get(self.visited).map(|(key, _)| key.clone());
        self.copy().extend(key.zip(new));
        self.visited += 1;
        self.copied += 1;
    }

    pub(super) fn add(&mut self, key: Text, value: Value) {
        self.copy().push((key, value));
    }

    #[inline]
    pub(super) fn finish(self, growth: &mut Growth) -> Rewritten {
        if self.copy.is_none() { Ok(None) } else { self.finish_copy(growth) }
    }

    /// A new map pays for its own keys and strings, so that a long list stops growing at the limit.
    fn finish_copy(mut self, growth: &mut Growth) -> Rewritten {
        let mut entries = std::mem::take(self.copy());
        let bytes = entries.iter().map(|(key, value)| key.len() + value.text().len() + r#""":0,"#.len());
        growth.spend(bytes.sum()).map_err(|_| FieldError::outgrown())?;
        entries.sort_by(|a, b| key_order(&a.0, &b.0));
        Ok(Some(Map::from_sorted(entries).into()))
    }
}

pub(super) fn rewrite_items(items: &List, mut rewrite: impl FnMut(&Value) -> Rewritten) -> Rewritten {
    let mut copy: Option<List> = None;
    for (index, item) in items.iter().enumerate() {
        if let Some(new) = rewrite(item).map_err(|error| error.in_entry(index))?
            && let Some(slot) = copy.get_or_insert_with(|| items.clone()).make_mut().get_mut(index)
        {
            *slot = new;
        }
    }
    Ok(copy.map(Value::List))
}
