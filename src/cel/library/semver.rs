//! Semantic versions.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::cost::one_pass;
use super::{Arguments, Declaration, declare};
use crate::cel::meter::Fault;
use crate::cel::value::{Opaque, Val};
use crate::object::{Text, quote};

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("semver", "(string) semver; (string, bool) semver", |call, meter| {
        meter.allocate(call.text(0)?.len())?;
        Ok(Opaque::Semver(read(call)?).into())
    })
    .costing(one_pass),
    declare("isSemver", "(string) bool; (string, bool) bool", |call, _| Ok(read(call).is_ok().into()))
        .costing(one_pass),
    declare("major", "semver.() int", |call, _| Ok(Val::Int(version(call, 0)?.release[0] as i64))),
    declare("minor", "semver.() int", |call, _| Ok(Val::Int(version(call, 0)?.release[1] as i64))),
    declare("patch", "semver.() int", |call, _| Ok(Val::Int(version(call, 0)?.release[2] as i64))),
    declare("isGreaterThan", "semver.(semver) bool", |call, _| Ok(order(call)?.is_gt().into())),
    declare("isLessThan", "semver.(semver) bool", |call, _| Ok(order(call)?.is_lt().into())),
    declare("compareTo", "semver.(semver) int", |call, _| Ok(Val::Int(order(call)? as i64))),
];

/// A version without its build metadata, which nothing reads.
#[derive(Debug)]
pub(in crate::cel) struct Version {
    release: [u64; 3],
    prerelease: Text,
}

impl Version {
    fn parse(text: &str) -> Result<Self, String> {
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

/// Drops a `v` and leading zeros, and fills in a missing minor or patch number.
fn normalized(text: &str) -> Result<String, Fault> {
    let (mut full, mut count) = (String::with_capacity(text.len() + 6), 0);
    for part in text.strip_prefix('v').unwrap_or(text).splitn(3, '.') {
        let trimmed = if part.len() > 1 { part.trim_start_matches('0') } else { part };
        let needs_zero = part.len() > 1 && !trimmed.starts_with(|first: char| first.is_ascii_digit());
        full.extend([if count > 0 { "." } else { "" }, if needs_zero { "0" } else { "" }, trimmed]);
        count += 1;
    }
    if count < 3 && full.rsplit('.').next().is_some_and(|last| last.contains(['+', '-'])) {
        return Err("short version cannot contain PreRelease/Build meta data".into());
    }
    full.extend((count..3).map(|_| ".0"));
    Ok(full)
}

fn read(call: Arguments) -> Result<Version, Fault> {
    let text = call.text(0)?;
    let text =
        if matches!(call.get(1), Val::Bool(true)) { normalized(text)?.into() } else { Cow::from(text) };
    Ok(Version::parse(&text)?)
}

fn version<'v>(call: Arguments<'v, '_>, index: usize) -> Result<&'v Version, Fault> {
    if let Some(Opaque::Semver(version)) = call.opaque(index) {
        Ok(version)
    } else {
        Err(Fault::no_overload())
    }
}

fn order(call: Arguments) -> Result<Ordering, Fault> {
    Ok(version(call, 0)?.compare(version(call, 1)?))
}
