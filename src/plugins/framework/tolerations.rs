//! When one toleration makes another redundant. Lists are indexed, since a Pod may carry 100,000.

use foldhash::{HashMap, HashSet};

use crate::object::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Toleration<'a> {
    key: &'a str,
    operator: &'a str,
    value: &'a str,
    effect: &'a str,
    seconds: Option<i64>,
}

impl<'a> Toleration<'a> {
    fn of(toleration: &'a Value) -> Self {
        let [key, operator, value, effect] =
            ["key", "operator", "value", "effect"].map(|f| toleration[f].text());
        Self { key, operator, value, effect, seconds: toleration["tolerationSeconds"].as_i64() }
    }

    /// No limit is longer than any number.
    fn duration(&self) -> i128 {
        self.seconds.map_or(i128::MAX, i128::from)
    }

    /// The longest toleration that this one stands in for. Seconds mean something only for NoExecute.
    fn reach(&self) -> i128 {
        if self.effect == "NoExecute" { self.duration() } else { i128::MAX }
    }
}

/// Key, effect and value; no value stands for `Exists`.
type Taints<'a> = (&'a str, &'a str, Option<&'a str>);

/// A set of tolerations that can tell at once whether one of them makes another redundant.
#[derive(Default)]
struct Index<'a> {
    exact: HashSet<Toleration<'a>>,
    /// The two that reach furthest, so that one is left when the toleration in question is itself the first.
    longest: HashMap<Taints<'a>, [Option<Toleration<'a>>; 2]>,
}

impl<'a> Index<'a> {
    fn insert(&mut self, new: Toleration<'a>) {
        let is_new = self.exact.insert(new);
        let value = match new.operator {
            "Exists" if is_new => None,
            "" | "Equal" if is_new => Some(new.value),
            _ => return,
        };
        let mut candidate = Some(new);
        for held in self.longest.entry((new.key, new.effect, value)).or_default() {
            if candidate.map(|toleration| toleration.reach()) > held.map(|toleration| toleration.reach()) {
                std::mem::swap(held, &mut candidate);
            }
        }
    }

    /// Whether a different toleration covers this one. As in Kubernetes, a match by value needs the covered
    /// one to spell out `Equal`.
    fn has_wider(&self, narrow: &Toleration<'a>) -> bool {
        let by_value = (narrow.operator == "Equal").then_some((narrow.key, Some(narrow.value)));
        ([(narrow.key, None), ("", None)].into_iter().chain(by_value))
            .flat_map(|(key, value)| [(key, narrow.effect, value), (key, "", value)])
            .filter_map(|taints| self.longest.get(&taints))
            .flat_map(|longest| longest.iter().flatten())
            .any(|wide| wide != narrow && wide.reach() >= narrow.duration())
    }

    fn covers(&self, narrow: &Toleration<'a>) -> bool {
        self.exact.contains(narrow) || self.has_wider(narrow)
    }
}

/// Appends tolerations to a PodSpec's, and drops each of them all that another makes redundant.
pub(in crate::plugins) fn merge(spec: &mut Value, more: &[Value]) {
    let all = [spec["tolerations"].items(), more].concat();
    if all.is_empty() {
        return;
    }
    let (mut later, mut kept) = (Index::default(), Index::default());
    let mut candidates = Vec::with_capacity(all.len());
    for value in all.iter().rev() {
        let toleration = Toleration::of(value);
        if !later.has_wider(&toleration) {
            candidates.push((value, toleration));
        }
        later.insert(toleration);
    }
    let mut merged = Vec::with_capacity(candidates.len());
    for (value, toleration) in candidates.into_iter().rev() {
        if !kept.covers(&toleration) {
            kept.insert(toleration);
            merged.push(value.clone());
        }
    }
    spec["tolerations"] = merged.into();
}

/// Whether each toleration is covered by one of the allowed.
pub(in crate::plugins) fn all_within(tolerations: &[Value], allowed: &[Value]) -> bool {
    let mut index = Index::default();
    allowed.iter().for_each(|toleration| index.insert(Toleration::of(toleration)));
    tolerations.iter().all(|toleration| index.covers(&Toleration::of(toleration)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::object::{document, seeded};

    /// The rule for one pair, without an index.
    fn covers(wide: &Value, narrow: &Value) -> bool {
        let (wide, narrow) = (Toleration::of(wide), Toleration::of(narrow));
        let taint = match wide.operator {
            "Exists" => ["", narrow.key].contains(&wide.key),
            "" | "Equal" => (wide.key, wide.value, "Equal") == (narrow.key, narrow.value, narrow.operator),
            _ => false,
        };
        let limit = wide.seconds.filter(|_| wide.effect == "NoExecute");
        let in_time = limit.is_none_or(|limit| narrow.seconds.is_some_and(|seconds| seconds <= limit));
        wide == narrow || (taint && ["", narrow.effect].contains(&wide.effect) && in_time)
    }

    fn lists() -> impl Strategy<Value = Vec<Value>> {
        let fields = (
            select(&["", "a"][..]),
            select(&["", "Equal", "Exists", "Odd"][..]),
            select(&["", "x"][..]),
            select(&["", "NoExecute", "NoSchedule"][..]),
            prop::option::of(1..4),
        );
        let toleration = fields.prop_map(|(key, operator, value, effect, seconds)| {
            document!({"key": key, "operator": operator, "value": value, "effect": effect, "tolerationSeconds": seconds})
        });
        prop::collection::vec(toleration, 1..10)
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn the_index_agrees_with_comparing_every_pair(own in lists(), more in lists()) {
            let within = own.iter().all(|narrow| more.iter().any(|wide| covers(wide, narrow)));
            prop_assert_eq!(all_within(&own, &more), within);

            let all = [own.clone(), more.clone()].concat();
            let mut kept = Vec::new();
            for (position, narrow) in all.iter().enumerate() {
                let later = all[position..].iter().filter(|other| *other != narrow);
                if !kept.iter().chain(later).any(|wide| covers(wide, narrow)) {
                    kept.push(narrow.clone());
                }
            }
            let mut spec = Value::object([("tolerations", own.into())]);
            merge(&mut spec, &more);
            prop_assert_eq!(spec["tolerations"].items(), kept);
        }
    }
}
