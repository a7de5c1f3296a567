//! A path with variables, such as `/v1/tenants/{namespace}/orders`, and the paths that match it.

use std::collections::BTreeMap;
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::object::quote;
use crate::server::ext_proc::request::decode;

/// RFC 3986's unreserved characters stay, with the two that servers expect to find as they are.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':').remove(b'@');

/// The segments that each variable stands for, joined by slashes.
pub(crate) type Variables = BTreeMap<String, String>;

#[derive(Clone, Debug)]
pub(crate) struct Template {
    parts: Vec<Part>,
    ends_in_slash: bool,
}

#[derive(Clone, Debug)]
enum Part {
    Literal(String),
    /// `{name}`: one segment.
    Variable(String),
    /// `{name...}`: all that follow, and at least one.
    Rest(String),
}

impl FromStr for Template {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (segments, ends_in_slash) = split(text.as_bytes()).ok_or("a path must start with a slash")?;
        let mut template = Self { parts: Vec::new(), ends_in_slash };
        for segment in segments {
            if template.has_rest() {
                return Err("a {variable...} must come last".into());
            }
            let part = Part::read(&String::from_utf8_lossy(segment))?;
            if let Some(name) = part.variable().filter(|name| template.has(name)) {
                return Err(format!("{{{name}}} stands twice"));
            }
            template.parts.push(part);
        }
        Ok(template)
    }
}

impl Part {
    fn read(segment: &str) -> Result<Self, String> {
        let is_word = |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let Some(inner) = segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            if segment.contains(['{', '}', '*', '?', '#', ' ']) || segment.starts_with(':') {
                let hint = "a variable is a whole segment, such as {name}, and a path has no query";
                return Err(format!("{} is no segment: {hint}", quote(segment)));
            }
            return check_segment(segment).map(|()| Self::Literal(segment.into())).map_err(String::from);
        };
        match inner.strip_suffix("...") {
            Some(name) if is_word(name) => Ok(Self::Rest(name.into())),
            None if is_word(inner) => Ok(Self::Variable(inner.into())),
            _ => Err(format!("{} is no variable: its name must be letters and digits", quote(segment))),
        }
    }

    fn variable(&self) -> Option<&str> {
        match self {
            Self::Literal(_) => None,
            Self::Variable(name) | Self::Rest(name) => Some(name),
        }
    }
}

impl Template {
    pub(super) fn variables(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(Part::variable)
    }

    pub(super) fn has(&self, variable: &str) -> bool {
        self.variables().any(|name| name == variable)
    }

    pub(super) fn has_rest(&self) -> bool {
        matches!(self.parts.last(), Some(Part::Rest(_)))
    }

    fn takes(&self, segments: usize) -> bool {
        segments == self.parts.len() || segments > self.parts.len() && self.has_rest()
    }

    pub(crate) fn capture(&self, segments: &[String]) -> Option<Variables> {
        if !self.takes(segments.len()) {
            return None;
        }
        let mut variables = Variables::new();
        for (index, (part, segment)) in self.parts.iter().zip(segments).enumerate() {
            match part {
                Part::Literal(literal) if literal == segment => continue,
                Part::Literal(_) => return None,
                Part::Variable(name) => variables.insert(name.clone(), segment.clone()),
                Part::Rest(name) => variables.insert(name.clone(), segments.get(index..)?.join("/")),
            };
        }
        Some(variables)
    }

    /// Whether one path could match both, at a server that ignores case.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let agree = |pair: (&Part, &Part)| match pair {
            (Part::Literal(one), Part::Literal(other)) => one.to_lowercase() == other.to_lowercase(),
            _ => true,
        };
        (self.takes(other.parts.len()) || other.takes(self.parts.len()))
            && self.parts.iter().zip(&other.parts).all(agree)
    }

    /// The one spelling that admitd sends. Nothing if a variable has no value.
    pub(crate) fn expand(&self, variables: &Variables) -> Option<String> {
        let mut path = String::new();
        for part in &self.parts {
            let text = match part {
                Part::Literal(literal) => literal,
                Part::Variable(name) | Part::Rest(name) => variables.get(name)?,
            };
            for segment in text.split('/') {
                path.push('/');
                path.extend(utf8_percent_encode(segment, ESCAPED));
            }
        }
        if self.ends_in_slash || path.is_empty() {
            path.push('/');
        }
        Some(path)
    }
}

/// The segments of a request's path, each decoded once. A spelling that two servers could read differently is an
/// error.
pub(crate) fn segments(raw: &[u8]) -> Result<Vec<String>, &'static str> {
    let (segments, _) = split(raw).ok_or("it does not start with a slash")?;
    let read = |segment| {
        let text = decode(segment).and_then(|bytes| String::from_utf8(bytes).ok());
        let text = text.ok_or("it has a malformed escape, or is not UTF-8")?;
        check_segment(&text).map(|()| text)
    };
    segments.into_iter().map(read).collect()
}

/// Some servers split a path at `\` or `;`, decode it twice, or trim its segments.
pub(crate) fn check_segment(text: &str) -> Result<(), &'static str> {
    if matches!(text, "" | "." | "..") {
        return Err("a segment may not be empty, \".\" or \"..\"");
    }
    if text.contains(|c: char| matches!(c, '/' | '\\' | ';' | '%' | '?' | '#') || c.is_control()) {
        return Err("a segment may not hold a control character, or one of / \\ ; % ? #");
    }
    if text.trim() != text {
        return Err("a segment may not start or end with a space");
    }
    Ok(())
}

/// The segments, and whether a slash follows the last.
fn split(path: &[u8]) -> Option<(Vec<&[u8]>, bool)> {
    let mut segments: Vec<_> = path.strip_prefix(b"/")?.split(|byte| *byte == b'/').collect();
    let ends_in_slash = segments.pop_if(|last| last.is_empty()).is_some();
    Some((segments, ends_in_slash))
}
