//! A LimitRange, compiled: its defaults, and which bounds apply to what.

use super::bounds::{Asked, Bounds};
use crate::api::resources::{amounts, container_totals};
use crate::object::{Growth, MAX_OBJECT_BYTES, Map, Outgrown, Quantity, Text, Value};
use crate::plugins::framework::pod::containers_mut;
use crate::state::{Compiled, Derived, Kind, Store};

const ANNOTATION: &str = "kubernetes.io/limit-ranger";
const CONTAINER: &str = "Container";
const POD: &str = "Pod";
const CLAIM: &str = "PersistentVolumeClaim";

pub(super) struct LimitRange {
    default_requests: Map,
    default_limits: Map,
    items: Vec<Bounds>,
}

impl Compiled for LimitRange {
    const KIND: Kind = Kind::new("", "v1", "LimitRange", "limitranges");

    fn compile(object: &Value, faults: &mut Vec<String>) -> Self {
        let items = object["spec"]["limits"].items();
        for (index, subject) in items.iter().map(|item| item["type"].text()).enumerate() {
            // Types with a domain belong to other systems.
            if ![CONTAINER, POD, CLAIM].contains(&subject) && !subject.contains('/') {
                faults.push(format!("spec.limits[{index}].type: expected {CONTAINER}, {POD} or {CLAIM}"));
            }
        }
        let defaults = |field: &str| {
            let for_containers = items.iter().filter(|item| item["type"].text() == CONTAINER);
            for_containers
                .flat_map(|item| amounts(&item[field]))
                .map(|(name, amount)| (name.clone(), amount))
                .collect()
        };
        Self {
            default_requests: defaults("defaultRequest"),
            default_limits: defaults("default"),
            items: items.iter().map(Bounds::of).filter(|bounds| !bounds.is_empty()).collect(),
        }
    }
}

impl LimitRange {
    /// Fills in what containers leave out, and lists that in an annotation.
    pub(super) fn apply_defaults(&self, pod: &mut Value, growth: &mut Growth) -> Result<(), Outgrown> {
        let sides =
            [("requests", "request", &self.default_requests), ("limits", "limit", &self.default_limits)];
        let mut notes = String::new();
        for (list, role) in [("containers", " for container "), ("initContainers", " for init container ")] {
            let mut filled = Vec::new();
            for (index, container) in pod["spec"][list].items().iter().enumerate() {
                for (side, noun, defaults) in sides {
                    let given = &container["resources"][side];
                    let mut missing =
                        defaults.iter().filter(|(name, _)| given.member(name).is_none()).peekable();
                    if missing.peek().is_none() {
                        continue;
                    }
                    let mut separator = if notes.is_empty() { "LimitRanger plugin set: " } else { "; " };
                    for (name, _) in missing {
                        // A name stands in the container, with an amount, and in the annotation.
                        growth.spend(2 * name.len() + r#""":"0","#.len())?;
                        notes.extend([std::mem::replace(&mut separator, ", "), name]);
                    }
                    notes.extend([" ", noun, role, container["name"].text()]);
                    let merged = defaults.iter().chain(given.members());
                    filled.push((index, side, merged.map(|(name, it)| (name.clone(), it.clone())).collect()));
                }
            }
            for (index, side, merged) in filled {
                if let Some(container) = containers_mut(&mut pod["spec"], list).get_mut(index) {
                    container["resources"][side] = Value::Map(merged);
                }
            }
        }
        if !notes.is_empty() {
            pod["metadata"]["annotations"][ANNOTATION] = notes.into();
        }
        Ok(())
    }

    /// How a PodSpec breaks the bounds, in the order of the range's items.
    pub(super) fn check_pod(&self, spec: &Value, pod_level_resources: bool) -> Vec<String> {
        let mut breaches = Vec::new();
        // Many containers times many bounds would be far more text than the Pod.
        let mut said = foldhash::HashSet::default();
        let mut bytes = 0;
        for bounds in &self.items {
            if bounds.subject == CONTAINER {
                for container in spec["containers"].items().iter().chain(spec["initContainers"].items()) {
                    let resources = &container["resources"];
                    let (requests, limits) = (&resources["requests"], &resources["limits"]);
                    let asked =
                        |name: &Text| Asked { request: amount(requests, name), limit: amount(limits, name) };
                    if bytes < MAX_OBJECT_BYTES {
                        let new =
                            bounds.check(asked).into_iter().filter(|breach| said.insert(breach.clone()));
                        for breach in new {
                            bytes += breach.len();
                            breaches.push(breach);
                        }
                    }
                }
            } else if bounds.subject == POD {
                let [requests, limits] = ["requests", "limits"].map(|side| {
                    let totals = container_totals(spec, side);
                    // Unlike a quota, a range does not see a Pod's own huge pages.
                    move |name: &Text| {
                        match name.as_str() {
                            "cpu" | "memory" if pod_level_resources => amount(&spec["resources"][side], name),
                            _ => None,
                        }
                        .or_else(|| totals.get(name).copied())
                    }
                });
                breaches.extend(bounds.check(|name| Asked { request: requests(name), limit: limits(name) }));
            }
        }
        breaches
    }

    pub(super) fn check_claim(&self, spec: &Value) -> Vec<String> {
        let requested = |name: &Text| amount(&spec["resources"]["requests"], name);
        let for_claims = self.items.iter().filter(|bounds| bounds.subject == CLAIM);
        for_claims.flat_map(|bounds| bounds.check_requests(requested)).collect()
    }
}

fn amount(list: &Value, name: &str) -> Option<Quantity> {
    Quantity::from_value(list.member(name)?).ok()
}

/// What the ranges of all namespaces together can do.
#[derive(Default)]
pub(super) struct Reach {
    pub(super) has_defaults: bool,
    pub(super) bounds_pods: bool,
    pub(super) bounds_claims: bool,
}

impl Derived for Reach {
    const SOURCES: &'static [Kind] = &[LimitRange::KIND];

    fn derive(store: &Store) -> Self {
        let mut reach = Self::default();
        for range in store.all(&LimitRange::KIND.key).iter().map(|stored| stored.compiled::<LimitRange>()) {
            let bounds = |subject: &str| range.items.iter().any(|bounds| bounds.subject == subject);
            reach.has_defaults |= !(range.default_requests.is_empty() && range.default_limits.is_empty());
            reach.bounds_pods |= bounds(CONTAINER) || bounds(POD);
            reach.bounds_claims |= bounds(CLAIM);
        }
        reach
    }
}
