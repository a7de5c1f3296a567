//! The report for a person: a line for each object, its violations below, and a summary.

use std::fmt::{self, Display};
use std::io;

use anstyle::Style;

use super::{BOLD, DIM, GREEN, Page, RED, Report, YELLOW, actor, explain};
use crate::admission::Operation;
use crate::check::finding::{Creation, Finding, Judgement, Summary, Verdict};

const PLAIN: Style = Style::new();

pub(super) fn write(page: &mut Page, report: &Report) -> io::Result<()> {
    let mut is_first = true;
    for finding in report.findings {
        if !report.quiet || finding.verdict() != Verdict::Admitted || finding.warning_count() > 0 {
            heading(page, finding)?;
            details(page, 1, finding)?;
            is_first = false;
        }
    }
    if !is_first {
        page.line(0, &[])?;
    }
    summary(page, report.summary)
}

fn word(verdict: Verdict) -> (Style, &'static str) {
    match verdict {
        Verdict::Admitted => (GREEN, "admitted"),
        Verdict::Skipped => (YELLOW, "skipped"),
        Verdict::Denied => (RED.bold(), "denied"),
        Verdict::Undecided => (RED.bold(), "undecided"),
    }
}

fn counted(count: impl Display, noun: &str) -> impl Display {
    let count = count.to_string();
    fmt::from_fn(move |out| write!(out, "{count} {noun}{}", if count == "1" { "" } else { "s" }))
}

fn heading(page: &mut Page, finding: &Finding) -> io::Result<()> {
    let (style, verdict) = word(finding.verdict());
    let mut more = String::new();
    if finding.own.operation == Operation::Update {
        more += " as an update";
    }
    if finding.verdict() == Verdict::Admitted && !finding.creations.is_empty() {
        let made =
            finding.creations.iter().map(|it| counted(it.wanted, &it.judgement.subject.kind).to_string());
        more += &format!(", with {}", made.collect::<Vec<_>>().join(", "));
    }
    let place = format!("{}: ", finding.source);
    page.line(
        0,
        &[(DIM, &place), (BOLD, &finding.own.subject), (PLAIN, &": "), (style, &verdict), (PLAIN, &more)],
    )
}

/// All that there is to say about an object and about what it creates.
pub(super) fn details(page: &mut Page, depth: usize, finding: &Finding) -> io::Result<()> {
    remarks(page, depth, &finding.own, finding.warnings(&finding.own))?;
    for creation in &finding.creations {
        let judgement = &creation.judgement;
        if judgement.verdict != Verdict::Admitted
            || finding.warnings(judgement).next().is_some()
            || judgement.explanation.is_some()
        {
            creation_heading(page, depth, creation)?;
            remarks(page, depth + 1, judgement, finding.warnings(judgement))?;
        }
    }
    Ok(())
}

fn creation_heading(page: &mut Page, depth: usize, creation: &Creation) -> io::Result<()> {
    let Creation { judgement, controller, wanted, admitted } = creation;
    let (style, verdict) = word(judgement.verdict);
    let share = match judgement.verdict {
        Verdict::Admitted if *wanted == 0 => "none for now".to_owned(),
        Verdict::Admitted => format!("{wanted} {verdict}"),
        _ => format!("{} of {wanted} {verdict}", wanted - admitted),
    };
    let subject = format!("{} {}", judgement.subject.kind, judgement.subject.name);
    page.line(depth, &[(BOLD, &subject), (PLAIN, &format_args!(", by {controller}: ")), (style, &share)])
}

fn remarks<'a>(
    page: &mut Page,
    depth: usize,
    judgement: &Judgement,
    mut warnings: impl Iterator<Item = &'a String>,
) -> io::Result<()> {
    if let Some(cause) = &judgement.cause {
        let (style, label) =
            if judgement.verdict == Verdict::Skipped { (YELLOW, "note") } else { (RED, "error") };
        page.message(depth, style, &label, cause)?;
    }
    for denial in &judgement.denials {
        page.message(depth, RED, &actor(&denial.plugin, &denial.source), &denial.status.message)?;
    }
    judgement.hint().iter().try_for_each(|hint| page.message(depth, DIM, &"hint", hint))?;
    warnings.try_for_each(|warning| page.message(depth, YELLOW, &"warning", warning))?;
    judgement.explanation.iter().try_for_each(|(steps, _)| explain::write(page, depth, steps))
}

fn summary(page: &mut Page, summary: &Summary) -> io::Result<()> {
    let Summary { objects, admitted, denied, undecided, skipped, violations, warnings, .. } = *summary;
    if !summary.webhooks_left_out.is_empty() {
        let names: Vec<_> = summary.webhooks_left_out.iter().map(|name| name.as_str()).collect();
        page.message(0, YELLOW, &"webhooks left out", &names.join(", "))?;
    }
    let mut text = format!("{}: {admitted} admitted, {denied} denied", counted(objects, "object"));
    for (count, verdict) in [(undecided, "undecided"), (skipped, "skipped")] {
        text.extend((count > 0).then(|| format!(", {count} {verdict}")));
    }
    for (count, noun) in [(violations, "violation"), (warnings, "warning")] {
        text.extend((count > 0).then(|| format!("; {}", counted(count, noun))));
    }
    page.line(0, &[(if denied + undecided > 0 { RED } else { GREEN }.bold(), &text)])
}
