//! How a violation names its offenders and their values.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

/// Who breaks a rule; never nobody. Prints as `pod and containers "a", "b"`.
pub(super) struct Offenders<'a> {
    pod: bool,
    containers: Vec<&'a str>,
}

impl<'a> Offenders<'a> {
    pub(super) fn new(pod: bool, containers: Vec<&'a str>) -> Option<Self> {
        (pod || !containers.is_empty()).then_some(Self { pod, containers })
    }

    pub(super) fn sorted(mut self) -> Self {
        self.containers.sort_unstable();
        self.containers.dedup();
        self
    }

    pub(super) fn uses(&self) -> &'static str {
        uses(self.containers.len())
    }
}

impl Display for Offenders<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.pod, self.containers.is_empty()) {
            (_, true) => out.write_str("pod"),
            (true, false) => write!(out, "pod and {}", named("container", &self.containers)),
            (false, false) => out.write_str(&named("container", &self.containers)),
        }
    }
}

pub(super) fn uses(subjects: usize) -> &'static str {
    if subjects == 1 { "uses" } else { "use" }
}

pub(super) fn plural(noun: &str, count: usize) -> String {
    format!("{noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// `"a", "b"`. Kubernetes escapes nothing here.
pub(super) fn quoted(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("\"{}\"", joined(items, "\", \""))
}

/// `volume "a"` or `volumes "a", "b"`.
pub(super) fn named(
    noun: &str,
    names: impl IntoIterator<Item: Display, IntoIter: ExactSizeIterator>,
) -> String {
    let names = names.into_iter();
    format!("{} {}", plural(noun, names.len()), quoted(names))
}

/// Adds forbidden values to those that the message will list, and tells whether there were any.
pub(super) fn gather<T: Ord>(all: &mut BTreeSet<T>, found: impl IntoIterator<Item = T>) -> bool {
    let mut any = false;
    for value in found {
        all.insert(value);
        any = true;
    }
    any
}
