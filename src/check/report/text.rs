//! The report for a person: a line for each object, its violations below, and a summary.

use std::collections::BTreeSet;
use std::io;

use anstyle::Style;

use super::page::{BOLD, DIM, GREEN, PLAIN, Page, RED, YELLOW, counted};
use super::{Layout, actor, diff, explain};
use crate::admission::Operation;
use crate::check::compare::Difference;
use crate::check::finding::{Creation, Finding};
use crate::check::judgement::{Judgement, Verdict, Violation};
use crate::check::summary::{Comparison, Run, Summary};
use crate::object::Text;

pub(super) fn write(page: &mut Page, run: &Run, layout: Layout) -> io::Result<()> {
    let mut is_empty = true;
    for finding in &run.findings {
        let has_remarks = finding.judgements().any(|it| finding.has_remarks(it));
        if !layout.quiet || has_remarks || !finding.differences.is_empty() {
            heading(page, finding)?;
            details(page, finding, layout)?;
            is_empty = false;
        }
    }
    if !is_empty {
        page.line(0, &[])?;
    }
    caveats(page, &run.summary)?;
    totals(page, &run.summary)
}

pub(super) fn word(verdict: Verdict) -> (Style, &'static str) {
    match verdict {
        Verdict::Admitted => (GREEN, "admitted"),
        Verdict::Skipped => (YELLOW, "skipped"),
        Verdict::Denied => (RED.bold(), "denied"),
        Verdict::Undecided => (RED.bold(), "undecided"),
    }
}

fn heading(page: &mut Page, finding: &Finding) -> io::Result<()> {
    let (style, verdict) = word(finding.verdict());
    let mut more = String::new();
    if let Some(last) = finding.differences.last() {
        more += &format!(" by {}", last.to.version);
    } else if finding.is_unchanged {
        more += " as unchanged";
    } else if finding.own.operation == Operation::Update {
        more += " as an update";
    }
    let made = finding.creations.iter().filter(|it| it.wanted > 0 && finding.verdict() == Verdict::Admitted);
    let made: Vec<_> = made.map(|it| counted(it.wanted, &it.judgement.subject.kind).to_string()).collect();
    if !made.is_empty() {
        more += &format!(", with {}", made.join(", "));
    }
    let place = format!("{}: ", finding.source);
    page.line(
        0,
        &[(DIM, &place), (BOLD, &finding.own.subject), (PLAIN, &": "), (style, &verdict), (PLAIN, &more)],
    )
}

/// All that there is to say about an object and about what it creates.
pub(super) fn details(page: &mut Page, finding: &Finding, layout: Layout) -> io::Result<()> {
    if !finding.differences.is_empty() {
        return finding.differences.iter().try_for_each(|it| difference(page, it));
    }
    remarks(page, 1, finding, &finding.own, layout)?;
    for creation in &finding.creations {
        if finding.has_remarks(&creation.judgement) || !creation.judgement.steps.is_empty() {
            creation_heading(page, creation)?;
            remarks(page, 2, finding, &creation.judgement, layout)?;
        }
    }
    Ok(())
}

pub(super) fn difference(page: &mut Page, Difference { from, to, results }: &Difference) -> io::Result<()> {
    for side in [from, to] {
        let (style, verdict) = word(side.verdict);
        page.line(1, &[(BOLD, &side.version), (PLAIN, &": "), (style, &verdict)])?;
        side.only_here.iter().try_for_each(|remark| page.line(2, &[(PLAIN, remark)]))?;
    }
    for (kind, before, after) in results {
        page.line(2, &[(PLAIN, &format_args!("the {kind} differs:"))])?;
        diff::write(page, 3, before, after)?;
    }
    Ok(())
}

