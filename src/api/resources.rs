//! Lists of resources, and what a Pod's containers add up to.

use std::collections::{BTreeMap, HashMap};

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

/// Raises one entry. On a tie the present one stays, with its format.
pub(super) fn raise_to(list: &mut ResourceList, name: &Text, amount: Quantity) {
    list.entry(name.clone()).and_modify(|most| *most = amount.max(*most)).or_insert(amount);
}

/// The most that a PodSpec's containers need at one time: all that keep running, or one init container
/// beside the sidecars that started before it. `side` is `requests` or `limits`.
pub(crate) fn container_totals(spec: &Value, side: &str) -> ResourceList {
    totals(spec, side, |_| None)
}

/// The same during a resize, when a running container holds the larger of its old and new amounts.
pub(super) fn held_totals(pod: &Value, side: &str) -> ResourceList {
    let status = &pod["status"];
    let reported: HashMap<&str, &Value> = ["containerStatuses", "initContainerStatuses"]
        .into_iter()
        .flat_map(|list| status[list].items())
        .filter(|container| !container["resources"].is_null())
        .map(|container| (container["name"].text(), container))
        .collect();
    let pending =
        status["conditions"].items().iter().find(|entry| entry["type"].text() == "PodResizePending");
    let infeasible = pending.is_some_and(|condition| condition["reason"].text() == "Infeasible");
    totals(&pod["spec"], side, |container| {
        let reported = reported.get(container["name"].text())?;
        let mut held =
            if infeasible { ResourceList::new() } else { resource_list(&container["resources"][side]) };
        let allocated = amounts(&reported["allocatedResources"]).filter(|_| side == "requests");
        for (name, amount) in amounts(&reported["resources"][side]).chain(allocated) {
            raise_to(&mut held, name, amount);
        }
        Some(held)
    })
}

/// `held` may replace the amounts of a container that keeps running.
fn totals(spec: &Value, side: &str, held: impl Fn(&Value) -> Option<ResourceList>) -> ResourceList {
    let [mut running, mut sidecars, mut starting] = [const { ResourceList::new() }; 3];
    for list in ["containers", "initContainers"] {
        for container in spec[list].items() {
            let is_sidecar = list == "initContainers" && container["restartPolicy"].text() == "Always";
            let declared = amounts(&container["resources"][side]);
            if list == "initContainers" && !is_sidecar {
                for (name, amount) in declared {
                    raise_to(
                        &mut starting,
                        name,
                        sidecars.get(name).map_or(amount, |beside| amount + *beside),
                    );
                }
                continue;
            }
            let mut add = |(name, amount): (&Text, Quantity)| {
                add_to(&mut running, name, amount);
                if is_sidecar {
                    add_to(&mut sidecars, name, amount);
                }
            };
            match held(container) {
                Some(held) => held.iter().for_each(|(name, amount)| add((name, *amount))),
                None => declared.for_each(add),
            }
        }
    }
    starting.iter().for_each(|(name, amount)| raise_to(&mut running, name, *amount));
    running
}
