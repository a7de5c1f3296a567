//! One item of a LimitRange: minimums, maximums and ratios, and Kubernetes' words for breaking them.

use std::collections::HashSet;

use crate::api::resources::{ResourceList, resource_list};
use crate::object::{Quantity, Text, Value};

/// Above this, thousandths would not fit in 64 bits.
const MOST_IN_MILLI: i64 = i64::MAX / 1000;

/// What an object asks of one resource.
#[derive(Clone, Copy)]
pub(super) struct Asked {
    pub(super) request: Option<Quantity>,
    pub(super) limit: Option<Quantity>,
}

/// Says how what is asked breaks a bound, as the end of a sentence.
type Test = fn(&Asked, Quantity) -> Option<String>;

impl Asked {
    /// The request, the limit and a bound in one unit, as Kubernetes compares them. What is absent is zero.
    #[inline]
    fn beside(&self, bound: Quantity) -> [i64; 3] {
        let amounts = [self.request.unwrap_or_default(), self.limit.unwrap_or_default(), bound];
        if let [Some(request), Some(limit), Some(bound)] = amounts.each_ref().map(Quantity::exact_milli)
            && request.max(limit).max(bound) <= MOST_IN_MILLI
        {
            return [request, limit, bound];
        }
        let whole = amounts.map(|amount| amount.value());
        if whole.iter().all(|value| *value <= MOST_IN_MILLI) {
            amounts.map(|amount| amount.milli_value())
        } else {
            whole
        }
    }

    fn below(&self, minimum: Quantity) -> Option<String> {
        let [request, limit, minimum] = self.beside(minimum);
        match (self.request, self.limit) {
            (None, _) => Some(absent("request")),
            (Some(amount), _) if request < minimum => Some(found("request", amount)),
            (_, Some(amount)) if limit < minimum => Some(found("limit", amount)),
            _ => None,
        }
    }

    fn above(&self, maximum: Quantity) -> Option<String> {
        let [request, limit, maximum] = self.beside(maximum);
        match (self.request, self.limit) {
            (_, None) => Some(absent("limit")),
            (_, Some(amount)) if limit > maximum => Some(found("limit", amount)),
            (Some(amount), _) if request > maximum => Some(found("request", amount)),
            _ => None,
        }
    }

    fn request_above(&self, maximum: Quantity) -> Option<String> {
        let Some(amount) = self.request else { return Some(absent("request")) };
        let [request, _, maximum] = self.beside(maximum);
        (request > maximum).then(|| found("request", amount))
    }

    fn beyond_ratio(&self, most: Quantity) -> Option<String> {
        let ratio = match self.beside(most) {
            [0, ..] => return Some("no request is specified or request is 0".into()),
            [_, 0, _] => return Some("no limit is specified or limit is 0".into()),
            [request, limit, _] => limit as f64 / request as f64,
        };
        let exceeds = match most.value() {
            ..=MOST_IN_MILLI => ratio * 1000.0 > most.milli_value() as f64,
            whole => ratio > whole as f64,
        };
        exceeds.then(|| format!("provided ratio is {ratio:.6}"))
    }
}

fn absent(side: &str) -> String {
    format!(".  No {side} is specified")
}

fn found(side: &str, amount: Quantity) -> String {
    format!(", but {side} is {amount}")
}

pub(super) struct Bounds {
    /// The item's `type`.
    pub(super) subject: Text,
    minimums: ResourceList,
    maximums: ResourceList,
    ratios: ResourceList,
}

impl Bounds {
    pub(super) fn of(item: &Value) -> Self {
        let [minimums, maximums, ratios] =
            ["min", "max", "maxLimitRequestRatio"].map(|field| resource_list(&item[field]));
        Self { subject: item["type"].to_text(), minimums, maximums, ratios }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.minimums.is_empty() && self.maximums.is_empty() && self.ratios.is_empty()
    }

    /// How a container or a Pod breaks the bounds.
    pub(super) fn check(&self, asked: impl Fn(&Text) -> Asked) -> Vec<String> {
        let mut breaches = self.check_range(&asked, Asked::above);
        breaches.extend(self.ratios.iter().filter_map(|(name, most)| {
            let but = asked(name).beyond_ratio(*most)?;
            Some(format!("{name} max limit to request ratio per {} is {most}, but {but}", self.subject))
        }));
        breaches
    }

    /// How a claim breaks them. Its limits mean nothing.
    pub(super) fn check_requests(&self, requested: impl Fn(&Text) -> Option<Quantity>) -> Vec<String> {
        self.check_range(&|name| Asked { request: requested(name), limit: None }, Asked::request_above)
    }

    fn check_range(&self, asked: &impl Fn(&Text) -> Asked, above: Test) -> Vec<String> {
        let mut breaches = Vec::new();
        let ends: [(_, _, Test); 2] =
            [("minimum", &self.minimums, Asked::below), ("maximum", &self.maximums, above)];
        for (end, bounds, breach) in ends {
            breaches.extend(bounds.iter().filter_map(|(name, bound)| {
                let how = breach(&asked(name), *bound)?;
                Some(format!("{end} {name} usage per {} is {bound}{how}", self.subject))
            }));
        }
        breaches
    }
}

/// Several breaches in one message, each said once.
pub(super) fn summary(breaches: Vec<String>) -> String {
    let mut said = HashSet::new();
    let distinct: Vec<&str> =
        breaches.iter().map(String::as_str).filter(|breach| said.insert(*breach)).collect();
    match distinct.as_slice() {
        [only] => (*only).into(),
        several => format!("[{}]", several.join(", ")),
    }
}
