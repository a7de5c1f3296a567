//! The events of libyaml, from which kubectl's parser descends, each with its line.

use std::borrow::Cow;
use std::io::{BufReader, Chain, Cursor, Read};
use std::sync::LazyLock;

use libyaml_safer::{Encoding, Error, EventData, Parser, ScalarStyle, Scanner, TokenData};
use regex::Regex;

use super::{ManifestError, Section};

/// The parser holds what it has been given as four bytes a character.
const BUFFER_BYTES: usize = 2048;

type Input<'a> = BufReader<Chain<Cursor<Cow<'a, [u8]>>, &'static [u8]>>;

pub(super) struct Events<'a> {
    parser: Parser<Input<'a>>,
    section: Section<'a>,
    /// The line of the latest event.
    pub(super) line: usize,
    /// Whether a block that ends the text loses the line break that the parser was given after it.
    pub(super) keeps_open_end: bool,
}

impl<'a> Events<'a> {
    pub(super) fn new(section: Section<'a>) -> Result<Self, ManifestError> {
        let mut parser = Parser::new();
        parser.set_encoding(Encoding::Utf8);
        parser.set_input(input(for_libyaml(section)?));
        Ok(Self { parser, section, line: section.line, keeps_open_end: false })
    }

    pub(super) fn next(&mut self) -> Result<EventData, ManifestError> {
        let mut event = self.parser.parse().map_err(|error| located(self.section, &error))?;
        self.line = self.section.line + event.start_mark.line as usize;
        if let EventData::Scalar { value, style: ScalarStyle::Literal | ScalarStyle::Folded, .. } =
            &mut event.data
            && self.keeps_open_end
            && event.end_mark.index > self.section.text.len() as u64
            && self.section.text.lines().next_back().is_some_and(|last| !last.trim().is_empty())
            && value.ends_with('\n')
        {
            value.pop();
        }
        Ok(event.data)
    }
}

/// Ends the last line, as kubectl does.
fn input(text: Cow<[u8]>) -> Input {
    let end: &[u8] = if text.ends_with(b"\n") { b"" } else { b"\n" };
    BufReader::with_capacity(BUFFER_BYTES, Cursor::new(text).chain(end))
}

/// The two places where this port parts from kubectl's: it lacks the escape `\'`, and it panics if a comma
/// follows a tag at once. Only the scanner can tell whether such characters are in a plain text, so where
/// they occur, it first reads a copy in which they are harmless.
fn for_libyaml(section: Section) -> Result<Cow<[u8]>, ManifestError> {
    #[expect(clippy::expect_used, reason = "the pattern is a constant")]
    static SUSPECT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(![^\s,<\\]*|>),|\\['\\]").expect("the pattern is valid"));
    let text = section.text;
    if !(text.contains("\\'") || text.contains(',') && text.contains('!')) {
        return Ok(text.as_bytes().into());
    }
    // Each suspect gets a blank before its last character. The offsets are those of the blanks in the copy.
    let suspects = SUSPECT.find_iter(text).filter(|found| found.as_str() != r"\\");
    let mut copy = Vec::with_capacity(text.len());
    let mut blanks = Vec::new();
    for found in suspects {
        copy.extend(text.as_bytes().get(copy.len() - blanks.len()..found.end() - 1).unwrap_or_default());
        blanks.push(copy.len());
        copy.push(b' ');
    }
    if blanks.is_empty() {
        return Ok(text.as_bytes().into());
    }
    copy.extend(text.as_bytes().get(copy.len() - blanks.len()..).unwrap_or_default());

    let mut scanner = Scanner::new();
    scanner.set_encoding(Encoding::Utf8);
    scanner.set_input(input(copy.as_slice().into()));
    let mut backslashes = Vec::new();
    let mut depth = 0_usize;
    for token in scanner {
        let token = token.map_err(|error| located(section, &error))?;
        let line = section.line + token.start_mark.line as usize;
        let [start, end] = [token.start_mark, token.end_mark].map(|mark| mark.index as usize);
        match token.data {
            TokenData::Tag { .. } if blanks.binary_search(&end).is_ok() => {
                return Err(ManifestError::new(line, "a tag needs a blank after it"));
            }
            TokenData::Scalar { style: ScalarStyle::DoubleQuoted, .. } => {
                let first = blanks.partition_point(|blank| *blank < start);
                let inside =
                    (first..).zip(blanks.get(first..).unwrap_or_default()).take_while(|(_, it)| **it < end);
                let escapes = inside.filter(|(_, blank)| copy.get(**blank + 1) == Some(&b'\''));
                backslashes.extend(escapes.map(|(earlier, blank)| blank - earlier - 1));
            }
            TokenData::FlowSequenceStart | TokenData::FlowMappingStart => depth += 1,
            TokenData::FlowSequenceEnd | TokenData::FlowMappingEnd => depth = depth.saturating_sub(1),
            _ => {}
        }
        super::yaml::check_depth(depth, line)?;
    }
    let kept = text.bytes().enumerate().filter(|(offset, _)| backslashes.binary_search(offset).is_err());
    Ok(kept.map(|(_, byte)| byte).collect())
}

fn located(section: Section, error: &Error) -> ManifestError {
    let Some(mark) = error.problem_mark() else {
        let is_refused = |it: char| it.is_control() && !"\t\n\r\u{85}".contains(it);
        let line = section.line_at(section.text.find(is_refused).unwrap_or_default());
        return ManifestError::new(line, format!("{}: save the file as UTF-8 text", error.problem()));
    };
    let line = section.line + mark.line as usize;
    let is_tab = section.text.as_bytes().get(mark.index as usize) == Some(&b'\t');
    let mut near = section.text.lines().enumerate().skip((mark.line as usize).saturating_sub(1)).take(2);
    if let Some((index, _)) = near.find(|(_, text)| text.contains(":\u{a0}")) {
        return ManifestError::new(section.line + index, "a no-break space follows a colon: use a blank");
    }
    match error.context().zip(error.context_mark()) {
        _ if is_tab => ManifestError::new(line, "a tab cannot indent: use blanks"),
        Some((context, start)) if start.line != mark.line && !context.is_empty() => {
            let start = section.line + start.line as usize;
            ManifestError::new(line, format!("{}, {context} that starts on line {start}", error.problem()))
        }
        _ => ManifestError::new(line, format!("{} (column {})", error.problem(), mark.column + 1)),
    }
}
