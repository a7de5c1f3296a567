//! Node.

use foldhash::HashSet;

use crate::api::validation::address::{self, Cidr};
use crate::api::validation::{ErrorType, Field, Rules, pod, resources};
use crate::object::Value;

pub(in crate::api::validation) const RULES: Rules =
    Rules { validate, validate_subresource: validate, warn, ..Rules::BUILT_IN };

const TAINTS: &str = "scheduler.alpha.kubernetes.io/taints";

fn validate(node: &Field, old: &Value) {
    let spec = node.get("spec");
    // Kubernetes names the taints as if they were metadata.
    taints(&spec.get("taints").under(&node.get("metadata"), "taints"));
    let annotations = node.at("metadata.annotations");
    if let Some(text) = annotations[TAINTS].as_str().filter(|text| !text.is_empty()) {
        match Value::parse(text) {
            Ok(list @ (Value::List(_) | Value::Null)) => taints(&annotations.get(TAINTS).with(&list)),
            _ => annotations.invalid_as(TAINTS, "must be a JSON list of taints"),
        }
    }
    for list in ["capacity", "allocatable"] {
        let (status, prefix) = (node.get("status"), format!("status.{list}"));
        for (name, amount) in status[list].members() {
            resources::quantity(&node.get(&prefix).get(name).with(amount), name);
        }
    }
    pod_ranges(&spec.get("podCIDRs"));
    if !old.is_null() {
        update(node, &old["spec"]);
    }
}

fn taints(taints: &Field) {
    let mut seen = HashSet::default();
    for taint in taints.each() {
        taint.get("key").or_empty().qualified_name();
        let complaints = (taint.run.label_value)(taint["value"].text());
        if !complaints.is_empty() {
            taint.get("value").invalid(complaints.join(";"));
        }
        taint.get("effect").require().one_of(pod::EFFECTS);
        if !seen.insert((taint.value["key"].text(), taint.value["effect"].text())) {
            taint.report_struct(
                ErrorType::Duplicate,
                "core.v1.Taint",
                &"taints must be unique by key and effect pair",
            );
        }
    }
}

fn pod_ranges(ranges: &Field) {
    ranges.each().for_each(|range| _ = range.cidr());
    if ranges.items().len() < 2 {
        return;
    }
    let parsed: Vec<_> = ranges.items().iter().map(|range| Cidr::parse(range.text())).collect();
    if let Some(index) = parsed.iter().position(Option::is_none) {
        let detail = format_args!(
            "invalid PodCIDRs. failed to check with dual stack with error:invalid CIDR[{index}]: <nil> (invalid CIDR \
             address: {})",
            ranges.index(index).text()
        );
        ranges.report(ErrorType::Internal, None, &detail);
    }
    let addresses: Option<Vec<_>> = parsed.into_iter().map(|range| Some(range?.address)).collect();
    if !addresses.is_some_and(|addresses| address::is_dual_stack(&addresses)) {
        ranges.invalid("may specify no more than one CIDR for each IP family");
    }
}

fn update(node: &Field, old: &Value) {
    let spec = node.get("spec");
    for (name, called) in [("podCIDRs", "podCIDR"), ("providerID", "providerID")] {
        if old[name].is_null() || spec[name] == old[name] {
            continue;
        }
        if name == "providerID" && spec.is_declared() {
            let change = if spec[name].is_null() { "cleared" } else { "modified" };
            spec.get(name).invalid_as(Value::Null, format_args!("field cannot be {change} once set"));
        } else {
            spec.get(name)
                .forbidden(format_args!("node updates may not change {called} except from \"\" to valid"));
        }
    }
    if spec["externalID"] != old["externalID"] {
        spec.get("externalID").forbidden("may not be updated");
    }
    let mut seen = HashSet::default();
    for entry in node.at("status.addresses").each() {
        if !seen.insert((entry.value["type"].text(), entry.value["address"].text())) {
            entry.duplicate_struct("core.v1.NodeAddress");
        }
    }
}

fn warn(node: &Field, _: &Value) {
    let spec = node.get("spec");
    if let Some(id) = spec.given("externalID") {
        id.warn("this field is deprecated, and is unused by Kubernetes");
    }
    spec.get("podCIDRs").each().for_each(|range| range.warn_of_odd_cidr());
}
