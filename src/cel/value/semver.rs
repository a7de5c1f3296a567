//! Semantic versions.

use std::cmp::Ordering;

use crate::object::{Text, quote};

/// A version without its build metadata, which nothing reads.
#[derive(Debug)]
pub(in crate::cel) struct Version {
    pub(in crate::cel) release: [u64; 3],
    prerelease: Text,
}

impl Version {
    pub(in crate::cel) fn parse(text: &str) -> Result<Self, String> {
        let mut parts = text.splitn(3, '.');
        let (Some(major), Some(minor), Some(rest)) = (parts.next(), parts.next(), parts.next()) else {
            return Err(if text.is_empty() {
                "Version string empty"
            } else {
                "No Major.Minor.Patch elements found"
            }
            .into());
        };
        let (rest, build) = cut(rest, '+');
        let (patch, prerelease) = cut(rest, '-');
        let release = [number(major, "Major")?, number(minor, "Minor")?, number(patch, "Patch")?];
        for part in prerelease.iter().flat_map(|text| text.split('.')) {
            check_identifier(part, "Prerelease")?;
            if is_numeric(part) {
                number(part, "Prerelease")?;
            }
        }
        build
            .iter()
            .flat_map(|text| text.split('.'))
            .try_for_each(|part| check_identifier(part, "Build meta data"))?;
        Ok(Self { release, prerelease: prerelease.unwrap_or_default().into() })
    }

    pub(in crate::cel) fn bytes(&self) -> usize {
        self.prerelease.len()
    }

    pub(in crate::cel) fn compare(&self, other: &Self) -> Ordering {
        let rank = |version: &Self| (version.release, version.prerelease.is_empty());
        rank(self).cmp(&rank(other)).then_with(|| self.identifiers().cmp(other.identifiers()))
    }

    /// Numbers sort before words, as `Ok` does before `Err`.
    fn identifiers(&self) -> impl Iterator<Item = Result<u64, &str>> {
        self.prerelease.split('.').map(|part| part.parse().map_err(|_| part))
    }
}

fn cut(text: &str, mark: char) -> (&str, Option<&str>) {
    text.split_once(mark).map_or((text, None), |(before, after)| (before, Some(after)))
}

fn is_numeric(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn number(text: &str, role: &str) -> Result<u64, String> {
    if !is_numeric(text) {
        return Err(format!("Invalid character(s) found in {} number {}", role.to_lowercase(), quote(text)));
    }
    if text.len() > 1 && text.starts_with('0') {
        return Err(format!("{role} number must not contain leading zeroes {}", quote(text)));
    }
    text.parse().map_err(|error| format!("{role} number {}: {error}", quote(text)))
}

fn check_identifier(text: &str, role: &str) -> Result<(), String> {
    match text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        _ if text.is_empty() => Err(format!("{role} is empty")),
        true => Ok(()),
        false => Err(format!("Invalid character(s) found in {} {}", role.to_lowercase(), quote(text))),
    }
}
