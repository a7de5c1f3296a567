//! Hooks by the resources that their rules name, so that the others cost a request nothing.

use foldhash::HashMap;

use super::Matcher;
use crate::object::{GroupVersionResource, Text};

/// Webhooks or policies, in the order that they run.
pub(crate) struct Index<T> {
    entries: Vec<T>,
    everything: Vec<usize>,
    /// Those with a rule for any resource.
    wildcards: Vec<usize>,
    /// Those that name a plural, merged with the wildcards.
    by_plural: HashMap<Text, Vec<usize>>,
}

impl<T> Index<T> {
    pub(crate) fn new(entries: Vec<T>, matcher: impl Fn(&T) -> &Matcher) -> Self {
        let mut wildcards = Vec::new();
        let mut by_plural = HashMap::<Text, Vec<usize>>::default();
        for (position, entry) in entries.iter().enumerate() {
            let Some(plurals) = matcher(entry).plurals() else {
                wildcards.push(position);
                by_plural.values_mut().for_each(|positions| positions.push(position));
                continue;
            };
            for plural in plurals {
                let positions = by_plural.entry(plural.clone()).or_insert_with(|| wildcards.clone());
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        Self { everything: (0..entries.len()).collect(), entries, wildcards, by_plural }
    }

    /// The entries that may match a resource, in order, each with its position among all.
    /// To `explain`, every entry is a candidate, since each gets a step.
    pub(crate) fn candidates<'a>(
        &'a self,
        resource: &GroupVersionResource,
        explain: bool,
    ) -> impl Iterator<Item = (usize, &'a T)> + Clone + use<'a, T> {
        let positions = match explain {
            true => &self.everything,
            false => self.by_plural.get(&resource.resource).unwrap_or(&self.wildcards),
        };
        positions.iter().filter_map(|&position| Some((position, self.entries.get(position)?)))
    }
}
