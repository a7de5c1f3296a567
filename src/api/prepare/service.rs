//! What the registry does to a Service.
//!
//! Policies read the address and ports that it allocates. admitd allocates nothing, so it shows
//! placeholders, as a dry run does.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::restore;
use crate::api::defaults::{edit, edit_items, fill, set};
use crate::object::Value;

const ADDRESS_FIELDS: [&str; 4] = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"];

const PLACEHOLDER_IPV4: &str = "10.0.0.0";
const PLACEHOLDER_IPV6: &str = "fd00::";
const NODE_PORTS: RangeInclusive<i64> = 30000..=32767;

pub(super) fn allocate(service: &mut Value) {
    edit(service, "spec", |spec| {
        if has_cluster_ip(spec) {
            allocate_addresses(spec);
        }
        let taken = node_ports(spec);
        let mut free = NODE_PORTS.rev().filter(|number| !taken.contains(number));
        let mut allocate_port = |parent: &mut Value, name: &str| {
            if parent[name].is_null() {
                set(parent, name, free.next().map_or(Value::Null, Value::Int));
            }
        };
        if has_node_ports(spec) && spec["allocateLoadBalancerNodePorts"].as_bool() != Some(false) {
            // Ports of one number share a node port.
            let mut shared = HashMap::default();
            edit_items(spec, "ports", |port| {
                if let Some(earlier) =
                    shared.get(&port["port"].as_i64()).filter(|_| port["nodePort"].is_null())
                {
                    set(port, "nodePort", Value::clone(earlier));
                }
                allocate_port(port, "nodePort");
                shared.entry(port["port"].as_i64()).or_insert_with(|| port["nodePort"].clone());
            });
        }
        if has_health_check(spec) {
            allocate_port(spec, "healthCheckNodePort");
        }
    });
}

/// The cluster is taken to be IPv4 only, unless the Service says otherwise.
fn allocate_addresses(spec: &mut Value) {
    if spec["clusterIP"].is_null() && !spec["clusterIPs"].is_null() {
        // Validation refuses that.
        return;
    }
    if spec["clusterIP"].is_null() {
        let ipv6 = spec["ipFamilies"].items().first().is_some_and(|family| family.text() == "IPv6");
        spec["clusterIP"] = if ipv6 { PLACEHOLDER_IPV6 } else { PLACEHOLDER_IPV4 }.into();
    }
    let address = spec["clusterIP"].clone();
    let unbound = address.text() == "None" && spec["selector"].is_null();
    fill(spec, "clusterIPs", vec![address]);
    fill(spec, "ipFamilyPolicy", if unbound { "RequireDualStack" } else { "SingleStack" });
    let families = if unbound && spec["ipFamilyPolicy"].text() != "SingleStack" {
        Value::from_iter(["IPv4", "IPv6"])
    } else {
        let family = |address: &Value| if address.text().contains(':') { "IPv6" } else { "IPv4" };
        let mut families: Vec<_> = spec["clusterIPs"].items().iter().map(family).collect();
        families.dedup();
        families.into_iter().collect()
    };
    fill(spec, "ipFamilies", families);
}

fn node_ports(spec: &Value) -> HashSet<i64> {
    spec["ports"].items().iter().filter_map(|port| port["nodePort"].as_i64()).collect()
}

/// An update keeps what was allocated, and a change of type drops what the new type has no use for.
pub(super) fn update(service: &mut Value, old_service: &Value) {
    let old = &old_service["spec"];
    edit(service, "spec", |spec| {
        if !spec["clusterIP"].is_null()
            && spec["clusterIP"] != old["clusterIP"]
            && spec["clusterIPs"] == old["clusterIPs"]
        {
            // A client that knows only the singular field has changed it.
            spec["clusterIPs"] = vec![spec["clusterIP"].clone()].into();
        }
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
    allocate(service);
}

fn carry_node_ports(spec: &mut Value, old: &Value) {
    let taken = node_ports(spec);
    if has_node_ports(spec) {
        let by_name: HashMap<_, _> = old["ports"]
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
    } else if taken.is_subset(&node_ports(old)) {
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
