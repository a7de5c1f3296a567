//! `--coverage`: which policies, match conditions and validations the cases have made both pass and fail.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use crate::admission::{Decision, Outcome, PolicyRun};
use crate::object::{Text, Value};
use crate::state::kind::{MUTATING_POLICY, VALIDATING_POLICY};
use crate::state::{Kind, Origin, Store, Stored};

/// By the place and title of the policy, which are the same whichever suite loads it.
#[derive(Default)]
pub(super) struct Coverage(BTreeMap<(PathBuf, usize, String), Policy>);

struct Policy {
    place: String,
    stored: Arc<Stored>,
    whole: Seen,
    conditions: Vec<Seen>,
    validations: Vec<Seen>,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    yes: bool,
    no: bool,
}

impl Seen {
    fn note(&mut self, holds: bool) {
        self.yes |= holds;
        self.no |= !holds;
    }
}

/// Something that no case has made go both ways.
#[derive(Serialize)]
pub(super) struct Gap {
    pub(super) place: String,
    pub(super) policy: String,
    /// Empty for the policy itself.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) part: String,
    pub(super) never: String,
}

impl Coverage {
    pub(super) fn enlist(&mut self, store: &Store) {
        for stored in [VALIDATING_POLICY, MUTATING_POLICY].iter().flat_map(|kind| store.all(&kind.key)) {
            self.entry(stored);
        }
    }

    fn entry(&mut self, stored: Arc<Stored>) -> Option<&mut Policy> {
        let Origin::File { path, line, .. } = stored.origin() else { return None };
        let file = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
        let unseen = |field: &str| vec![Seen::default(); stored["spec"][field].items().len()];
        Some(self.0.entry((file, *line, title(&stored))).or_insert_with(|| Policy {
            place: stored.origin().to_string(),
            stored: stored.clone(),
            whole: Seen::default(),
            conditions: unseen("matchConditions"),
            validations: unseen("validations"),
        }))
    }

    fn named(&mut self, store: &Store, kind: &Kind, name: &str) -> Option<&mut Policy> {
        self.entry(store.get(&kind.key, "", name)?)
    }

    pub(super) fn record(&mut self, store: &Store, decision: &Decision) {
        self.enlist(store);
        for run in &decision.policy_runs {
            let kind = if run.mutates { MUTATING_POLICY } else { VALIDATING_POLICY };
            if let Some(policy) = self.named(store, &kind, &run.policy) {
                policy.record(run);
            }
        }
        // The second pass finds done what the first one did.
        for step in decision.steps.iter().filter(|it| it.plugin == MUTATING_POLICY.key.kind && it.round == 0)
        {
            if let Some(policy) = self.named(store, &MUTATING_POLICY, &step.source)
                && matches!(step.outcome, Outcome::Mutated | Outcome::Passed | Outcome::Skipped)
            {
                policy.whole.note(step.outcome == Outcome::Mutated);
            }
        }
    }

    /// The gaps, and how many parts there are in all.
    pub(super) fn gaps(&self) -> (Vec<Gap>, usize) {
        let mut gaps = Vec::new();
        let mut parts = 0;
        for policy in self.0.values() {
            let mut add = |part: String, seen: Seen, yes: &str, no: &str| {
                parts += 1;
                let never = match (seen.yes, seen.no) {
                    (true, true) => return,
                    (true, false) => no.to_owned(),
                    (false, true) => yes.to_owned(),
                    (false, false) => format!("{yes} or {no}"),
                };
                let name = title(&policy.stored);
                gaps.push(Gap { place: policy.place.clone(), policy: name, part, never });
            };
            let spec = &policy.stored["spec"];
            if !spec["mutations"].is_null() {
                add(String::new(), policy.whole, "changed an object", "left one alone");
            } else if !policy.validations.is_empty() {
                add(String::new(), policy.whole, "passed", "failed");
            }
            for (condition, seen) in spec["matchConditions"].items().iter().zip(&policy.conditions) {
                add(format!("match condition {}", condition["name"].text()), *seen, "true", "false");
            }
            for ((index, validation), seen) in (0..).zip(spec["validations"].items()).zip(&policy.validations)
            {
                add(format!("validation {index} ({})", gist(validation)), *seen, "passed", "failed");
            }
        }
        (gaps, parts)
    }
}

impl Policy {
    fn record(&mut self, run: &PolicyRun) {
        // An error may have kept the others from running.
        if run.failures.iter().any(|failure| failure.validation.is_none()) {
            return;
        }
        for (condition, seen) in
            self.stored["spec"]["matchConditions"].items().iter().zip(&mut self.conditions)
        {
            let holds =
                run.unmet_condition.as_ref().is_none_or(|unmet: &Text| *unmet != condition["name"].text());
            seen.note(holds);
            if !holds {
                return;
            }
        }
        if run.mutates {
            return;
        }
        for (index, seen) in self.validations.iter_mut().enumerate() {
            seen.note(!run.failures.iter().any(|failure| failure.validation == Some(index)));
        }
        self.whole.note(run.failures.is_empty());
    }
}

fn title(policy: &Value) -> String {
    format!("{} {}", policy["kind"].text(), policy.name())
}

/// The start of its expression, on one line.
fn gist(validation: &Value) -> String {
    const LONGEST: usize = 60;
    let expression = Vec::from_iter(validation["expression"].text().split_whitespace()).join(" ");
    let (start, rest) = expression.split_at(expression.floor_char_boundary(LONGEST));
    if rest.is_empty() { start.into() } else { format!("{start}...") }
}
