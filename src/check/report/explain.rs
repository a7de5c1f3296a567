//! `--explain`: the steps of one request, in order and by round.

use std::io;

use anstyle::Style;

use super::page::{BOLD, DIM, GREEN, Page, RED, YELLOW};
use super::{actor, diff};
use crate::admission::{Outcome, Phase, Step};
use crate::check::judgement::Judgement;

pub(super) fn word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Skipped => "skipped",
        Outcome::Passed => "passed",
        Outcome::Mutated => "changed",
        Outcome::Denied => "denied",
        Outcome::FailedOpen => "ignored",
    }
}

/// Unless `every_step`, those that were skipped or had nothing to say are only counted.
pub(super) fn write(
    page: &mut Page,
    depth: usize,
    judgement: &Judgement,
    every_step: bool,
) -> io::Result<()> {
    let did_something = |step: &&Step| match step.outcome {
        Outcome::Skipped => false,
        Outcome::Passed => judgement.failed_policies.contains(&step.source),
        Outcome::Mutated | Outcome::Denied | Outcome::FailedOpen => true,
    };
    let (shown, idle): (Vec<_>, Vec<_>) =
        judgement.steps.iter().partition(|it| every_step || did_something(it));
    write_rounds(page, depth, &shown)?;
    if idle.is_empty() {
        return Ok(());
    }
    let passed = idle.iter().filter(|step| step.outcome == Outcome::Passed).count();
    let skipped = idle.len() - passed;
    page.line(
        depth,
        &[(DIM, &format_args!("other steps: {passed} passed, {skipped} skipped; --explain=all shows them"))],
    )
}

fn write_rounds(page: &mut Page, depth: usize, steps: &[&Step]) -> io::Result<()> {
    for round in steps.chunk_by(|a, b| (a.phase, a.round) == (b.phase, b.round)) {
        let title = match round.first().map(|step| (step.phase, step.round + 1)) {
            Some((Phase::Admit, number)) => format!("mutating, round {number}"),
            _ => "validating".to_owned(),
        };
        page.line(depth, &[(BOLD, &title)])?;
        // Neighbours that were skipped for one reason share a line.
        let are_alike = |a: &&Step, b: &&Step| {
            a.outcome == Outcome::Skipped && (a.outcome, &a.detail) == (b.outcome, &b.detail)
        };
        round.chunk_by(are_alike).try_for_each(|alike| write_alike(page, depth + 1, alike))?;
    }
    Ok(())
}

fn write_alike(page: &mut Page, depth: usize, steps: &[&Step]) -> io::Result<()> {
    let Some(step) = steps.first() else { return Ok(()) };
    let (style, rest) = match step.outcome {
        Outcome::Skipped => (DIM, DIM),
        Outcome::Passed => (GREEN, Style::new()),
        Outcome::Mutated | Outcome::FailedOpen => (YELLOW, Style::new()),
        Outcome::Denied => (RED, Style::new()),
    };
    let names: Vec<_> = steps.iter().map(|step| actor(&step.plugin, &step.source).to_string()).collect();
    let mut text = names.join(", ");
    // A denial's message is above the steps, but a policy's step adds the values that made it false.
    let repeats = step.outcome == Outcome::Denied && step.plugin.as_str() != "ValidatingAdmissionPolicy";
    if !step.detail.is_empty() && !repeats {
        text = format!("{text}: {}", step.detail);
    }
    page.line(depth, &[(style, &format_args!("{:8}", word(step.outcome))), (rest, &text)])?;
    step.change.iter().try_for_each(|(before, after)| diff::write(page, depth + 2, before, after))
}
