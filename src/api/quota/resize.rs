//! What a Pod's containers hold while a resize is under way: the more of what they had and what they ask for.

use std::collections::HashMap;

use crate::api::resources::{Lifetime, ResourceList, container_totals, raise_all, resource_list, totals};
use crate::object::Value;

/// One side, `requests` or `limits`, of a Pod and its status.
pub(super) struct Resize<'a> {
    spec: &'a Value,
    side: &'a str,
    statuses: HashMap<&'a str, &'a Value>,
    /// The node has refused the spec's amounts, so they do not count.
    infeasible: bool,
}

impl<'a> Resize<'a> {
    pub(super) fn new(pod: &'a Value, side: &'a str) -> Self {
        let status = &pod["status"];
        let statuses =
            status["containerStatuses"].items().iter().chain(status["initContainerStatuses"].items());
        let pending =
            status["conditions"].items().iter().find(|entry| entry["type"].text() == "PodResizePending");
        Self {
            spec: &pod["spec"],
            side,
            statuses: statuses.map(|status| (status["name"].text(), status)).collect(),
            infeasible: pending.is_some_and(|condition| condition["reason"].text() == "Infeasible"),
        }
    }

    /// The total of each container's largest amount.
    pub(super) fn total_of_largest(&self) -> ResourceList {
        totals(self.spec, |container, lifetime| {
            let status = self.status(container);
            if lifetime == Lifetime::RunsOnce || status["resources"].is_null() {
                return resource_list(&container["resources"][self.side]);
            }
            let mut held = resource_list(self.wanted(container));
            raise_all(&mut held, &resource_list(&status["resources"][self.side]));
            raise_all(&mut held, &resource_list(self.allocated(container)));
            held
        })
    }

    /// The largest among the totals of what is wanted, what is running and what the node has allocated.
    pub(super) fn largest_total(&self) -> ResourceList {
        let mut held =
            if self.infeasible { ResourceList::new() } else { container_totals(self.spec, self.side) };
        if self.statuses.is_empty() {
            return held;
        }
        let first_known =
            |lists: &[&Value]| lists.iter().find(|list| !list.is_null()).map(|list| resource_list(list));
        let running = totals(self.spec, |container, _| {
            let running = &self.status(container)["resources"][self.side];
            first_known(&[running, self.allocated(container), self.wanted(container)]).unwrap_or_default()
        });
        raise_all(&mut held, &running);
        let allocated = totals(self.spec, |container, _| {
            first_known(&[self.allocated(container), self.wanted(container)]).unwrap_or_default()
        });
        raise_all(&mut held, &allocated);
        held
    }

    fn status(&self, container: &Value) -> &'a Value {
        self.statuses.get(container["name"].text()).copied().unwrap_or(&Value::Null)
    }

    fn wanted<'c>(&self, container: &'c Value) -> &'c Value {
        if self.infeasible { &Value::Null } else { &container["resources"][self.side] }
    }

    /// Only requests are allocated.
    fn allocated(&self, container: &Value) -> &'a Value {
        if self.side == "requests" { &self.status(container)["allocatedResources"] } else { &Value::Null }
    }
}
