//! Errors that show a whole struct, or how one has changed.

use std::fmt::{self, Display};
use std::io::Cursor;

use super::checks::supported_values;
use super::error::{MAX_SHOWN_BYTES, clipped, escape_as_go};
use super::resources::amount;
use super::{ErrorType, Field, diff};
use crate::api::release::Generated;
use crate::api::schema::InternalStruct;
use crate::object::Value;

/// A struct is printed up to this many bytes, and a larger one is not compared line by line.
const MAX_PRINTED_BYTES: usize = 256 * 1024;

/// The fields that hold quantities, or maps of them.
const QUANTITIES: &[&str] = &["capacity", "divisor", "limits", "overhead", "requests", "sizeLimit"];

/// Whether two values mean the same: `1Gi` is `1073741824`.
pub(super) fn same(a: &Value, b: &Value) -> bool {
    fn compare(a: &Value, b: &Value, is_quantity: bool) -> bool {
        match (a, b) {
            _ if a == b => true,
            (Value::String(_), Value::String(_)) => is_quantity && amount(a) == amount(b),
            (Value::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| compare(a, b, false))
            }
            (Value::Map(a), Value::Map(b)) => {
                let same_member = |((key, a), (other, b)): ((&crate::object::Text, _), _)| {
                    key == other && compare(a, b, is_quantity || QUANTITIES.contains(&key.as_str()))
                };
                a.len() == b.len() && a.iter().zip(b.iter()).all(same_member)
            }
            _ => false,
        }
    }
    compare(a, b, false)
}

impl Field<'_, '_> {
    /// The value as the struct of this name in the schema table, and whether that is all of it.
    fn print(&self, name: &str, value: &Value, indented: bool) -> (String, bool) {
        let layout =
            InternalStruct::of(self.run.api_type, name, &self.run.api_type.release.table(Generated::Layouts));
        debug_assert!(layout.is_some(), "{} does not use {name}", self.run.api_type.kind);
        let mut buffer = vec![0; MAX_PRINTED_BYTES];
        let mut cursor = Cursor::new(buffer.as_mut_slice());
        let is_whole = layout.is_some_and(|layout| layout.write(value, indented, &mut cursor).is_ok());
        let length = cursor.position() as usize;
        (escape_as_go(&String::from_utf8_lossy(buffer.split_at(length).0)), is_whole)
    }

    #[cold]
    pub(super) fn report_struct(&self, error_type: ErrorType, name: &str, detail: &dyn Display) {
        let message = fmt::from_fn(|out| {
            let shown = clipped(self.print(name, self.value, false).0, MAX_SHOWN_BYTES);
            match detail.to_string() {
                detail if detail.is_empty() => out.write_str(&shown),
                detail => write!(out, "{shown}: {detail}"),
            }
        });
        self.report(error_type, None, &message);
    }

    #[cold]
    pub(super) fn invalid_struct(&self, name: &str, detail: impl Display) {
        self.report_struct(ErrorType::Invalid, name, &detail);
    }

    pub(super) fn invalid_selector(&self, detail: &str) {
        self.invalid_struct("meta.v1.LabelSelector", detail);
    }

    pub(super) fn duplicate_struct(&self, name: &str) {
        self.report_struct(ErrorType::Duplicate, name, &"");
    }

    pub(super) fn unsupported_struct(&self, name: &str, supported: &[&str]) {
        self.report_struct(ErrorType::NotSupported, name, &supported_values(supported));
    }

    pub(super) fn immutable_struct(&self, name: &str, old: &Value) {
        if !same(self.value, old) {
            self.invalid_struct(name, "field is immutable");
        }
    }

    /// `Forbidden`, with a diff from the old value to this one.
    pub(super) fn forbid_change(&self, name: &str, old: &Value, detail: impl Display) {
        self.forbidden(fmt::from_fn(|out| {
            writeln!(out, "{detail}")?;
            match (self.print(name, old, true), self.print(name, self.value, true)) {
                ((before, true), (after, true)) => diff::unified(&before, &after, out),
                _ => Ok(()),
            }
        }));
    }
}
