//! `-o junit`: a test case for each object or case, which fails if it is denied and errs if it is undecided.

use std::fmt::Display;
use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite, XmlString};

use super::page::plain_text;
use super::{Layout, text};
use crate::check::compare::Difference;
use crate::check::finding::Finding;
use crate::check::input::Source;
use crate::check::judgement::Verdict;
use crate::check::summary::Run;
use crate::object::visible;

pub(super) fn write_run(out: &mut impl Write, run: &Run, layout: Layout) -> io::Result<()> {
    let cases = run.findings.iter().map(|finding| case_of(finding, layout)).collect::<io::Result<_>>()?;
    write(out, "admitd check", cases, &plain_text(|page| text::caveats(page, &run.summary))?)
}

fn case_of(finding: &Finding, layout: Layout) -> io::Result<TestCase> {
    let status = match finding.verdict() {
        _ if finding.differences.iter().any(Difference::breaks) => {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        }
        _ if !finding.differences.is_empty() => TestCaseStatus::success(),
        Verdict::Admitted => TestCaseStatus::success(),
        Verdict::Skipped => TestCaseStatus::skipped(),
        Verdict::Denied => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Undecided => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let cause = finding.judgements().find_map(|judgement| judgement.cause.as_ref());
    let denial = finding.judgements().find_map(|judgement| judgement.denials().next());
    let message = cause.or(denial.map(|denial| &denial.status.message)).map_or("", String::as_str);
    let details = plain_text(|page| text::details(page, finding, layout))?;
    Ok(case(&finding.own.subject, &finding.source, status, message, &details))
}

/// `details` are the lines of a page.
pub(in crate::check) fn case(
    name: impl Display,
    source: &Source,
    mut status: TestCaseStatus,
    message: &str,
    details: &str,
) -> TestCase {
    let details =
        if details.is_empty() { None } else { Some(lines(&format!("{}\n{details}", visible(source)))) };
    let mut output = None;
    if matches!(status, TestCaseStatus::Success { .. }) {
        output = details;
    } else {
        status.set_message(attribute(message)).set_description(details.unwrap_or_else(|| "".into()));
    }
    let mut case = TestCase::new(attribute(name), status);
    let file = attribute(source.file.as_deref().unwrap_or("cluster"));
    if let Some(line) = source.line {
        case.extra.extend([("file".into(), file.clone()), ("line".into(), line.to_string().into())]);
    }
    case.classname = Some(file);
    case.system_out = output;
    case
}

pub(in crate::check) fn write(
    out: &mut impl Write,
    name: &str,
    cases: Vec<TestCase>,
    remarks: &str,
) -> io::Result<()> {
    let mut suite = TestSuite::new(name);
    suite.add_test_cases(cases);
    if !remarks.is_empty() {
        suite.set_system_out(lines(remarks));
    }
    let mut report = Report::new(name);
    report.add_test_suite(suite);
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

/// A parser would turn a line break into a blank, and a terminal would obey the other control characters.
fn attribute(text: impl Display) -> XmlString {
    lines(&visible(text).to_string())
}

/// XML cannot hold these two at all.
fn lines(text: &str) -> XmlString {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").into()
}