fn creation_heading(page: &mut Page, creation: &Creation) -> io::Result<()> {
    let Creation { judgement, controller, wanted, admitted, stalls } = creation;
    let (style, verdict) = word(judgement.verdict);
    let share = match judgement.verdict {
        Verdict::Admitted if *wanted == 0 => "none for now".to_owned(),
        Verdict::Admitted => format!("{wanted} {verdict}"),
        _ if *stalls => format!("the rolling update is stalled at {admitted} of {wanted}"),
        _ => format!("{} of {wanted} {verdict}", wanted - admitted),
    };
    let subject = format!("{} {}", judgement.subject.kind, judgement.subject.name);
    page.line(1, &[(BOLD, &subject), (PLAIN, &format_args!(", by {controller}: ")), (style, &share)])
}

fn remarks(
    page: &mut Page,
    depth: usize,
    finding: &Finding,
    of: &Judgement,
    layout: Layout,
) -> io::Result<()> {
    match &of.cause {
        Some(cause) if of.verdict == Verdict::Skipped => page.message(depth, YELLOW, &"note", cause)?,
        Some(cause) => page.message(depth, RED, &"error", cause)?,
        None => {}
    }
    for Violation { denial, causes } in &of.violations {
        let actor = actor(&denial.plugin, &denial.source);
        if causes.is_empty() {
            page.message(depth, RED, &actor, &denial.status.message)?;
        } else {
            page.message(
                depth,
                RED,
                &actor,
                &format!("{} {:?} is invalid", of.subject.kind, of.subject.name),
            )?;
            causes.iter().try_for_each(|cause| page.line(depth + 1, &[(PLAIN, cause)]))?;
        }
    }
    if let Some(hint) = &of.hint {
        page.message(depth, DIM, &"hint", hint)?;
    }
    for warning in finding.warnings(of) {
        page.message(depth, YELLOW, &"warning", &warning.to_string())?;
    }
    for audit in &of.audits {
        page.message(depth, YELLOW, &"audit", &audit.to_string())?;
    }
    explain::write(page, depth, of, layout.every_step)
}

/// What the run has not judged.
pub(super) fn caveats(page: &mut Page, summary: &Summary) -> io::Result<()> {
    for warning in &summary.not_enforced {
        page.message(0, YELLOW.bold(), &"warning", warning)?;
    }
    let mut list = |label: &str, names: &BTreeSet<Text>| {
        let names: Vec<_> = names.iter().map(Text::as_str).collect();
        if names.is_empty() { Ok(()) } else { page.message(0, YELLOW, &label, &names.join(", ")) }
    };
    list("webhooks left out", &summary.webhooks_left_out)?;
    list("only the metadata is validated of", &summary.only_metadata_validated)
}

pub(super) fn totals(page: &mut Page, summary: &Summary) -> io::Result<()> {
    let Summary { admitted, denied, undecided, skipped, .. } = *summary;
    let mut text = format!("{}: ", counted(summary.objects, "object"));
    let mut is_bad = denied + undecided > 0;
    if let Some(Comparison { versions, differing, breaking }) = &summary.comparison {
        page.line(0, &[(DIM, &format_args!("as Kubernetes {}", versions.join(", ")))])?;
        text += &format!("{differing} differ, {breaking} no longer admitted");
        is_bad = *breaking > 0;
    } else {
        page.line(0, &[(DIM, &format_args!("as Kubernetes {}", summary.kubernetes_version))])?;
        text += &format!("{admitted} admitted, {denied} denied");
        for (count, verdict) in [(undecided, "undecided"), (skipped, "skipped")] {
            if count > 0 {
                text += &format!(", {count} {verdict}");
            }
        }
        let counts = [
            (summary.violations, "violation"),
            (summary.warnings, "warning"),
            (summary.audits, "audit failure"),
        ];
        for (count, noun) in counts.into_iter().filter(|(count, _)| *count > 0) {
            text += &format!("; {}", counted(count, noun));
        }
    }
    match summary.not_enforced.len() {
        0 => {}
        1 => text += "; 1 policy is not enforced",
        count => text += &format!("; {count} policies are not enforced"),
    }
    page.line(0, &[(if is_bad { RED } else { GREEN }.bold(), &text)])
}
