//! A whole run: its findings, their counts, and what it comes to.

use std::collections::BTreeSet;

use serde::Serialize;

use super::finding::Finding;
use super::judgement::Verdict;
use crate::api::KubernetesVersion;
use crate::object::Text;

/// What a run of `check` or `test` comes to, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Conclusion {
    Passed,
    Failed,
    Undecided,
}

pub(crate) struct Run {
    pub(super) findings: Vec<Finding>,
    pub(super) summary: Summary,
    pub(crate) conclusion: Conclusion,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary {
    pub(super) kubernetes_version: String,
    pub(super) objects: usize,
    pub(super) admitted: usize,
    pub(super) denied: usize,
    pub(super) undecided: usize,
    pub(super) skipped: usize,
    pub(super) violations: usize,
    pub(super) warnings: usize,
    pub(super) audits: usize,
    pub(super) webhooks_left_out: BTreeSet<Text>,
    /// A warning for each policy of the state that is another engine's.
    pub(super) not_enforced: Vec<String>,
    /// The kinds of which only the metadata was validated.
    pub(super) only_metadata_validated: BTreeSet<Text>,
    /// When releases are compared. All else is then of the last one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) comparison: Option<Comparison>,
}

#[derive(Serialize)]
pub(super) struct Comparison {
    pub(super) versions: Vec<String>,
    pub(super) differing: usize,
    /// How many objects a release admits, and the next one does not.
    pub(super) breaking: usize,
}

impl Run {
    pub(super) fn new(version: KubernetesVersion, findings: Vec<Finding>, not_enforced: Vec<String>) -> Self {
        let mut summary = Summary {
            kubernetes_version: version.to_string(),
            objects: findings.len(),
            warnings: not_enforced.len(),
            not_enforced,
            ..Summary::default()
        };
        findings.iter().for_each(|finding| summary.add(finding));
        let conclusion = match summary {
            Summary { undecided: 1.., .. } => Conclusion::Undecided,
            Summary { denied: 1.., .. } => Conclusion::Failed,
            _ => Conclusion::Passed,
        };
        Self { findings, summary, conclusion }
    }
}

impl Summary {
    fn add(&mut self, finding: &Finding) {
        match finding.verdict() {
            Verdict::Admitted => self.admitted += 1,
            Verdict::Skipped => self.skipped += 1,
            Verdict::Denied => self.denied += 1,
            Verdict::Undecided => self.undecided += 1,
        }
        for judgement in finding.judgements() {
            self.violations += judgement.violations.len();
            self.warnings += finding.warnings(judgement).count();
            self.audits += judgement.audits.len();
            self.webhooks_left_out.extend(judgement.webhooks_left_out.iter().cloned());
            if judgement.validates_only_metadata {
                self.only_metadata_validated.insert(judgement.subject.kind.clone());
            }
        }
    }
}
