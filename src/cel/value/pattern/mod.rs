//! Regular expressions in Go's syntax.

mod syntax;

use regex::Regex;

use super::text;

#[derive(Debug)]
pub(crate) struct Pattern {
    pub(in crate::cel) regex: Regex,
    /// Of the source, in code points.
    length: usize,
}

impl Pattern {
    /// Whether Go would take a pattern. That is much less work than compiling it.
    pub(crate) fn check(source: &str) -> Result<(), String> {
        let translated = syntax::translate(source).map_err(|(problem, part)| refusal(problem, part))?;
        // What is left to go wrong is rare, and the compiler words it.
        if regex_syntax::parse(&translated).is_err() {
            Self::compile(source)?;
        }
        Ok(())
    }

    pub(crate) fn compile(source: &str) -> Result<Self, String> {
        let translated = syntax::translate(source).map_err(|(problem, part)| refusal(problem, part))?;
        match Regex::new(&translated) {
            Ok(regex) => Ok(Self { regex, length: text::length(source) }),
            Err(regex::Error::CompiledTooBig(_)) => Err(refusal("expression too large", source)),
            Err(error) => {
                Err(refusal(error.to_string().rsplit("error: ").next().unwrap_or_default(), source))
            }
        }
    }

    pub(in crate::cel) fn length(&self) -> usize {
        self.length
    }

    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }
}

fn refusal(problem: &str, part: &str) -> String {
    format!("error parsing regexp: {problem}: `{part}`")
}
