//! The functions of semantic versions.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::cost::one_pass;
use super::{Arguments, Declaration, declare};
use crate::cel::fault::Fault;
use crate::cel::value::{Opaque, Val, Version};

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

/// Drops a `v` and leading zeros, and fills in a missing minor or patch number.
fn normalized(text: &str) -> Result<String, Fault> {
    let mut full = String::with_capacity(text.len() + 6);
    let mut count = 0;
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
