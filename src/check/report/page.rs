//! Styled lines for a terminal.

use std::fmt::{self, Display};
use std::io::{self, BufWriter, StdoutLock, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use crate::object::visible;

pub(in crate::check) const PLAIN: Style = Style::new();
pub(in crate::check) const BOLD: Style = Style::new().bold();
pub(in crate::check) const DIM: Style = Style::new().dimmed();
pub(in crate::check) const GREEN: Style = AnsiColor::Green.on_default();
pub(in crate::check) const RED: Style = AnsiColor::Red.on_default();
pub(in crate::check) const YELLOW: Style = AnsiColor::Yellow.on_default();

/// Writes a report to standard output.
pub(in crate::check) fn print(
    write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        // The reader has seen enough, as `head` does, and the exit code still tells the verdict.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// What `write` puts on a page without colour.
pub(in crate::check) fn plain_text(write: impl FnOnce(&mut Page) -> io::Result<()>) -> io::Result<String> {
    let mut bytes = Vec::new();
    write(&mut Page::new(&mut bytes, false))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(in crate::check) fn counted(count: impl Display, noun: &str) -> impl Display {
    let count = count.to_string();
    fmt::from_fn(move |out| write!(out, "{count} {noun}{}", if count == "1" { "" } else { "s" }))
}

/// By the terminal, NO_COLOR and CLICOLOR_FORCE.
pub(in crate::check) fn has_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

/// Lines of styled text. Whatever the text holds, it stays on its line and cannot steer a terminal.
pub(in crate::check) struct Page<'a> {
    out: &'a mut dyn Write,
    has_colour: bool,
}

impl<'a> Page<'a> {
    pub(in crate::check) fn new(out: &'a mut dyn Write, has_colour: bool) -> Self {
        Self { out, has_colour }
    }

    pub(in crate::check) fn line(&mut self, depth: usize, parts: &[(Style, &dyn Display)]) -> io::Result<()> {
        write!(self.out, "{:1$}", "", 2 * depth)?;
        for (style, text) in parts {
            let style = if self.has_colour { *style } else { Style::new() };
            write!(self.out, "{style}{}{style:#}", visible(text))?;
        }
        writeln!(self.out)
    }

    /// A label and a message, whose further lines go below it.
    pub(in crate::check) fn message(
        &mut self,
        depth: usize,
        style: Style,
        label: &dyn Display,
        text: &str,
    ) -> io::Result<()> {
        let mut lines = text.lines();
        self.line(
            depth,
            &[
                (style, &format_args!("{label}:")),
                (Style::new(), &format_args!(" {}", lines.next().unwrap_or_default())),
            ],
        )?;
        lines.try_for_each(|line| self.line(depth + 2, &[(Style::new(), &line)]))
    }
}
