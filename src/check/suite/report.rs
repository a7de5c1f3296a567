//! Writes the results of a test run.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCaseStatus};
use serde_json::json;

use super::coverage::{Coverage, Gap};
use super::expect::Mismatch;
use super::{CaseOutcome, CaseResult, TestRun};
use crate::check::Conclusion;
use crate::check::report::page::{
    self, BOLD, DIM, GREEN, PLAIN, Page, RED, YELLOW, counted, has_colour, plain_text,
};
use crate::check::report::{diff, junit};
use crate::object::{Value, visible_json};

#[derive(Clone, Copy)]
pub(crate) enum TestFormat {
    /// With `quiet`, it leaves out the cases that pass.
    Text {
        quiet: bool,
    },
    Json,
    Junit,
}

impl CaseOutcome {
    fn word(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Updated => "updated",
            Self::Failed(_) => "failed",
            Self::Undecided(_) => "undecided",
        }
    }
}

impl TestRun {
    pub(crate) fn print(&self, format: TestFormat) -> io::Result<()> {
        page::print(|out| match format {
            TestFormat::Text { quiet } => {
                self.write_text(&mut Page::new(out, has_colour(&io::stdout())), quiet)
            }
            TestFormat::Json => self.write_json(out),
            TestFormat::Junit => self.write_junit(out),
        })
    }

    fn count(&self, word: &str) -> usize {
        self.results.iter().filter(|result| result.outcome.word() == word).count()
    }

    fn write_text(&self, page: &mut Page, quiet: bool) -> io::Result<()> {
        let shown = Vec::from_iter(
            self.results.iter().filter(|it| !quiet || !matches!(it.outcome, CaseOutcome::Passed)),
        );
        for CaseResult { name, source, outcome } in &shown {
            let style = match outcome {
                CaseOutcome::Passed => GREEN,
                CaseOutcome::Updated => YELLOW,
                CaseOutcome::Failed(_) | CaseOutcome::Undecided(_) => RED.bold(),
            };
            page.line(
                0,
                &[(DIM, &format_args!("{source}: ")), (BOLD, name), (PLAIN, &": "), (style, &outcome.word())],
            )?;
            details(page, outcome)?;
        }
        if !shown.is_empty() {
            page.line(0, &[])?;
        }
        self.write_coverage(page)?;
        let tests = counted(self.results.len(), "test");
        let mut text = format!("{tests}: {} passed, {} failed", self.count("passed"), self.count("failed"));
        for word in ["updated", "undecided"].into_iter().filter(|word| self.count(word) > 0) {
            text += &format!(", {} {word}", self.count(word));
        }
        page.line(0, &[(if self.conclusion() == Conclusion::Passed { GREEN } else { RED }.bold(), &text)])
    }

    fn write_coverage(&self, page: &mut Page) -> io::Result<()> {
        let Some((gaps, parts)) = self.coverage.as_ref().map(Coverage::gaps) else { return Ok(()) };
        for Gap { place, policy, part, never } in &gaps {
            let part = if part.is_empty() { String::new() } else { format!(", {part}") };
            let place = format!("{place}: ");
            page.line(
                0,
                &[(DIM, &place), (BOLD, policy), (PLAIN, &part), (YELLOW, &format_args!(": never {never}"))],
            )?;
        }
        let covered = parts - gaps.len();
        page.line(
            0,
            &[(
                PLAIN,
                &format_args!("coverage: {covered} of {parts} policies, match conditions and validations"),
            )],
        )
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let case = |CaseResult { name, source, outcome }: &CaseResult| {
            let mut case =
                json!({"name": name, "file": source.file, "line": source.line, "result": outcome.word()});
            let detail = match outcome {
                CaseOutcome::Failed(mismatches) => {
                    let each = |it: &Mismatch| json!({"field": it.field, "expected": it.expected, "actual": it.actual});
                    Some(("mismatches".into(), mismatches.iter().map(each).collect()))
                }
                CaseOutcome::Undecided(cause) => Some(("cause".into(), json!(cause))),
                CaseOutcome::Passed | CaseOutcome::Updated => None,
            };
            if let Some(members) = case.as_object_mut() {
                members.extend(detail);
            }
            case
        };
        let counts =
            ["passed", "failed", "updated", "undecided"].map(|word| (word.into(), self.count(word).into()));
        let coverage = self.coverage.as_ref().map(Coverage::gaps);
        let document = json!({
            "cases": Vec::from_iter(self.results.iter().map(case)),
            "summary": serde_json::Map::from_iter(counts),
            "coverage": coverage.map(|(gaps, parts)| json!({"parts": parts, "gaps": gaps})),
        });
        writeln!(out, "{}", visible_json(serde_json::to_string_pretty(&document)?))
    }

    fn write_junit(&self, out: &mut impl Write) -> io::Result<()> {
        let mut cases = Vec::new();
        for CaseResult { name, source, outcome } in &self.results {
            let (status, message) = match outcome {
                CaseOutcome::Passed | CaseOutcome::Updated => (TestCaseStatus::success(), String::new()),
                CaseOutcome::Failed(mismatches) => {
                    let fields = Vec::from_iter(mismatches.iter().map(|it| it.field)).join(", ");
                    (
                        TestCaseStatus::non_success(NonSuccessKind::Failure),
                        format!("not as expected: {fields}"),
                    )
                }
                CaseOutcome::Undecided(cause) => {
                    (TestCaseStatus::non_success(NonSuccessKind::Error), cause.clone())
                }
            };
            cases.push(junit::case(
                name,
                source,
                status,
                &message,
                &plain_text(|page| details(page, outcome))?,
            ));
        }
        junit::write(out, "admitd test", cases, &plain_text(|page| self.write_coverage(page))?)
    }
}

fn details(page: &mut Page, outcome: &CaseOutcome) -> io::Result<()> {
    match outcome {
        CaseOutcome::Passed | CaseOutcome::Updated => Ok(()),
        CaseOutcome::Undecided(cause) => page.message(1, RED, &"error", cause),
        CaseOutcome::Failed(mismatches) => {
            page.line(1, &[(RED, &"- expected"), (PLAIN, &", "), (GREEN, &"+ actual")])?;
            mismatches.iter().try_for_each(|Mismatch { field, expected, actual }| {
                let side = |value: &Value| {
                    Value::Map([(*field, value.clone())].into_iter().filter(|_| !value.is_null()).collect())
                };
                diff::write(page, 1, &side(expected), &side(actual))
            })
        }
    }
}
