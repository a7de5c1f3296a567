//! Service.

use foldhash::HashSet;

use super::service_addresses;
use crate::api::Behaviour;
use crate::api::validation::{Field, Rules, Seen, metadata};
use crate::object::{Value, syntax};

pub(in crate::api::validation) const RULES: Rules =
    Rules { name: |_| Vec::new(), validate, validate_subresource: status, warn, ..Rules::BUILT_IN };

const FOR_BALANCERS: &str = "may only be used when `type` is 'LoadBalancer'";
const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";
const TOPOLOGY_HINTS: &str = "service.kubernetes.io/topology-aware-hints";
const TOPOLOGY_MODE: &str = "service.kubernetes.io/topology-mode";

fn validate(service: &Field, old: &Value) {
    let spec = service.get("spec");
    // Addresses are allocated before the rest is looked at.
    let addresses = |spec: &Field| service_addresses::before_allocation(spec, &old["spec"]);
    if !spec.would_pass(spec.value, addresses) {
        spec.run.forget_errors();
        return addresses(&spec);
    }
    if old.is_null() && !service.name().is_empty() {
        metadata::names(&service.get("metadata"), super::service_name_rule(service));
    }
    let annotations = service.at("metadata.annotations");
    let (mode, hints) = (annotations.key(TOPOLOGY_MODE), &annotations[TOPOLOGY_HINTS]);
    if !mode.is_null() && !hints.is_null() && mode.value != hints {
        mode.invalid(format_args!("must match annotations[{TOPOLOGY_HINTS}] when both are specified"));
    }
    spec.get("type").require().one_of(&["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]);
    service_addresses::validate(&spec, &old["spec"]);
    ports(&spec);
    metadata::labels(&spec.get("selector"));
    spec.get("sessionAffinity").require().one_of(&["ClientIP", "None"]);
    let timeout = spec.at("sessionAffinityConfig.clientIP.timeoutSeconds");
    if spec["sessionAffinity"].text() == "ClientIP" && !(1..=86400).contains(&timeout.int()) {
        timeout.invalid("must be greater than 0 and less than 86400");
    }
    load_balancer(&spec, &annotations, old);
    traffic(&spec, &old["spec"]);
}

fn is_balancer(spec: &Value) -> bool {
    spec["type"].text() == "LoadBalancer"
}

fn ports(spec: &Field) {
    let ports = spec.get("ports");
    if !service_addresses::is_headless(spec) && spec["type"].text() != "ExternalName" {
        ports.require();
    }
    let (mut names, mut numbers, mut on_nodes) = (Seen::default(), HashSet::default(), HashSet::default());
    for port in ports.each() {
        match port.given("name") {
            Some(name) => name.check(syntax::dns1123_label).unique(&mut names),
            None if ports.items().len() > 1 => port.get("name").missing(""),
            None => {}
        }
        let (number, protocol) = (port.get("port"), port.value["protocol"].text());
        number.port();
        port.get("protocol").protocol();
        port.get("targetPort").port_or_name();
        port.get("appProtocol").qualified_name();
        if let Some(node_port) = port.given("nodePort") {
            if spec["type"].text() == "ClusterIP" {
                node_port.forbidden("may not be used when `type` is 'ClusterIP'");
            }
            if !on_nodes.insert((protocol, node_port.int())) {
                node_port.duplicate();
            }
        }
        if !numbers.insert((protocol, number.int())) {
            let key = Value::object([("protocol", protocol.into()), ("port", number.int().into())]);
            port.with(&key).duplicate_struct("core.v1.ServicePort");
        }
    }
}

fn load_balancer(spec: &Field, annotations: &Field, old: &Value) {
    let ranges = spec.get("loadBalancerSourceRanges").under(spec, "LoadBalancerSourceRanges");
    let annotation = annotations.key(SOURCE_RANGES);
    let check_range = |at: &Field, range: &str| _ = at.with(&range.trim().into()).cidr();
    if !ranges.is_null() {
        ranges.each().for_each(|range| check_range(&range, range.text()));
    } else if !annotation.text().trim().is_empty() && old.annotation(SOURCE_RANGES) != annotation.as_str() {
        annotation.text().split(',').for_each(|range| check_range(&annotation, range));
    }
    let class = spec.get("loadBalancerClass");
    if is_balancer(spec) {
        class.qualified_name();
        if is_balancer(&old["spec"]) && *class.value != old["spec"]["loadBalancerClass"] {
            class.invalid_as(class.value.clone(), "may not change once set");
        }
    } else {
        let ranges = if ranges.is_null() { annotation } else { ranges };
        [ranges, class, spec.get("allocateLoadBalancerNodePorts")]
            .iter()
            .for_each(|it| it.forbid(FOR_BALANCERS));
    }
}

fn traffic(spec: &Field, old: &Value) {
    let kind = spec["type"].text();
    let external = spec.get("externalTrafficPolicy");
    if matches!(kind, "LoadBalancer" | "NodePort") || kind == "ClusterIP" && !spec["externalIPs"].is_null() {
        external.require().one_of(&["Cluster", "Local"]);
    } else if !external.is_null() {
        external.invalid("may only be set for externally-accessible services");
    }
    let is_checked = |spec: &Value| is_balancer(spec) && spec["externalTrafficPolicy"].text() == "Local";
    let health = spec.get("healthCheckNodePort");
    if is_checked(spec) {
        health.port();
        if is_checked(old)
            && !old["healthCheckNodePort"].is_null()
            && *health.value != old["healthCheckNodePort"]
        {
            health.forbidden("field is immutable");
        }
    } else if !health.is_null() {
        health
            .invalid("may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'");
    }
    spec.get("internalTrafficPolicy").one_of(&["Cluster", "Local"]);
    if spec.enabled("PreferSameTrafficDistribution") {
        spec.get("trafficDistribution").one_of(&["PreferClose", "PreferSameZone", "PreferSameNode"]);
    } else {
        spec.get("trafficDistribution").one_of(&["PreferClose"]);
    }
}

fn warn(service: &Field, _: &Value) {
    let spec = service.get("spec");
    let note = |text: &str| spec.warn_in_full(&text);
    if service.annotation(TOPOLOGY_HINTS).is_some() {
        note(&format!("annotation {TOPOLOGY_HINTS} is deprecated, please use {TOPOLOGY_MODE} instead"));
    }
    for list in ["clusterIPs", "externalIPs"] {
        spec.get(list).each().for_each(|address| address.warn_of_odd_ip());
    }
    spec.get("loadBalancerIP").warn_of_odd_ip();
    spec.get("loadBalancerSourceRanges").each().for_each(|range| range.warn_of_odd_cidr());
    if !spec["externalIPs"].is_null() && spec.has(Behaviour::ExternalIpsAreDeprecated) {
        note("spec.externalIPs is deprecated and may no longer be implemented in some clusters");
    }
    if spec["trafficDistribution"].text() == "PreferClose" && spec.has(Behaviour::PreferCloseIsDeprecated) {
        spec.get("trafficDistribution").warn("\"PreferClose\" is deprecated; use \"PreferSameZone\"");
    }
    if service_addresses::is_headless(&spec) {
        for name in ["loadBalancerIP", "externalIPs"].into_iter().filter(|name| !spec[*name].is_null()) {
            note(&format!("spec.{name} is ignored for headless services"));
        }
        if spec["sessionAffinity"].text() != "None" {
            note("spec.SessionAffinity is ignored for headless services");
        }
    }
    if spec["type"].text() == "ExternalName" && !spec["externalIPs"].is_null() {
        note("spec.externalIPs is ignored when spec.type is \"ExternalName\"");
    } else if spec["type"].text() != "ExternalName" && !spec["externalName"].is_null() {
        note("spec.externalName is ignored when spec.type is not \"ExternalName\"");
    }
}

fn status(service: &Field, _: &Value) {
    let entries = service.at("status.loadBalancer.ingress");
    if !is_balancer(&service["spec"]) {
        return entries.forbid("may only be used when `spec.type` is 'LoadBalancer'");
    }
    for entry in entries.each() {
        super::entry_point(&entry);
        if entry["ip"].is_null() {
            entry.get("ipMode").forbid("may not be specified when `ip` is not set");
        } else {
            entry.get("ipMode").one_of(&["Proxy", "VIP"]);
        }
    }
    super::warn_of_entry_points(service);
}
