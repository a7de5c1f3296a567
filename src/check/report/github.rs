//! `-o github`: the workflow commands by which a step of GitHub Actions annotates lines.

use std::io::{self, Write};

use super::annotations::{self, Annotation, Level};
use super::page::Page;
use super::text;
use crate::check::summary::Run;
use crate::object::visible;

pub(super) fn write(out: &mut impl Write, run: &Run) -> io::Result<()> {
    for Annotation { level, rule, message, place } in annotations::of(run)? {
        let command = match level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "notice",
        };
        let place = place.map(|(file, line)| format!("file={},line={line},", property(file)));
        writeln!(
            out,
            "::{command} {}title={}::{}",
            place.unwrap_or_default(),
            property(&rule),
            data(&message)
        )?;
    }
    text::totals(&mut Page::new(out, false), &run.summary)
}

/// A user's text cannot start a command of its own.
fn data(text: &str) -> String {
    let lines = text.split('\n').map(|line| visible(line).to_string().replace('%', "%25"));
    Vec::from_iter(lines).join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
