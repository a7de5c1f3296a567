//! Defaults of Services and NetworkPolicies.

use super::{edit, edit_items, fill, set};
use crate::object::Value;

const AFFINITY_SECONDS: i64 = 3 * 60 * 60;

pub(super) fn service(service: &mut Value) {
    edit(service, "spec", spec);
    if service["spec"]["type"].text() == "LoadBalancer" {
        edit(service, "status", |status| {
            edit(status, "loadBalancer", |balancer| {
                edit_items(balancer, "ingress", |ingress| {
                    if !ingress["ip"].is_null() {
                        fill(ingress, "ipMode", "VIP");
                    }
                });
            });
        });
    }
}

fn spec(spec: &mut Value) {
    match spec["sessionAffinity"].text() {
        "None" => set(spec, "sessionAffinityConfig", Value::Null),
        "ClientIP" if spec["sessionAffinityConfig"]["clientIP"]["timeoutSeconds"].is_null() => {
            spec["sessionAffinityConfig"]["clientIP"]["timeoutSeconds"] = AFFINITY_SECONDS.into();
        }
        _ => {}
    }
    let service_type = spec["type"].to_text();
    let has_external_ips = service_type == "ClusterIP" && !spec["externalIPs"].is_null();
    if has_external_ips || service_type == "NodePort" || service_type == "LoadBalancer" {
        fill(spec, "externalTrafficPolicy", "Cluster");
    }
    if matches!(service_type.as_str(), "ClusterIP" | "NodePort" | "LoadBalancer") {
        fill(spec, "internalTrafficPolicy", "Cluster");
    }
    if service_type == "LoadBalancer" {
        fill(spec, "allocateLoadBalancerNodePorts", true);
    }
}

pub(super) fn port(port: &mut Value) {
    if port["targetPort"].as_i64() == Some(0) || port["targetPort"].as_str() == Some("") {
        let number = port["port"].clone();
        set(port, "targetPort", number);
    }
}

pub(super) fn network_policy_spec(spec: &mut Value) {
    if spec["policyTypes"].is_null() {
        let egress = spec.member("egress").map(|_| "Egress");
        spec["policyTypes"] = std::iter::once("Ingress").chain(egress).collect();
    }
}
