//! The text form of a label selector.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::{Requirement, Selector, SelectorError, SelectorOperator, invalid_text};
use crate::object::{Text, syntax};

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];
const SYMBOLS: [char; 7] = ['=', '!', '(', ')', ',', '>', '<'];

/// The text that is still to read. The token at its end is `""`.
struct Tokens<'a>(&'a str);

fn is_identifier(token: &str) -> bool {
    !token.is_empty() && !token.starts_with(SYMBOLS)
}

fn unexpected(token: &str, expected: &str) -> SelectorError {
    SelectorError(format!("found '{token}', expected: {expected}"))
}

impl<'a> Tokens<'a> {
    fn take(&mut self) -> &'a str {
        let text = self.0.trim_start_matches(SPACES);
        let length = match text.find(|c| SYMBOLS.contains(&c) || SPACES.contains(&c)) {
            Some(0) if text.starts_with("==") || text.starts_with("!=") => 2,
            Some(end) => end.max(1),
            None => text.len(),
        };
        let (token, rest) = text.split_at(length);
        self.0 = rest;
        token
    }

    fn peek(&self) -> &'a str {
        Self(self.0).take()
    }

    fn identifier(&mut self) -> Result<&'a str, SelectorError> {
        let token = self.take();
        if is_identifier(token) { Ok(token) } else { Err(unexpected(token, "identifier")) }
    }

    fn at_end_of_requirement(&self) -> bool {
        matches!(self.peek(), "" | ",")
    }

    fn requirement(&mut self) -> Result<Requirement, SelectorError> {
        let negated = self.peek() == "!";
        if negated {
            self.take();
        }
        let key = self.identifier()?;
        if let Some(fault) = invalid_text("<nil>", key, &syntax::qualified_name(key)) {
            return Err(SelectorError(fault));
        }
        if negated || self.at_end_of_requirement() {
            let operator = if negated { SelectorOperator::DoesNotExist } else { SelectorOperator::Exists };
            return Requirement::new(key.into(), operator, Vec::new());
        }
        let operator = match self.take() {
            "=" | "==" => SelectorOperator::Equals,
            "!=" => SelectorOperator::NotEquals,
            ">" => SelectorOperator::GreaterThan,
            "<" => SelectorOperator::LessThan,
            "in" => SelectorOperator::In,
            "notin" => SelectorOperator::NotIn,
            other => return Err(unexpected(other, "in, notin, =, ==, !=, gt, lt")),
        };
        let values = match operator {
            SelectorOperator::In | SelectorOperator::NotIn => self.set()?,
            _ if self.at_end_of_requirement() => vec![Text::default()],
            _ => vec![self.identifier()?.into()],
        };
        Requirement::new(key.into(), operator, values)
    }

    /// Reads `(a,b)`. An entry that is left out is the empty value.
    fn set(&mut self) -> Result<Vec<Text>, SelectorError> {
        let opening = self.take();
        if opening != "(" {
            return Err(SelectorError(format!("found '{opening}' expected: '('")));
        }
        let mut values = BTreeSet::new();
        loop {
            let value = if is_identifier(self.peek()) { self.take() } else { "" };
            let expected = match (value, values.is_empty()) {
                ("", true) => "',', ')' or identifier",
                ("", false) => "',', or identifier",
                _ => "',' or ')'",
            };
            values.insert(value);
            match self.take() {
                "," => {}
                ")" => return Ok(values.into_iter().map(Text::from).collect()),
                other => return Err(unexpected(other, expected)),
            }
        }
    }
}

impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(text: &str) -> Result<Self, SelectorError> {
        let mut tokens = Tokens(text);
        let mut requirements = Vec::new();
        let mut more = !tokens.peek().is_empty();
        while more {
            let first = tokens.peek();
            if first != "!" && !is_identifier(first) {
                let at_start = requirements.is_empty();
                let expected =
                    if at_start { "!, identifier, or 'end of string'" } else { "identifier after ','" };
                return Err(unexpected(first, expected));
            }
            let requirement = tokens.requirement();
            requirements.push(
                requirement
                    .map_err(|cause| SelectorError(format!("unable to parse requirement: {cause}")))?,
            );
            more = match tokens.take() {
                "" => false,
                "," => true,
                other => return Err(unexpected(other, "',' or 'end of string'")),
            };
        }
        requirements.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(Self { requirements, selects_nothing: false })
    }
}
