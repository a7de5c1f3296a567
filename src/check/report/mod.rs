//! Writes findings for a person or a program.

mod annotations;
pub(super) mod diff;
mod explain;
mod github;
mod json;
pub(super) mod junit;
pub(super) mod page;
mod sarif;
mod text;

use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};

use self::page::{Page, has_colour};
use super::judgement::Verdict;
use super::summary::Run;
use crate::manifest::to_yaml;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Json,
    Yaml,
    Junit,
    Sarif,
    Github,
}

/// How much the text shows.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// Whether it leaves out objects that there is nothing to say about.
    pub(crate) quiet: bool,
    /// Whether an explanation has the steps that did nothing too.
    pub(crate) every_step: bool,
}

impl Run {
    pub(crate) fn print(&self, format: Format, layout: Layout) -> io::Result<()> {
        page::print(|out| match format {
            Format::Text => text::write(&mut Page::new(out, has_colour(&io::stdout())), self, layout),
            Format::Json => json::write(out, self),
            Format::Junit => junit::write_run(out, self, layout),
            Format::Sarif => sarif::write(out, self),
            Format::Github => github::write(out, self),
            Format::Yaml => {
                let mut aside = BufWriter::new(io::stderr().lock());
                let page = &mut Page::new(&mut aside, has_colour(&io::stderr()));
                let reported = text::write(page, self, Layout { quiet: true, ..layout }).and(aside.flush());
                self.write_objects(out).and(reported)
            }
        })
    }

    fn write_objects(&self, out: &mut impl Write) -> io::Result<()> {
        let admitted = self.findings.iter().filter(|finding| finding.verdict() == Verdict::Admitted);
        admitted.flat_map(|it| &it.admitted).try_for_each(|object| write!(out, "---\n{}", to_yaml(object)))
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
