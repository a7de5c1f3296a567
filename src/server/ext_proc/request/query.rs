//! A URL's query, read as Go reads it.

use std::fmt;

use super::escape::{decode, encode};

/// Parameters in the order given; a key may repeat.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Query(Vec<(String, String)>);

impl Query {
    /// Go skips a pair that has a semicolon or a malformed escape, and reads the rest.
    pub(crate) fn parse(raw: &[u8]) -> Self {
        let text = |part: &[u8]| {
            let spaced: Vec<u8> = part.iter().map(|byte| if *byte == b'+' { b' ' } else { *byte }).collect();
            Some(String::from_utf8_lossy(&decode(&spaced)?).into_owned())
        };
        let pair = |pair: &[u8]| {
            let mut parts = pair.splitn(2, |byte| *byte == b'=');
            Some((text(parts.next()?)?, text(parts.next().unwrap_or_default())?))
        };
        let pairs = raw.split(|byte| *byte == b'&').filter(|pair| !pair.is_empty() && !pair.contains(&b';'));
        Self(pairs.filter_map(pair).collect())
    }

    pub(crate) fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    /// Of a parameter that takes one value, the first counts.
    pub(crate) fn first(&self, key: &str) -> Option<&str> {
        self.all(key).next()
    }

    /// Anything but `0` and `false` is true, even nothing.
    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        self.first(key).map(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
    }

    /// The first value of each of these parameters, and no other.
    pub(crate) fn only(&self, keys: &[&str]) -> Self {
        Self(keys.iter().filter_map(|key| Some(((*key).to_owned(), self.first(key)?.to_owned()))).collect())
    }

    /// Gives a parameter this one value.
    pub(crate) fn with(mut self, key: &str, value: &str) -> Self {
        self.0.retain(|(name, _)| name != key);
        self.0.push((key.into(), value.into()));
        self
    }
}

/// The one spelling that admitd sends, with the `?` if there is anything.
impl fmt::Display for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, (key, value))| {
            write!(formatter, "{}{}={}", if index == 0 { '?' } else { '&' }, encode(key), encode(value))
        })
    }
}
