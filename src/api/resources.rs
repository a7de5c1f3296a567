//! Lists of resources, and what a Pod's containers add up to.

use std::collections::BTreeMap;

use crate::object::{Quantity, Text, Value};

/// Amounts by resource name, such as a container's requests.
pub(crate) type ResourceList = BTreeMap<Text, Quantity>;

/// The amounts of a list in a normalised object, where each is a valid quantity.
pub(crate) fn amounts(list: &Value) -> impl Iterator<Item = (&Text, Quantity)> {
    list.members().map(|(name, amount)| (name, Quantity::from_value(amount).unwrap_or_default()))
}

pub(crate) fn resource_list(list: &Value) -> ResourceList {
    amounts(list).map(|(name, amount)| (name.clone(), amount)).collect()
}

/// Adds to one entry. A new entry is the amount itself, which prints as its author wrote it.
pub(crate) fn add_to(list: &mut ResourceList, name: &Text, amount: Quantity) {
    list.entry(name.clone()).and_modify(|total| *total += amount).or_insert(amount);
}

/// What has changed from `before` to `after`, without zeros.
pub(crate) fn difference(after: &ResourceList, before: &ResourceList) -> ResourceList {
    let mut change = after.clone();
    before.iter().for_each(|(name, amount)| add_to(&mut change, name, -*amount));
    change.retain(|_, amount| !amount.is_zero());
    change
}

/// Raises one entry. On a tie the present one stays, with its format.
pub(super) fn raise_to(list: &mut ResourceList, name: &Text, amount: Quantity) {
    list.entry(name.clone()).and_modify(|most| *most = amount.max(*most)).or_insert(amount);
}

pub(super) fn is_compute(name: &str) -> bool {
    matches!(name, "cpu" | "memory")
}

pub(super) fn is_huge_pages(name: &str) -> bool {
    name.starts_with("hugepages-")
}

/// Whether `spec.resources` can speak for all containers about this resource.
pub(super) fn is_pod_level(name: &str) -> bool {
    is_compute(name) || is_huge_pages(name)
}

/// The most that a PodSpec's containers need at one time. `side` is `requests` or `limits`.
pub(crate) fn container_totals(spec: &Value, side: &str) -> ResourceList {
    totals(spec, |container, _| resource_list(&container["resources"][side]))
}

/// All that a PodSpec asks of its node.
pub(crate) fn pod_requests(spec: &Value) -> ResourceList {
    let mut requests = container_totals(spec, "requests");
    use_pod_level(&mut requests, &spec["resources"]["requests"]);
    for (name, overhead) in amounts(&spec["overhead"]) {
        add_to(&mut requests, name, overhead);
    }
    requests
}

/// Lets the Pod's own amounts replace its containers' totals.
pub(super) fn use_pod_level(totals: &mut ResourceList, own: &Value) {
    totals.extend(
        amounts(own).filter(|(name, _)| is_pod_level(name)).map(|(name, amount)| (name.clone(), amount)),
    );
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lifetime {
    /// A container or a sidecar.
    KeepsRunning,
    /// An init container that ends before the next starts.
    RunsOnce,
}

/// All containers that keep running, or one init container beside the sidecars that started before it, if
/// that is more. `needs` gives one container's amounts.
pub(super) fn totals(spec: &Value, needs: impl Fn(&Value, Lifetime) -> ResourceList) -> ResourceList {
    let mut running = ResourceList::new();
    for container in spec["containers"].items() {
        add_all(&mut running, &needs(container, Lifetime::KeepsRunning));
    }
    let mut sidecars = ResourceList::new();
    let mut starting = ResourceList::new();
    for container in spec["initContainers"].items() {
        if container["restartPolicy"].text() == "Always" {
            let needed = needs(container, Lifetime::KeepsRunning);
            add_all(&mut running, &needed);
            add_all(&mut sidecars, &needed);
        } else {
            for (name, amount) in needs(container, Lifetime::RunsOnce) {
                raise_to(&mut starting, &name, sidecars.get(&name).map_or(amount, |beside| amount + *beside));
            }
        }
    }
    raise_all(&mut running, &starting);
    running
}

fn add_all(list: &mut ResourceList, more: &ResourceList) {
    more.iter().for_each(|(name, amount)| add_to(list, name, *amount));
}

pub(crate) fn raise_all(list: &mut ResourceList, other: &ResourceList) {
    other.iter().for_each(|(name, amount)| raise_to(list, name, *amount));
}
