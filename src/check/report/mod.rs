//! Writes findings for a person or a program.

mod diff;
mod explain;
mod json;
mod junit;
mod text;

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use super::finding::{Finding, Summary, Verdict};
use crate::manifest::to_yaml;
use crate::object::visible;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// For a person
    Text,
    /// One JSON document
    Json,
    /// The admitted objects, with Secrets unmasked; the text report goes to standard error
    Yaml,
    /// A JUnit XML file with a test case for each object
    Junit,
}

pub(super) struct Report<'a> {
    pub(super) findings: &'a [Finding],
    pub(super) summary: &'a Summary,
    /// Whether the text leaves out objects that there is nothing to say about.
    pub(super) quiet: bool,
}

impl Report<'_> {
    pub(super) fn print(&self, format: Format) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        let written = match format {
            Format::Text => text::write(&mut Page::new(&mut out, has_colour(&io::stdout())), self),
            Format::Json => json::write(&mut out, self),
            Format::Junit => junit::write(&mut out, self),
            Format::Yaml => {
                let mut aside = BufWriter::new(io::stderr().lock());
                let page = &mut Page::new(&mut aside, has_colour(&io::stderr()));
                text::write(page, &Report { quiet: true, ..*self })
                    .and(aside.flush())
                    .and(self.write_objects(&mut out))
            }
        };
        match written.and_then(|()| out.flush()) {
            // The reader has seen enough, as `head` does, and the exit code still tells the verdict.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome,
        }
    }

    fn write_objects(&self, out: &mut impl Write) -> io::Result<()> {
        let admitted = self.findings.iter().filter(|finding| finding.verdict() == Verdict::Admitted);
        admitted.flat_map(|it| &it.admitted).try_for_each(|object| write!(out, "---\n{}", to_yaml(object)))
    }
}

/// By the terminal, NO_COLOR and CLICOLOR_FORCE.
fn has_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

/// Lines of styled text. Whatever the text holds, it stays on its line and cannot steer a terminal.
struct Page<'a> {
    out: &'a mut dyn Write,
    has_colour: bool,
}

impl<'a> Page<'a> {
    fn new(out: &'a mut dyn Write, has_colour: bool) -> Self {
        Self { out, has_colour }
    }

    fn line(&mut self, depth: usize, parts: &[(Style, &dyn Display)]) -> io::Result<()> {
        write!(self.out, "{:1$}", "", 2 * depth)?;
        for (style, text) in parts {
            let style = if self.has_colour { *style } else { Style::new() };
            write!(self.out, "{style}{}{style:#}", visible(text))?;
        }
        writeln!(self.out)
    }

    /// A label and a message, whose further lines go below it.
    fn message(&mut self, depth: usize, style: Style, label: &dyn Display, text: &str) -> io::Result<()> {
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

/// A plugin, with the webhook or policy that it ran.
fn actor<'a>(plugin: &'a str, source: &'a str) -> impl Display + 'a {
    fmt::from_fn(move |out| match (plugin, source) {
        ("", _) => out.write_str("API server"),
        (_, "") => out.write_str(plugin),
        _ => write!(out, "{plugin} {source}"),
    })
}
