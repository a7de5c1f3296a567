//! The vocabulary of the rules: ways to report an error, and checks that report one if need be.
//!
//! A check passes an absent field. Start with `require` where that is wrong, or with `or_empty` where
//! Kubernetes checks the empty string instead.

use std::fmt::{self, Display};

use super::{ErrorType, Field, Seen};
use crate::object::key::same_key;
use crate::object::{Text, Value, quote, syntax};

static EMPTY: Value = Value::String(Text::new_static(""));

impl<'v, 'p> Field<'v, 'p> {
    /// `Required value`.
    #[cold]
    #[inline(never)]
    pub(super) fn missing(&self, detail: impl Display) {
        self.report(ErrorType::Required, None, &detail);
    }

    /// `Invalid value`, which shows an absent one as `""`.
    #[cold]
    #[inline(never)]
    pub(super) fn invalid(&self, detail: impl Display) {
        self.report(ErrorType::Invalid, Some(self.or_empty().value), &detail);
    }

    #[cold]
    #[inline(never)]
    pub(super) fn invalid_as(&self, shown: impl Into<Value>, detail: impl Display) {
        self.report(ErrorType::Invalid, Some(&shown.into()), &detail);
    }

    #[cold]
    #[inline(never)]
    pub(super) fn forbidden(&self, detail: impl Display) {
        self.report(ErrorType::Forbidden, None, &detail);
    }

    #[cold]
    #[inline(never)]
    pub(super) fn duplicate(&self) {
        self.report(ErrorType::Duplicate, Some(self.or_empty().value), &"");
    }

    #[cold]
    #[inline(never)]
    pub(super) fn not_found(&self) {
        self.report(ErrorType::NotFound, Some(self.or_empty().value), &"");
    }

    #[cold]
    #[inline(never)]
    pub(super) fn unsupported(&self, supported: &[&str]) {
        self.report(ErrorType::NotSupported, Some(self.or_empty().value), &supported_values(supported));
    }

    #[cold]
    #[inline(never)]
    pub(super) fn too_long(&self, limit: usize) {
        let unit = if limit == 1 { "byte" } else { "bytes" };
        self.report(ErrorType::TooLong, None, &format_args!("may not be more than {limit} {unit}"));
    }

    #[cold]
    #[inline(never)]
    pub(super) fn too_many(&self, count: usize, limit: usize) {
        let unit = if limit == 1 { "item" } else { "items" };
        let detail = format_args!("must have at most {limit} {unit}");
        self.report(ErrorType::TooMany, Some(&(count as u64).into()), &detail);
    }

    /// Absent, or a string, list or map with nothing in it.
    #[inline(never)]
    pub(super) fn is_empty(&self) -> bool {
        match self.value {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(map) => map.is_empty(),
            _ => false,
        }
    }

    /// The empty string in place of an absent one.
    #[inline(never)]
    pub(super) fn or_empty(&self) -> Self {
        if self.is_null() { self.with(&EMPTY) } else { *self }
    }

    /// Zero in place of an absent number.
    pub(super) fn or_zero(&self) -> Self {
        if self.is_null() { self.with(&Value::Int(0)) } else { *self }
    }

    /// Reports an absent field, but not an empty one.
    pub(super) fn or_missing(&self) {
        if self.is_null() {
            self.missing("");
        }
    }

    /// Absent in place of empty, so that the checks that follow pass it.
    #[inline]
    pub(super) fn unless_empty(&self) -> Self {
        if self.is_empty() { self.with(&Value::Null) } else { *self }
    }

    /// Reports an empty field, which the checks that follow then pass.
    #[inline(never)]
    pub(super) fn require(&self) -> Self {
        self.require_that("")
    }

    #[inline(never)]
    pub(super) fn require_that(&self, detail: &str) -> Self {
        if !self.is_empty() {
            return *self;
        }
        self.missing(detail);
        self.with(&Value::Null)
    }

    /// Reports a field that is there.
    #[inline]
    pub(super) fn forbid(&self, detail: &str) {
        if !self.is_null() {
            self.forbidden(detail);
        }
    }

    /// An error for each complaint about the string.
    #[inline(never)]
    pub(super) fn check(&self, check: syntax::Check) -> Self {
        if let Some(text) = self.as_str() {
            self.check_text(text, check);
        }
        *self
    }

    /// The same for a string that is not this field's value, such as a key of it.
    #[inline(never)]
    pub(super) fn check_text(&self, text: &str, check: syntax::Check) {
        let complaints = check(text);
        if !complaints.is_empty() {
            self.complain(text, complaints);
        }
    }

    #[cold]
    #[inline(never)]
    fn complain(&self, text: &str, complaints: Vec<String>) {
        complaints.into_iter().for_each(|complaint| self.invalid_as(text, complaint));
    }

    pub(super) fn qualified_name(&self) {
        self.check(self.run.qualified_name);
    }

    pub(super) fn qualified_text(&self, text: &str) {
        self.check_text(text, self.run.qualified_name);
    }

    pub(super) fn label_value(&self) {
        self.check(self.run.label_value);
    }

    /// Reports a string that was seen before.
    #[inline(never)]
    pub(super) fn unique(&self, seen: &mut Seen<&'v str>) {
        if !seen.insert(self.text()) {
            self.duplicate();
        }
    }

    #[inline(never)]
    pub(super) fn one_of(&self, supported: &[&str]) {
        if self.as_str().is_some_and(|text| !supported.iter().any(|it| same_key(it, text))) {
            self.unsupported(supported);
        }
    }

    #[inline]
    pub(super) fn non_negative(&self) {
        self.at_least(0, "must be greater than or equal to 0");
    }

    #[inline(never)]
    pub(super) fn at_least(&self, least: i64, detail: &str) {
        if self.as_i64().is_some_and(|number| number < least) {
            self.invalid(detail);
        }
    }

    pub(super) fn at_most(&self, most: i64, detail: impl Display) {
        if self.as_i64().is_some_and(|number| number > most) {
            self.invalid(detail);
        }
    }

    #[inline(never)]
    pub(super) fn between(&self, least: i64, most: i64) {
        if self.as_i64().is_some_and(|number| number < least || number > most) {
            self.invalid(format_args!("must be between {least} and {most}, inclusive"));
        }
    }

    pub(super) fn max_bytes(&self, limit: usize) -> Self {
        if self.text().len() > limit {
            self.too_long(limit);
        }
        *self
    }

    /// Whether the list is within the limit.
    pub(super) fn max_items(&self, limit: usize) -> bool {
        let count = self.items().len();
        if count > limit {
            self.too_many(count, limit);
        }
        count <= limit
    }

    pub(super) fn immutable(&self, old: &Value) {
        if self.value != old {
            let is_text = old.as_str().is_some();
            self.invalid_as(
                if is_text { self.or_empty().value } else { self.value }.clone(),
                "field is immutable",
            );
        }
    }
}

pub(super) fn supported_values(supported: &[&str]) -> impl Display {
    fmt::from_fn(move |out| {
        supported.iter().enumerate().try_for_each(|(index, value)| {
            write!(out, "{}{}", if index == 0 { "supported values: " } else { ", " }, quote(value))
        })
    })
}
