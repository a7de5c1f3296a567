//! One check of a value against a schema: where it is, and what it has found. Its findings are kept apart from the
//! object's, since ratcheting and alternatives take some back.

use std::fmt::Display;

use crate::api::Release;
use crate::api::validation::error::clipped;
use crate::api::validation::{ErrorType, FieldError};
use crate::object::{Value, quote};

/// No more are worded. That is past what a reply lists.
const MOST_VIOLATIONS: usize = 1024;
pub(super) const LONGEST_PATH: usize = 1024;

pub(super) struct Walk<'r> {
    /// The path from the value under validation, as messages have it.
    pub(super) name: String,
    pub(super) release: &'r Release,
    pub(super) violations: Vec<FieldError>,
    /// With those that were not worded.
    pub(super) failures: usize,
    /// Kubernetes holds a CRD's default to `type` alone, and not to `x-kubernetes-int-or-string`.
    pub(super) is_default: bool,
}

impl<'r> Walk<'r> {
    pub(super) fn new(release: &'r Release) -> Self {
        Self { name: String::new(), release, violations: Vec::new(), failures: 0, is_default: false }
    }

    pub(super) fn name(&self) -> String {
        clipped(&self.name, LONGEST_PATH)
    }

    pub(super) fn add(&mut self, error: impl FnOnce(&str) -> FieldError) {
        self.failures += 1;
        if self.violations.len() < MOST_VIOLATIONS {
            self.violations.push(error(&self.name()));
        }
    }

    pub(super) fn report(&mut self, error_type: ErrorType, value: Option<&Value>, detail: impl Display) {
        self.add(|name| FieldError::new(error_type, name, value, detail));
    }

    /// `NAME in body should ...`.
    pub(super) fn should(&mut self, value: &Value, what: impl Display) {
        self.add(|name| {
            FieldError::new(
                ErrorType::Invalid,
                name,
                Some(value),
                format_args!("{name} in body should {what}"),
            )
        });
    }

    /// An error that has no field of its own.
    pub(super) fn of_the_whole(&mut self, detail: impl Display) {
        self.add(|_| FieldError::invalid("", "", detail));
    }

    pub(super) fn invalid(&mut self, value: &Value, detail: impl Display) {
        self.report(ErrorType::Invalid, Some(value), detail);
    }

    pub(super) fn wrong_type(&mut self, wanted: &str, found: &str) {
        self.add(|name| {
            let detail = format_args!("{name} in body must be of type {wanted}: {}", quote(found));
            FieldError::new(ErrorType::TypeInvalid, name, Some(&found.into()), detail)
        });
    }
}
