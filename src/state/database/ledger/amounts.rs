//! Amounts of the limits of a namespace's quotas.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smol_str::format_smolstr;

use crate::api::resources::{ResourceList, add_to, difference, raise_all};
use crate::object::{QuantityError, Text};

/// By `QUOTA/LIMIT`, as in `plan/count/pods`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "BTreeMap<Text, String>", into = "BTreeMap<Text, String>")]
pub(crate) struct Amounts(ResourceList);

impl Amounts {
    /// Adds to the limits of one quota.
    pub(crate) fn add_for(&mut self, quota: &str, amounts: &ResourceList) {
        amounts
            .iter()
            .for_each(|(name, amount)| add_to(&mut self.0, &format_smolstr!("{quota}/{name}"), *amount));
    }

    /// Those of one quota, by the name of the limit.
    pub(crate) fn of(&self, quota: &str) -> ResourceList {
        let limit = |key: &Text| Some(Text::from(key.strip_prefix(quota)?.strip_prefix('/')?));
        self.0.iter().filter_map(|(key, amount)| Some((limit(key)?, *amount))).collect()
    }

    pub(super) fn limits_in_use(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(|(_, amount)| !amount.is_zero())
            .filter_map(|(key, _)| Some(key.split_once('/')?.1))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, more: &Self) {
        more.0.iter().for_each(|(key, amount)| add_to(&mut self.0, key, *amount));
    }

    pub(super) fn raise_to(&mut self, other: &Self) {
        raise_all(&mut self.0, &other.0);
    }

    /// Without zeros.
    pub(super) fn minus(&self, other: &Self) -> Self {
        Self(difference(&self.0, &other.0))
    }

    /// Takes out as much of `wanted` as there is, and returns that.
    pub(super) fn take(&mut self, wanted: &Self) -> Self {
        let available =
            wanted.0.iter().filter_map(|(key, amount)| Some((key.clone(), *amount.min(self.0.get(key)?))));
        let taken = Self(available.filter(|(_, amount)| amount.sign() > 0).collect());
        *self = self.minus(&taken);
        taken
    }

    pub(super) fn has_negative(&self) -> bool {
        self.0.values().any(|amount| amount.sign() < 0)
    }
}

impl TryFrom<BTreeMap<Text, String>> for Amounts {
    type Error = QuantityError;

    fn try_from(texts: BTreeMap<Text, String>) -> Result<Self, QuantityError> {
        texts.into_iter().map(|(key, text)| Ok((key, text.parse()?))).collect::<Result<_, _>>().map(Self)
    }
}

impl From<Amounts> for BTreeMap<Text, String> {
    fn from(amounts: Amounts) -> Self {
        amounts.0.into_iter().map(|(key, amount)| (key, amount.to_string())).collect()
    }
}
