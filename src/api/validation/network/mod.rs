//! Services, and the kinds that route to them or fence them in.

pub(super) mod endpoints;
pub(super) mod ingress;
pub(super) mod policy;
pub(super) mod ranges;
pub(super) mod service;
mod service_addresses;

use super::Field;
use crate::object::syntax;

/// A Service's name must start with a letter, until a gate lets it be any DNS label.
pub(super) fn service_name_rule(at: &Field) -> syntax::Check {
    if at.enabled("RelaxedServiceNameValidation") { syntax::dns1123_label } else { syntax::dns1035_label }
}

/// Where a load balancer can be reached, as the status of a Service or an Ingress tells.
fn entry_point(entry: &Field) {
    if let Some(address) = entry.given("ip") {
        address.ip();
    }
    let host = entry.get("hostname").check(syntax::dns1123_subdomain);
    if super::address::parse_ip(host.text()).is_some() {
        host.invalid("must be a DNS name, not an IP address");
    }
}

fn warn_of_entry_points(object: &Field) {
    object.at("status.loadBalancer.ingress").each().for_each(|entry| entry.get("ip").warn_of_odd_ip());
}
