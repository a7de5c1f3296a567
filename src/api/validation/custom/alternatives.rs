//! `anyOf`, `oneOf`, `allOf` and `not`. Nothing within them is excused for being unchanged.

use std::fmt::Display;

use super::walk::Walk;
use crate::api::open_api::OpenApi;
use crate::api::validation::FieldError;
use crate::object::{Value, quote};

struct Attempt {
    checks: usize,
    failures: usize,
    violations: Vec<FieldError>,
}

impl Walk<'_> {
    /// Checks a value against one alternative, apart from the rest.
    fn attempt(&mut self, value: &Value, schema: &OpenApi) -> Attempt {
        let worded = self.violations.len();
        let before = self.failures;
        let checks = self.value(value, schema, None);
        let failures = std::mem::replace(&mut self.failures, before) - before;
        Attempt { checks, failures, violations: self.violations.split_off(worded) }
    }

    fn adopt(&mut self, attempt: Option<Attempt>) -> usize {
        let Some(Attempt { checks, failures, violations }) = attempt else { return 0 };
        self.failures += failures;
        self.violations.extend(violations);
        checks
    }

    /// How many alternatives hold, up to `enough`, and the first that does or else the nearest.
    fn choose(&mut self, value: &Value, alternatives: &[OpenApi], enough: usize) -> (usize, Option<Attempt>) {
        let mut valid = 0;
        let mut best: Option<Attempt> = None;
        for alternative in alternatives {
            let attempt = self.attempt(value, alternative);
            let holds = attempt.failures == 0;
            if valid == 0 && (holds || best.as_ref().is_none_or(|best| attempt.checks > best.checks)) {
                best = Some(attempt);
            }
            valid += usize::from(holds);
            if valid == enough {
                break;
            }
        }
        (valid, best)
    }

    fn must(&mut self, what: impl Display) {
        self.add(|name| FieldError::invalid("", "", format_args!("{} must {what}", quote(name))));
    }

    pub(super) fn alternatives(&mut self, value: &Value, schema: &OpenApi) -> usize {
        let mut checks = 0;
        if !schema.any_of.is_empty() {
            let (valid, best) = self.choose(value, &schema.any_of, 1);
            if valid == 0 {
                self.must("validate at least one schema (anyOf)");
            }
            checks += self.adopt(best);
        }
        if !schema.one_of.is_empty() {
            const ONE: &str = "validate one and only one schema (oneOf). Found";
            let (valid, best) = self.choose(value, &schema.one_of, usize::MAX);
            match valid {
                0 => self.must(format_args!("{ONE} none valid")),
                1 => {}
                _ => self.must(format_args!("{ONE} {valid} valid alternatives")),
            }
            checks += self.adopt(best.filter(|_| valid < 2));
        }
        let mut valid = 0;
        for part in &schema.all_of {
            let failures = self.failures;
            checks += self.value(value, part, None);
            valid += usize::from(self.failures == failures);
        }
        if valid < schema.all_of.len() {
            self.must(format_args!(
                "validate all the schemas (allOf){}",
                if valid == 0 { ". None validated" } else { "" }
            ));
        }
        if schema.not.as_ref().is_some_and(|not| self.attempt(value, not).failures == 0) {
            self.must("not validate the schema (not)");
        }
        checks
    }
}
