//! A place in the object under validation. Its path is a chain on the stack, and is only spelled out for an error.
//!
//! Little here or in the checks is inlined. A rule runs once a call, so fetching its code costs more than running it.

use std::fmt::{self, Display};
use std::ops::Deref;

use super::error::clipped;
use super::{ErrorType, FieldError, FieldWarning, Run};
use crate::api::Behaviour;
use crate::object::Value;
use crate::object::key::key_hash;

const MAX_WARNING_BYTES: usize = 4096;

#[derive(Clone, Copy)]
enum Step<'p> {
    Member(&'p str),
    Index(usize),
    Key(&'p str),
}

/// A value, which may be absent, and where it is. `'v` is the object's life and `'p` the path's.
#[derive(Clone, Copy)]
pub(super) struct Field<'v, 'p> {
    pub(super) value: &'v Value,
    pub(super) run: &'p Run<'p>,
    place: Option<(&'p Field<'p, 'p>, Step<'p>)>,
}

impl<'v, 'p> Field<'v, 'p> {
    pub(super) fn root(value: &'v Value, run: &'p Run<'p>) -> Self {
        Self { value, run, place: None }
    }

    #[inline]
    fn child<'c>(&'c self, step: Step<'c>, value: &'v Value) -> Field<'v, 'c> {
        Field { value, run: self.run, place: Some((self, step)) }
    }

    /// A member: `path.name`.
    #[inline]
    pub(super) fn get<'c>(&'c self, name: &'c str) -> Field<'v, 'c> {
        self.get_hashed(name, key_hash(name))
    }

    /// The same, with the name's hash.
    #[inline(never)]
    pub(super) fn get_hashed<'c>(&'c self, name: &'c str, hash: u8) -> Field<'v, 'c> {
        // The lookup comes last, so that no argument has to outlive it.
        let mut member = self.child(Step::Member(name), self.value);
        member.value = self.value.find(name, hash);
        member
    }

    /// A member, unless it is absent.
    #[inline]
    pub(super) fn given<'c>(&'c self, name: &'c str) -> Option<Field<'v, 'c>> {
        Some(self.get(name)).filter(|member| !member.is_null())
    }

    /// A member of a member, such as `template.spec`.
    pub(super) fn at<'c>(&'c self, names: &'c str) -> Field<'v, 'c> {
        let (mut value, mut rest) = (self.value, names);
        while let Some(dot) = rest.bytes().position(|byte| byte == b'.').filter(|_| !value.is_null()) {
            let (name, later) = rest.split_at(dot);
            (value, rest) = (&value[name], later.split_at(1).1);
        }
        self.child(Step::Member(names), &value[rest])
    }

    /// An entry of a map: `path[key]`.
    #[inline(never)]
    pub(super) fn key<'c>(&'c self, key: &'c str) -> Field<'v, 'c> {
        self.child(Step::Key(key), &self.value[key])
    }

    /// An item of a list: `path[0]`.
    #[inline(never)]
    pub(super) fn index(&self, index: usize) -> Field<'v, '_> {
        self.child(Step::Index(index), self.value.items().get(index).unwrap_or(&Value::Null))
    }

    /// The items of a list.
    pub(super) fn each(&self) -> impl Iterator<Item = Field<'v, '_>> {
        Items { list: self, index: 0 }
    }

    /// The entries of a map.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&'v str, Field<'v, '_>)> {
        self.value.members().map(|(key, value)| (key.as_str(), self.child(Step::Key(key), value)))
    }

    /// Another value at this path. Kubernetes often names a path other than the value's own.
    pub(super) fn with<'w>(&self, value: &'w Value) -> Field<'w, 'p> {
        Field { value, run: self.run, place: self.place }
    }

    /// This value at another path.
    pub(super) fn under<'c>(&self, parent: &'c Field<'c, 'c>, name: &'c str) -> Field<'v, 'c> {
        parent.child(Step::Member(name), parent.value).with(self.value)
    }

    /// The field that holds this one.
    pub(super) fn parent(&self) -> Field<'p, 'p> {
        self.place.map_or(Field::root(&Value::Null, self.run), |(parent, _)| *parent)
    }

    /// The name of this member, or `""`.
    pub(super) fn step_name(&self) -> &'p str {
        if let Some((_, Step::Member(name))) = self.place { name } else { "" }
    }

    /// The value that holds the nearest enclosing member with one of these names.
    pub(super) fn holder_of(&self, names: &[&str]) -> &'p Value {
        let mut places = std::iter::successors(self.place, |(parent, _)| parent.place);
        let found = places.find(|(_, step)| matches!(step, Step::Member(name) if names.contains(name)));
        found.map_or(&Value::Null, |(holder, _)| holder.value)
    }

    /// The path `[]`, at which Kubernetes reports a few faults of a whole object.
    pub(super) fn nowhere(&self) -> Field<'static, '_> {
        let mut root: &Field = self;
        while let Some((parent, _)) = root.place {
            root = parent;
        }
        root.child(Step::Key(""), root.value).with(&Value::Null)
    }

    /// The items of a member, without paths.
    pub(super) fn items_of(&self, name: &str) -> std::slice::Iter<'v, Value> {
        self.value[name].items().iter()
    }

    /// How many of these members there are.
    pub(super) fn count_given(&self, names: &[&str]) -> usize {
        names.iter().filter(|name| !self.value[**name].is_null()).count()
    }

    /// The number, or 0.
    pub(super) fn int(&self) -> i64 {
        self.value.as_i64().unwrap_or_default()
    }

    /// The string, or `""`.
    pub(super) fn text(&self) -> &'v str {
        self.value.text()
    }

    pub(super) fn enabled(&self, gate: &str) -> bool {
        self.run.api_type.release.gate(gate)
    }

    pub(super) fn has(&self, behaviour: Behaviour) -> bool {
        self.run.api_type.release.has(behaviour)
    }

    /// Adds an error at this path.
    #[cold]
    pub(super) fn report(&self, error_type: ErrorType, value: Option<&Value>, detail: &dyn Display) {
        self.run.add_error(|| FieldError::new(error_type, self, value, detail));
    }

    /// Adds the warning `path: text`.
    #[cold]
    pub(super) fn warn(&self, text: impl Display) {
        self.warn_in_full(&format_args!("{self}: {text}"));
    }

    /// Adds a warning that does not start with the path.
    #[cold]
    pub(super) fn warn_in_full(&self, text: &dyn Display) {
        self.run.add_warning(|| FieldWarning {
            path: self.place.map(|_| clipped(self, MAX_WARNING_BYTES)).unwrap_or_default(),
            text: clipped(text, MAX_WARNING_BYTES),
        });
    }
}

struct Items<'v, 'p> {
    list: &'p Field<'v, 'p>,
    index: usize,
}

impl<'v, 'p> Iterator for Items<'v, 'p> {
    type Item = Field<'v, 'p>;

    #[inline(never)]
    fn next(&mut self) -> Option<Self::Item> {
        let item = self.list.child(Step::Index(self.index), self.list.value.items().get(self.index)?);
        self.index += 1;
        Some(item)
    }
}

impl Deref for Field<'_, '_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.value
    }
}

/// The path. That of the object itself is Go's `<nil>`.
impl Display for Field<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some((parent, step)) = self.place else { return out.write_str("<nil>") };
        let is_nested = parent.place.is_some();
        if is_nested {
            parent.fmt(out)?;
        }
        match step {
            Step::Member(name) if is_nested => write!(out, ".{name}"),
            Step::Member(name) => out.write_str(name),
            Step::Index(index) => write!(out, "[{index}]"),
            Step::Key(key) => write!(out, "[{key}]"),
        }
    }
}
