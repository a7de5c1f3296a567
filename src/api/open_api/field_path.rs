//! The simple JSON paths of `fieldPath` and `selectableFields`, such as `.spec.labels['a.b']`.

use super::OpenApi;

const END: &str = "unexpected end of JSON path";
const NO_FIELD: &str = "does not refer to a valid field";

impl OpenApi {
    /// The path as field errors write it, and the schema that it leads to. There is none under
    /// `additionalProperties: true`.
    pub(in crate::api) fn find(
        &self,
        json_path: &str,
        brackets: bool,
    ) -> Result<(String, Option<&Self>), String> {
        let mut tokens = Tokens(json_path);
        let mut path = String::new();
        let mut found = Some(self);
        while let Some(token) = tokens.next() {
            let name = match token {
                "." => tokens.next().ok_or(END)?.to_owned(),
                "[" if brackets => unquote(tokens.next().ok_or(END)?)?,
                "[" => return Err("array notation is not allowed".into()),
                _ => return Err(format!("expected [ or . but got: {token}")),
            };
            let holder = found.ok_or(NO_FIELD)?;
            if !holder.properties.is_empty() {
                path.extend([if path.is_empty() { "" } else { "." }, &name]);
                found = Some(holder.properties.get(name.as_str()).ok_or(NO_FIELD)?);
            } else if !holder["additionalProperties"].is_null() {
                path.extend(["[", &name, "]"]);
                found = holder.additional.as_deref();
            } else {
                return Err(NO_FIELD.into());
            }
            if token == "[" {
                match tokens.next().ok_or(END)? {
                    "]" => {}
                    other => return Err(format!("expected ] but got {other}")),
                }
            }
        }
        Ok((path, found))
    }
}

/// Each is a dot, a bracket, a name or a quoted name.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0;
        let end = match text.chars().next()? {
            '\'' => text
                .as_bytes()
                .windows(2)
                .position(|pair| matches!(pair, [before, b'\''] if *before != b'\\'))
                .map(|at| at + 2),
            _ => text.find(['.', '[', ']']).map(|at| at.max(1)),
        };
        let (token, rest) = text.split_at(end.unwrap_or(text.len()));
        self.0 = rest;
        Some(token)
    }
}

fn unquote(token: &str) -> Result<String, String> {
    let inside = token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    let mut characters =
        inside.ok_or_else(|| format!("expected single quoted string but got {token}"))?.chars();
    let mut name = String::new();
    while let Some(character) = characters.next() {
        let escaped = if character == '\\' { characters.next() } else { None };
        name.push(match escaped {
            None => character,
            Some(letter) => (r"abfnrtv'\".find(letter))
                .and_then(|index| "\x07\x08\x0c\n\r\t\x0b'\\".chars().nth(index))
                .ok_or_else(|| format!("invalid string literal: invalid escape char \\{letter}"))?,
        });
    }
    Ok(name)
}
