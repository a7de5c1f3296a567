//! Holds what was observed against what a case expects.

use super::fields;
use super::format::{Expect, Verdict};
use super::observe::{Observed, rule};
use crate::admission::Denial;
use crate::object::{Value, document};

/// One field of `expect` that does not hold.
pub(super) struct Mismatch {
    pub(super) field: &'static str,
    /// Null for what is absent.
    pub(super) expected: Value,
    pub(super) actual: Value,
}

impl Expect {
    pub(super) fn mismatches(&self, observed: &Observed) -> Vec<Mismatch> {
        let mut mismatches = Vec::new();
        let mut compare = |field, expected: Value, actual: Value| {
            if expected != actual {
                mismatches.push(Mismatch { field, expected, actual });
            }
        };
        compare("verdict", document!(self.verdict), document!(observed.verdict()));

        // The chain goes on after a denial, so the rule under test need not be the first to deny.
        let is_named =
            |denial: &&Denial| self.by.as_ref().is_none_or(|by| *by == denial.source || *by == denial.plugin);
        let mut named: Vec<_> = observed.denials.iter().filter(is_named).collect();
        if named.is_empty() || self.verdict == Verdict::Admitted {
            named = observed.denials.iter().collect();
            compare("by", document!(self.by), document!(named.first().map(|it| rule(it))));
        }
        let messages = || named.iter().map(|denial| &denial.status.message);
        let is_said = match &self.message {
            Some(part) => messages().any(|message| message.contains(part)),
            None => self.verdict == Verdict::Denied,
        };
        if !is_said {
            compare("message", document!(self.message), document!(messages().next()));
        }

        let errors = self.errors.as_deref().unwrap_or_default();
        compare("errors", document!(errors), as_expected(errors, &observed.errors));
        if let Some(warnings) = &self.warnings {
            compare("warnings", document!(warnings), as_expected(warnings, &observed.warnings));
        }
        if let Some(annotations) = &self.annotations {
            let found = annotations.iter().filter_map(|(key, part)| {
                let value = observed.annotations.get(key)?;
                Some((key.as_str(), if value.contains(part) { part.as_str() } else { value.as_str() }))
            });
            compare("annotations", document!(annotations), Value::Map(found.collect()));
        }
        match (&self.mutated, &observed.before_rules) {
            (None, _) | (Some(Value::Bool(true)), Some(_)) => {}
            (Some(flag @ Value::Bool(_)), None) => compare("mutated", flag.clone(), false.into()),
            (Some(Value::Bool(false)), Some(before)) => {
                compare("mutated", false.into(), fields::changed(before, &observed.object));
            }
            (Some(wanted), _) => {
                compare("mutated", wanted.clone(), fields::project(&observed.object, wanted))
            }
        }
        mismatches
    }
}

/// The texts, with the expected part in place of each that holds one, so that a diff shows only the others.
fn as_expected(parts: &[String], texts: &[String]) -> Value {
    let mut left: Vec<_> = texts.iter().collect();
    let mut found = Vec::new();
    for part in parts {
        // A short part must not use up the text that a longer one needs.
        let is_needed =
            |text: &str| parts.iter().any(|other| other.len() > part.len() && text.contains(other));
        let holders = (0..).zip(&left).filter(|(_, text)| text.contains(part));
        if let Some((index, _)) = holders.min_by_key(|(_, text)| is_needed(text)) {
            left.remove(index);
            found.push(part);
        }
    }
    found.into_iter().chain(left).map(String::as_str).collect()
}
