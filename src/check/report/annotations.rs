//! Findings as remarks on lines of files, for the formats that review tools show there.

use std::io;

use super::page::plain_text;
use super::{actor, text};
use crate::check::finding::Finding;
use crate::check::input::STANDARD_INPUT;
use crate::check::judgement::{Judgement, Verdict, Violation};
use crate::check::summary::Run;

#[derive(Clone, Copy)]
pub(super) enum Level {
    Error,
    Warning,
    Note,
}

pub(super) struct Annotation<'a> {
    pub(super) level: Level,
    /// The plugin or policy, or the kind of remark.
    pub(super) rule: String,
    pub(super) message: String,
    /// A file and a line in it.
    pub(super) place: Option<(&'a str, usize)>,
}

pub(super) fn of(run: &Run) -> io::Result<Vec<Annotation<'_>>> {
    let mut annotations = Vec::new();
    for finding in &run.findings {
        let mut add = |level, rule: &str, message: String, line| {
            let message = format!("{}: {message}", finding.own.subject);
            annotations.push(Annotation { level, rule: rule.into(), message, place: place(finding, line) });
        };
        for difference in &finding.differences {
            let level = if difference.breaks() { Level::Error } else { Level::Warning };
            let details = plain_text(|page| text::difference(page, difference))?;
            add(level, "release difference", format!("the releases differ\n{}", details.trim_end()), None);
        }
        if finding.differences.is_empty() {
            remarks(finding, &finding.own, "", &mut add);
            for creation in &finding.creations {
                let stall = if creation.stalls { "the rolling update is stalled at " } else { "" };
                let prefix = format!("{stall}its {}: ", creation.judgement.subject.kind);
                remarks(finding, &creation.judgement, &prefix, &mut add);
            }
        }
    }
    let caveats = plain_text(|page| text::caveats(page, &run.summary))?;
    annotations.extend(caveats.lines().map(|caveat| Annotation {
        level: Level::Warning,
        rule: "not judged".into(),
        message: caveat.into(),
        place: None,
    }));
    Ok(annotations)
}

fn remarks(
    finding: &Finding,
    of: &Judgement,
    prefix: &str,
    add: &mut impl FnMut(Level, &str, String, Option<usize>),
) {
    match &of.cause {
        Some(cause) if of.verdict == Verdict::Skipped => add(Level::Note, "skipped", cause.clone(), None),
        Some(cause) => add(Level::Error, "undecided", format!("{prefix}{cause}"), None),
        None => {}
    }
    let hint = of.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
    for Violation { denial, causes } in &of.violations {
        let rule = actor(&denial.plugin, &denial.source).to_string();
        if causes.is_empty() {
            add(Level::Error, &rule, format!("{prefix}{}{hint}", denial.status.message), None);
        }
        for cause in causes {
            add(Level::Error, &rule, format!("{prefix}{}", cause.message), cause.line);
        }
    }
    for warning in finding.warnings(of) {
        add(Level::Warning, "warning", format!("{prefix}{}", warning.message), warning.line);
    }
    for audit in &of.audits {
        let rule = actor("ValidatingAdmissionPolicy", &audit.policy).to_string();
        add(Level::Warning, &rule, format!("{prefix}audit: {audit}"), None);
    }
}

/// The lines of a rendered chart are in no file, so its findings go to the top of their template.
fn place(finding: &Finding, line: Option<usize>) -> Option<(&str, usize)> {
    let source = &finding.source;
    match source.file.as_deref()? {
        STANDARD_INPUT => Some((source.template.as_deref()?, 1)),
        file => Some((file.trim_start_matches("./"), line.or(source.line)?)),
    }
}
