//! What `check` learns about each object. Only [`Finding::admitted`] holds a Secret's values.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::iter::once;

use serde::Serialize;

use super::input::Source;
use crate::admission::{Denial, Operation, Step};
use crate::object::{Text, Value};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Admitted,
    Skipped,
    Denied,
    Undecided,
}

/// Names an object.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Subject {
    pub(super) api_version: Text,
    pub(super) kind: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub(super) namespace: Text,
    pub(super) name: Text,
}

/// Stands for the random end of a generated name, so that two runs give the same report.
pub(super) const ANY_SUFFIX: &str = "xxxxx";

impl Subject {
    pub(super) fn of(object: &Value) -> Self {
        let metadata = &object["metadata"];
        let name = match (object.name(), metadata["generateName"].text()) {
            ("", prefix) if !prefix.is_empty() => [prefix, ANY_SUFFIX].concat().into(),
            _ => metadata["name"].to_text(),
        };
        let (api_version, kind) = (object["apiVersion"].to_text(), object["kind"].to_text());
        Self { api_version, kind, namespace: metadata["namespace"].to_text(), name }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if self.kind.is_empty() { "object" } else { &self.kind })?;
        match (self.namespace.as_str(), self.name.as_str()) {
            (_, "") => Ok(()),
            ("", name) => write!(formatter, " {name}"),
            (namespace, name) => write!(formatter, " {namespace}/{name}"),
        }
    }
}

/// The answer to one request.
pub(super) struct Judgement {
    pub(super) subject: Subject,
    pub(super) operation: Operation,
    pub(super) verdict: Verdict,
    /// Why it is undecided or skipped.
    pub(super) cause: Option<String>,
    pub(super) denials: Vec<Denial>,
    pub(super) warnings: Vec<String>,
    pub(super) audit_annotations: BTreeMap<String, String>,
    pub(super) webhooks_left_out: Vec<Text>,
    /// With `--explain`, the steps and the object that they end in.
    pub(super) explanation: Option<(Vec<Step>, Value)>,
}

impl Judgement {
    pub(super) fn new(object: &Value, operation: Operation, verdict: Verdict) -> Self {
        Self {
            subject: Subject::of(object),
            operation,
            verdict,
            cause: None,
            denials: Vec::new(),
            warnings: Vec::new(),
            audit_annotations: BTreeMap::new(),
            webhooks_left_out: Vec::new(),
            explanation: None,
        }
    }

    pub(super) fn undecided(object: &Value, cause: impl ToString) -> Self {
        Self { cause: Some(cause.to_string()), ..Self::new(object, Operation::Create, Verdict::Undecided) }
    }

    pub(super) fn lacks_namespace(&self) -> bool {
        self.denials.iter().any(is_missing_namespace)
    }

    /// What the user can do, where the denial may be due to how `check` was run.
    pub(super) fn hint(&self) -> Option<&'static str> {
        if self.lacks_namespace() {
            return Some("put the Namespace first or in --state, or give --create-namespace");
        }
        let unreachable = |denial: &Denial| denial.status.message.contains("failed calling webhook");
        self.denials.iter().any(unreachable).then_some("--no-webhooks leaves webhooks out")
    }
}

pub(super) fn is_missing_namespace(denial: &Denial) -> bool {
    denial.status.reason == "NotFound" && denial.status.details["kind"].text() == "namespaces"
}

/// Objects that a controller will make from one template. One of them is judged for all.
pub(super) struct Creation {
    pub(super) judgement: Judgement,
    pub(super) controller: &'static str,
    pub(super) wanted: i64,
    pub(super) admitted: i64,
}

/// One manifest, and all that follows from it.
pub(super) struct Finding {
    pub(super) source: Source,
    pub(super) own: Judgement,
    pub(super) creations: Vec<Creation>,
    /// The object as admission leaves it, for `-o yaml`.
    pub(super) admitted: Option<Value>,
}

impl Finding {
    pub(super) fn alone(source: Source, own: Judgement) -> Self {
        Self { source, own, creations: Vec::new(), admitted: None }
    }

    pub(super) fn judgements(&self) -> impl Iterator<Item = &Judgement> {
        once(&self.own).chain(self.creations.iter().map(|creation| &creation.judgement))
    }

    pub(super) fn verdict(&self) -> Verdict {
        self.judgements().map(|judgement| judgement.verdict).fold(Verdict::Admitted, Verdict::max)
    }

    /// A judgement's warnings, less Pod Security's forecast of a denial that is reported itself.
    pub(super) fn warnings<'a>(&'a self, of: &'a Judgement) -> impl Iterator<Item = &'a String> {
        let comes_true = |forecast: &str| {
            let mut denials = self.judgements().flat_map(|judgement| &judgement.denials);
            denials.any(|denial| denial.status.message.ends_with(forecast))
        };
        of.warnings
            .iter()
            .filter(move |warning| !warning.strip_prefix("would violate ").is_some_and(comes_true))
    }

    pub(super) fn warning_count(&self) -> usize {
        self.judgements().flat_map(|judgement| self.warnings(judgement)).count()
    }
}

/// The counts of a whole run.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary {
    pub(super) objects: usize,
    pub(super) admitted: usize,
    pub(super) denied: usize,
    pub(super) undecided: usize,
    pub(super) skipped: usize,
    pub(super) violations: usize,
    pub(super) warnings: usize,
    pub(super) webhooks_left_out: BTreeSet<Text>,
}

impl Summary {
    pub(super) fn of(findings: &[Finding]) -> Self {
        let mut summary = Self { objects: findings.len(), ..Self::default() };
        for finding in findings {
            *match finding.verdict() {
                Verdict::Admitted => &mut summary.admitted,
                Verdict::Skipped => &mut summary.skipped,
                Verdict::Denied => &mut summary.denied,
                Verdict::Undecided => &mut summary.undecided,
            } += 1;
            summary.warnings += finding.warning_count();
            for judgement in finding.judgements() {
                summary.violations += judgement.denials.len();
                summary.webhooks_left_out.extend(judgement.webhooks_left_out.iter().cloned());
            }
        }
        summary
    }
}
