//! Defaults of a Pod's own `spec.resources`, from what its containers add up to.

use super::{edit, fill_entries};
use crate::api::resources::{amounts, container_totals, is_compute, is_huge_pages, is_pod_level};
use crate::object::Value;

/// Requests get defaults only if there is a limit.
pub(super) fn on_decoding(spec: &mut Value) {
    if is_stated(spec) {
        default_huge_page_limits(spec);
    }
    if !spec["resources"]["limits"].is_null() {
        default_requests(spec);
    }
}

/// With PodLevelResourcesFixDefaulting the registry does it, once webhooks have added their containers.
pub(in crate::api) fn after_mutation(spec: &mut Value) {
    if is_stated(spec) {
        default_huge_page_limits(spec);
        default_requests(spec);
        default_limits(spec);
    }
}

fn is_stated(spec: &Value) -> bool {
    !spec["resources"]["limits"].is_null() || !spec["resources"]["requests"].is_null()
}

fn default_huge_page_limits(spec: &mut Value) {
    let mut totals = container_totals(spec, "limits");
    totals.retain(|name, _| is_huge_pages(name) && spec["resources"]["requests"][name.as_str()].is_null());
    fill_side(spec, "limits", Value::Map(totals.into_iter().collect()));
}

/// From the containers, or else from the Pod's own limits.
fn default_requests(spec: &mut Value) {
    let totals = container_totals(spec, "requests").into_iter().filter(|(name, _)| is_compute(name));
    fill_side(spec, "requests", Value::Map(totals.collect()));
    let limits = spec["resources"]["limits"].members().filter(|(name, _)| is_pod_level(name));
    let limits = Value::Map(limits.map(|(name, limit)| (name.clone(), limit.clone())).collect());
    fill_side(spec, "requests", limits);
}

/// Where every container has a limit, the Pod gets their total, or its own request if that is more.
fn default_limits(spec: &mut Value) {
    let totals = container_totals(spec, "limits");
    let is_limited = |name: &str| {
        let mut containers = spec["containers"].items().iter().chain(spec["initContainers"].items());
        is_pod_level(name) && containers.all(|container| !container["resources"]["limits"][name].is_null())
    };
    let limits = amounts(&spec["resources"]["requests"])
        .filter(|(name, _)| is_limited(name))
        .filter_map(|(name, request)| Some((name.clone(), request.max(*totals.get(name)?))));
    let limits = Value::Map(limits.collect());
    fill_side(spec, "limits", limits);
}

fn fill_side(spec: &mut Value, side: &str, defaults: Value) {
    edit(spec, "resources", |own| fill_entries(own, side, &defaults));
}
