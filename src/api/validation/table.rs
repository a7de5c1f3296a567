//! Rules for the members of a struct, as a table in the order of Kubernetes' errors.
//!
//! A table is smaller than the same rules as code, and the rule for an absent member is never fetched.

use super::Field;
use crate::object::key::key_hash;
use crate::object::syntax;

pub(super) type Table = &'static [Row];

/// One rule. A member may have several rows.
#[derive(Clone, Copy)]
pub(super) struct Row {
    name: &'static str,
    hash: u8,
    presence: Presence,
    check: Check,
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Optional,
    Required,
    /// The row is about the struct itself.
    Whole,
}

#[derive(Clone, Copy)]
enum Check {
    None,
    Forbidden(&'static str),
    Format(syntax::Check),
    OneOf(&'static [&'static str]),
    Between(i64, i64),
    NonNegative,
    Members(Table),
    Items(Table),
    Rule(fn(&Field)),
}

/// A member that is checked if it is there.
pub(super) const fn optional(name: &'static str) -> Row {
    Row { name, hash: key_hash(name), presence: Presence::Optional, check: Check::None }
}

/// A member that is reported if it is empty, and else checked.
pub(super) const fn required(name: &'static str) -> Row {
    Row { presence: Presence::Required, ..optional(name) }
}

/// A rule for the struct itself, which always runs.
pub(super) const fn whole(rule: fn(&Field)) -> Row {
    Row { presence: Presence::Whole, ..optional("").rule(rule) }
}

impl Row {
    pub(super) const fn forbidden(self, detail: &'static str) -> Self {
        Self { check: Check::Forbidden(detail), ..self }
    }

    pub(super) const fn format(self, check: syntax::Check) -> Self {
        Self { check: Check::Format(check), ..self }
    }

    pub(super) const fn one_of(self, supported: &'static [&'static str]) -> Self {
        Self { check: Check::OneOf(supported), ..self }
    }

    pub(super) const fn between(self, least: i64, most: i64) -> Self {
        Self { check: Check::Between(least, most), ..self }
    }

    pub(super) const fn non_negative(self) -> Self {
        Self { check: Check::NonNegative, ..self }
    }

    /// The member is a struct.
    pub(super) const fn members(self, table: Table) -> Self {
        Self { check: Check::Members(table), ..self }
    }

    /// The member is a list of structs.
    pub(super) const fn items(self, table: Table) -> Self {
        Self { check: Check::Items(table), ..self }
    }

    /// Any other rule. It finds the member's siblings through [`Field::parent`].
    pub(super) const fn rule(self, rule: fn(&Field)) -> Self {
        Self { check: Check::Rule(rule), ..self }
    }
}

impl Field<'_, '_> {
    #[inline(never)]
    pub(super) fn apply(&self, table: &[Row]) {
        for row in table {
            if row.presence == Presence::Optional && !self.may_have(row.hash) {
                continue;
            }
            let member = self.get_hashed(row.name, row.hash);
            match row.presence {
                Presence::Optional if member.is_null() => {}
                Presence::Required if member.is_empty() => member.missing(""),
                Presence::Whole => row.check.run(self),
                _ => row.check.run(&member),
            }
        }
    }

    /// For members that exclude each other: checks the first that is given, and forbids the others. Returns whether
    /// there is one.
    #[inline(never)]
    pub(super) fn apply_first(&self, table: &[Row], detail: &str) -> bool {
        let mut has_one = false;
        for row in table.iter().filter(|row| self.may_have(row.hash)) {
            let member = self.get_hashed(row.name, row.hash);
            if has_one {
                member.forbid(detail);
            } else if !member.is_null() {
                has_one = true;
                row.check.run(&member);
            }
        }
        has_one
    }
}

impl Check {
    #[inline(never)]
    fn run(&self, field: &Field) {
        match *self {
            Self::None => {}
            Self::Forbidden(detail) => field.forbidden(detail),
            Self::Format(check) => _ = field.check(check),
            Self::OneOf(supported) => field.one_of(supported),
            Self::Between(least, most) => field.between(least, most),
            Self::NonNegative => field.non_negative(),
            Self::Members(table) => field.apply(table),
            Self::Items(table) => field.each().for_each(|item| item.apply(table)),
            Self::Rule(rule) => rule(field),
        }
    }
}
