//! `-o junit`: a test case for each object, which fails if it is denied and errs if it is undecided.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use super::{Page, Report, text};
use crate::check::finding::{Finding, Summary, Verdict};

pub(super) fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Summary { objects, denied, undecided, skipped, webhooks_left_out, .. } = report.summary;
    let counts = format!(r#"tests="{objects}" failures="{denied}" errors="{undecided}" skipped="{skipped}""#);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {counts}>\n  <testsuite name=\"admitd check\" {counts}>")?;
    report.findings.iter().try_for_each(|finding| test_case(out, finding))?;
    if !webhooks_left_out.is_empty() {
        let names: Vec<_> = webhooks_left_out.iter().map(|name| name.as_str()).collect();
        writeln!(out, "    <system-out>webhooks left out: {}</system-out>", escaped(names.join(", ")))?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

fn test_case(out: &mut impl Write, finding: &Finding) -> io::Result<()> {
    let file = escaped(finding.source.file.as_deref().unwrap_or("cluster"));
    write!(out, r#"    <testcase name="{}" classname="{file}""#, escaped(&finding.own.subject))?;
    finding.source.line.iter().try_for_each(|line| write!(out, r#" file="{file}" line="{line}""#))?;

    let mut details = Vec::new();
    text::details(&mut Page::new(&mut details, false), 1, finding)?;
    let element = match finding.verdict() {
        Verdict::Admitted if details.is_empty() => return writeln!(out, "/>"),
        Verdict::Admitted => "system-out",
        Verdict::Skipped => "skipped",
        Verdict::Denied => "failure",
        Verdict::Undecided => "error",
    };
    write!(out, ">\n      <{element}")?;
    let cause = finding.judgements().find_map(|judgement| judgement.cause.as_ref());
    let denial = finding.judgements().find_map(|judgement| judgement.denials.first());
    if let Some(message) = cause.or(denial.map(|denial| &denial.status.message)) {
        write!(out, r#" message="{}""#, escaped(message))?;
    }
    let (source, details) = (escaped(&finding.source), escaped(String::from_utf8_lossy(&details)));
    writeln!(out, ">{source}\n{details}</{element}>\n    </testcase>")
}

/// XML cannot hold most control characters at all, so those are spelled out.
fn escaped(text: impl Display) -> impl Display {
    fmt::from_fn(move |out| {
        text.to_string().chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            '\n' => out.write_char('\n'),
            ..='\x1f' | '\u{fffe}' | '\u{ffff}' => write!(out, "{}", character.escape_default()),
            _ => out.write_char(character),
        })
    })
}
