//! `-o json`. docs/check.md describes the fields.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use crate::admission::{Denial, Step};
use crate::check::compare::{Difference, Side};
use crate::check::finding::{Creation, Finding};
use crate::check::input::Source;
use crate::check::judgement::{self, Audit, Judgement, ObjectRef, Remark, Verdict};
use crate::check::summary::{Run, Summary};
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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    creates: Vec<Created<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    differences: Vec<serde_json::Value>,
}

#[derive(Serialize)]
struct Created<'a> {
    controller: &'a str,
    wanted: i64,
    admitted: i64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stalls: bool,
    #[serde(flatten)]
    answer: Answer<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a> {
    #[serde(flatten)]
    subject: &'a ObjectRef,
    operation: &'a str,
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'a str>,
    violations: Vec<Violation<'a>>,
    warnings: Vec<&'a String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warning_lines: Vec<&'a Remark>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    audits: &'a [Audit],
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'a str>,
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
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    causes: &'a [Remark],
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

pub(super) fn write(out: &mut impl Write, run: &Run) -> io::Result<()> {
    let document = Document { objects: run.findings.iter().map(object).collect(), summary: &run.summary };
    writeln!(out, "{}", visible_json(serde_json::to_string_pretty(&document)?))
}

fn object(finding: &Finding) -> Object<'_> {
    let created = finding.creations.iter().map(|creation| {
        let Creation { ref judgement, controller, wanted, admitted, stalls } = *creation;
        Created { controller, wanted, admitted, stalls, answer: answer(finding, judgement) }
    });
    Object {
        source: &finding.source,
        answer: Answer { verdict: finding.verdict(), ..answer(finding, &finding.own) },
        unchanged: finding.is_unchanged,
        creates: created.collect(),
        differences: finding.differences.iter().map(difference).collect(),
    }
}

fn answer<'a>(finding: &'a Finding, judgement: &'a Judgement) -> Answer<'a> {
    let steps: Vec<_> = judgement.steps.iter().map(explained).collect();
    Answer {
        subject: &judgement.subject,
        operation: judgement.operation.as_str(),
        verdict: judgement.verdict,
        cause: judgement.cause.as_deref(),
        violations: judgement.violations.iter().map(violation).collect(),
        warnings: finding.warnings(judgement).map(|warning| &warning.message).collect(),
        warning_lines: finding.warnings(judgement).filter(|warning| warning.line.is_some()).collect(),
        audits: &judgement.audits,
        hint: judgement.hint.as_deref(),
        audit_annotations: &judgement.audit_annotations,
        webhooks_left_out: &judgement.webhooks_left_out,
        explanation: if steps.is_empty() {
            None
        } else {
            Some(Explanation { steps, object: &judgement.result })
        },
    }
}

fn violation(judgement::Violation { denial, causes }: &judgement::Violation) -> Violation<'_> {
    let Denial { status, plugin, source, phase } = denial;
    let phase = phase.as_str();
    Violation {
        plugin,
        source,
        phase,
        code: status.code,
        reason: &status.reason,
        message: &status.message,
        causes,
    }
}

fn difference(Difference { from, to, results }: &Difference) -> serde_json::Value {
    let side = |it: &Side| json!({"version": it.version, "verdict": it.verdict, "onlyHere": it.only_here});
    let results =
        results.iter().map(|(kind, old, new)| json!({"kind": kind, "patch": patch::diff(old, new)}));
    json!({"from": side(from), "to": side(to), "results": Vec::from_iter(results)})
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
