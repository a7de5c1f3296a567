//! `-o json`. docs/check.md describes the fields.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use crate::admission::{Denial, Step};
use crate::check::finding::{Creation, Finding, Judgement, Subject, Summary, Verdict};
use crate::check::input::Source;
use crate::object::{Text, Value, patch, visible_json};

#[derive(Serialize)]
struct Document<'a> {
    objects: Vec<Object<'a>>,
    summary: &'a Summary,
}

#[derive(Serialize)]
struct Object<'a> {
    #[serde(flatten)]
    source: &'a Source,
    #[serde(flatten)]
    answer: Answer<'a>,
    creates: Vec<Created<'a>>,
}

#[derive(Serialize)]
struct Created<'a> {
    controller: &'a str,
    wanted: i64,
    admitted: i64,
    #[serde(flatten)]
    answer: Answer<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    #[serde(flatten)]
    subject: &'a Subject,
    operation: &'a str,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'a str>,
    violations: Vec<Violation<'a>>,
    warnings: Vec<&'a String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: &'a BTreeMap<String, String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    webhooks_left_out: &'a [Text],
    #[serde(flatten)]
    explanation: Option<Explanation<'a>>,
}

#[derive(Serialize)]
struct Violation<'a> {
    plugin: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    source: &'a str,
    phase: &'a str,
    code: i32,
    reason: &'a str,
    message: &'a str,
}

#[derive(Serialize)]
struct Explanation<'a> {
    steps: Vec<Explained<'a>>,
    object: &'a Value,
}

#[derive(Serialize)]
struct Explained<'a> {
    plugin: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    source: &'a str,
    phase: &'a str,
    round: u32,
    outcome: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    detail: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<Vec<patch::Operation>>,
}

pub(super) fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let document =
        Document { objects: report.findings.iter().map(object).collect(), summary: report.summary };
    writeln!(out, "{}", visible_json(serde_json::to_string_pretty(&document)?))
}

fn object(finding: &Finding) -> Object<'_> {
    let created = finding.creations.iter().map(|Creation { judgement, controller, wanted, admitted }| {
        Created { controller, wanted: *wanted, admitted: *admitted, answer: answer(finding, judgement) }
    });
    let answer = Answer { verdict: finding.verdict(), ..answer(finding, &finding.own) };
    Object { source: &finding.source, answer, creates: created.collect() }
}

fn answer<'a>(finding: &'a Finding, judgement: &'a Judgement) -> Answer<'a> {
    Answer {
        subject: &judgement.subject,
        operation: judgement.operation.as_str(),
        verdict: judgement.verdict,
        cause: judgement.cause.as_deref(),
        violations: judgement.denials.iter().map(violation).collect(),
        warnings: finding.warnings(judgement).collect(),
        audit_annotations: &judgement.audit_annotations,
        webhooks_left_out: &judgement.webhooks_left_out,
        explanation: (judgement.explanation.as_ref())
            .map(|(steps, object)| Explanation { steps: steps.iter().map(explained).collect(), object }),
    }
}

fn violation(Denial { status, plugin, source, phase }: &Denial) -> Violation<'_> {
    let (code, reason, message) = (status.code, &status.reason, &status.message);
    Violation { plugin, source, phase: phase.as_str(), code, reason, message }
}

fn explained(step: &Step) -> Explained<'_> {
    Explained {
        plugin: &step.plugin,
        source: &step.source,
        phase: step.phase.as_str(),
        round: step.round + 1,
        outcome: super::explain::word(step.outcome),
        detail: &step.detail,
        patch: step.change.as_ref().map(|(before, after)| patch::diff(before, after)),
    }
}
