//! What the registry does to a Service, short of allocating addresses and ports.

use super::restore;
use crate::object::Value;
use crate::object::defaults::{edit, edit_items, fill, set};

const ADDRESS_FIELDS: [&str; 4] = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"];

pub(super) fn create(service: &mut Value) {
    edit(service, "spec", |spec| {
        if !has_cluster_ip(spec) {
            return;
        }
        if let Some(address) = spec.member("clusterIP").cloned() {
            fill(spec, "clusterIPs", vec![address]);
        }
        let unbound = spec["clusterIP"].text() == "None" && spec["selector"].is_null();
        fill(spec, "ipFamilyPolicy", if unbound { "RequireDualStack" } else { "SingleStack" });
        let family = |address: &Value| if address.text().contains(':') { "IPv6" } else { "IPv4" };
        let families = match spec["clusterIPs"].items() {
            _ if unbound && spec["ipFamilyPolicy"].text() != "SingleStack" => vec!["IPv4", "IPv6"],
            [] => vec!["IPv4"],
            addresses => addresses.iter().map(family).collect(),
        };
        fill(spec, "ipFamilies", Value::from_iter(families));
    });
}

/// An update keeps what was allocated, and a change of type drops what the new type has no use for.
pub(super) fn update(service: &mut Value, old_service: &Value) {
    let old = &old_service["spec"];
    edit(service, "spec", |spec| {
        let mut carry = |needed: fn(&Value) -> bool, names: &[&str]| {
            for name in names.iter().filter(|_| needed(old)) {
                if needed(spec) && spec[*name].is_null() {
                    restore(spec, old, &[name]);
                } else if !needed(spec) && spec[*name] == old[*name] {
                    spec.remove(name);
                }
            }
        };
        carry(has_cluster_ip, &ADDRESS_FIELDS);
        carry(has_cluster_ip, &["internalTrafficPolicy"]);
        carry(is_external, &["externalTrafficPolicy"]);
        carry(has_health_check, &["healthCheckNodePort"]);
        carry(is_load_balancer, &["allocateLoadBalancerNodePorts"]);
        if is_load_balancer(old)
            && !is_load_balancer(spec)
            && spec["loadBalancerClass"] == old["loadBalancerClass"]
        {
            spec.remove("loadBalancerClass");
        }
        if has_node_ports(old) {
            carry_node_ports(spec, old);
        }
    });
    if !is_load_balancer(&service["spec"]) && !service["status"]["loadBalancer"]["ingress"].is_null() {
        service["status"]["loadBalancer"].remove("ingress");
    }
    create(service);
}

fn carry_node_ports(spec: &mut Value, old: &Value) {
    let numbers = |spec: &Value| -> foldhash::HashSet<i64> {
        spec["ports"].items().iter().filter_map(|port| port["nodePort"].as_i64()).collect()
    };
    let taken = numbers(spec);
    if has_node_ports(spec) {
        let by_name: foldhash::HashMap<_, _> = old["ports"]
            .items()
            .iter()
            .map(|port| (port["name"].text(), port["nodePort"].as_i64()))
            .collect();
        edit_items(spec, "ports", |port| {
            if let Some(number) =
                by_name.get(port["name"].text()).copied().flatten().filter(|n| !taken.contains(n))
            {
                fill(port, "nodePort", number);
            }
        });
    } else if taken.is_subset(&numbers(old)) {
        edit_items(spec, "ports", |port| set(port, "nodePort", Value::Null));
    }
}

fn has_cluster_ip(spec: &Value) -> bool {
    spec["type"].text() != "ExternalName"
}

fn is_load_balancer(spec: &Value) -> bool {
    spec["type"].text() == "LoadBalancer"
}

fn has_node_ports(spec: &Value) -> bool {
    is_load_balancer(spec) || spec["type"].text() == "NodePort"
}

fn is_external(spec: &Value) -> bool {
    has_node_ports(spec) || spec["type"].text() == "ClusterIP" && !spec["externalIPs"].is_null()
}

fn has_health_check(spec: &Value) -> bool {
    is_load_balancer(spec) && spec["externalTrafficPolicy"].text() == "Local"
}
