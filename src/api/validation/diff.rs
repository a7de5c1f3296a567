//! A unified diff with the hunks of Python's difflib, whose Go port Kubernetes uses.
//!
//! It matches the longest common run of lines, and then does the same before and after it. A line that is frequent
//! in a long text, such as a closing brace, cannot start a run.

use std::fmt::{self, Write};
use std::ops::Range;

use foldhash::HashMap;

const CONTEXT: usize = 3;
/// After this many comparisons, what is left counts as changed.
const MAX_STEPS: usize = 1_000_000;

/// Lines of the old text, and the lines of the new one that stand in their place.
#[derive(Clone)]
struct Span {
    old: Range<usize>,
    new: Range<usize>,
}

struct Matcher<'a> {
    old: &'a [&'a str],
    new: &'a [&'a str],
    /// Where each line is in the new text.
    places: HashMap<&'a str, Vec<usize>>,
    steps: usize,
}

impl Matcher<'_> {
    fn longest_run(&mut self, within: &Span) -> Span {
        let (mut old, mut new, mut length) = (within.old.start, within.new.start, 0);
        let mut ending_at = HashMap::default();
        for (index, line) in self.old.iter().enumerate().take(within.old.end).skip(within.old.start) {
            let places = self.places.get(line).map_or(&[][..], Vec::as_slice);
            self.steps += 1 + places.len();
            let before: HashMap<usize, usize> = std::mem::take(&mut ending_at);
            for place in places.iter().filter(|place| within.new.contains(place)) {
                let run = 1 + place.checked_sub(1).and_then(|previous| before.get(&previous)).unwrap_or(&0);
                ending_at.insert(*place, run);
                if run > length {
                    (old, new, length) = (index + 1 - run, place + 1 - run, run);
                }
            }
        }
        let agree = |old: usize, new: usize| {
            within.old.contains(&old) && within.new.contains(&new) && self.old.get(old) == self.new.get(new)
        };
        while old > 0 && new > 0 && agree(old - 1, new - 1) {
            (old, new, length) = (old - 1, new - 1, length + 1);
        }
        while agree(old + length, new + length) {
            length += 1;
        }
        Span { old: old..old + length, new: new..new + length }
    }

    fn changes(&mut self) -> Vec<Span> {
        let mut changes = Vec::new();
        let mut open = vec![Span { old: 0..self.old.len(), new: 0..self.new.len() }];
        while let Some(span) = open.pop() {
            let run =
                (self.steps < MAX_STEPS).then(|| self.longest_run(&span)).filter(|run| !run.old.is_empty());
            if let Some(run) = run {
                open.push(Span { old: run.old.end..span.old.end, new: run.new.end..span.new.end });
                open.push(Span { old: span.old.start..run.old.start, new: span.new.start..run.new.start });
            } else if !span.old.is_empty() || !span.new.is_empty() {
                changes.push(span);
            }
        }
        changes
    }
}

pub(super) fn unified(old: &str, new: &str, out: &mut impl Write) -> fmt::Result {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let mut places = HashMap::<_, Vec<_>>::default();
    new.iter().enumerate().for_each(|(index, line)| places.entry(*line).or_default().push(index));
    places.retain(|_, places| new.len() < 200 || places.len() <= new.len() / 100 + 1);
    let changes = Matcher { old: &old, new: &new, places, steps: 0 }.changes();
    let write_lines = |out: &mut dyn Write, mark: char, text: &[&str], range: Range<usize>| {
        text.get(range).unwrap_or_default().iter().try_for_each(|line| writeln!(out, "{mark}{line}"))
    };
    for hunk in changes.chunk_by(|first, second| second.old.start - first.old.end <= 2 * CONTEXT) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let (lead, trail) = (first.old.start.min(CONTEXT), (old.len() - last.old.end).min(CONTEXT));
        let range = |start: usize, end: usize| match end + trail + lead - start {
            1 => format!("{}", start - lead + 1),
            length => format!("{},{length}", start - lead + 1),
        };
        writeln!(
            out,
            "@@ -{} +{} @@",
            range(first.old.start, last.old.end),
            range(first.new.start, last.new.end)
        )?;
        let mut written = first.old.start - lead;
        for change in hunk {
            write_lines(out, ' ', &old, written..change.old.start)?;
            write_lines(out, '-', &old, change.old.clone())?;
            write_lines(out, '+', &new, change.new.clone())?;
            written = change.old.end;
        }
        write_lines(out, ' ', &old, written..written + trail)?;
    }
    Ok(())
}
