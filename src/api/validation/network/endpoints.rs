//! EndpointSlice, and the Endpoints that came before it.

use crate::api::validation::{Field, Rules, Seen, address};
use crate::object::{Value, syntax};

pub(in crate::api::validation) const RULES: Rules = Rules { validate, warn, ..Rules::BUILT_IN };
pub(in crate::api::validation) const SLICE_RULES: Rules =
    Rules { validate: slice, warn: warn_of_slice, ..Rules::BUILT_IN };

const ADDRESS_LISTS: [&str; 2] = ["addresses", "notReadyAddresses"];

fn validate(endpoints: &Field, old: &Value) {
    if !old.is_null() && endpoints["subsets"] == old["subsets"] {
        return;
    }
    for subset in endpoints.get("subsets").each() {
        if subset.count_given(&ADDRESS_LISTS) == 0 {
            subset.missing("must specify `addresses` or `notReadyAddresses`");
        }
        for list in ADDRESS_LISTS {
            for entry in subset.get(list).each() {
                let ip = entry.get("ip");
                ip.ip();
                match address::parse_ip(ip.text()) {
                    Some(address) => ip.routable(address),
                    None => ip.invalid("must be a valid IP address"),
                }
                host(&entry);
            }
        }
        let ports = subset.get("ports");
        for port in ports.each() {
            if ports.items().len() > 1 {
                port.get("name").require();
            }
            port.get("name").check(syntax::dns1123_label);
            port.get("port").port();
            port.get("protocol").protocol();
            port.get("appProtocol").qualified_name();
        }
    }
}

fn host(endpoint: &Field) {
    endpoint.get("hostname").check(syntax::dns1123_label);
    endpoint.get("nodeName").check(syntax::dns1123_subdomain);
}

fn warn(endpoints: &Field, _: &Value) {
    for subset in endpoints.get("subsets").each() {
        for list in ADDRESS_LISTS {
            subset.get(list).each().for_each(|entry| entry.get("ip").warn_of_odd_ip());
        }
    }
}

fn slice(slice: &Field, old: &Value) {
    let family = slice.get("addressType");
    family.require().one_of(&["FQDN", "IPv4", "IPv6"]);
    if !old.is_null() {
        family.declared_immutable(&old["addressType"]);
    }
    let endpoints = slice.get("endpoints");
    if (old.is_null() || *endpoints.value != old["endpoints"]) && endpoints.max_items(1000) {
        endpoints.each().for_each(|entry| endpoint(&entry, family.text()));
    }
    let ports = slice.get("ports");
    let mut names = Seen::default();
    for port in ports.each().filter(|_| ports.items().len() <= 20000) {
        port.get("name").unless_empty().check(syntax::dns1123_label);
        port.get("name").unique(&mut names);
        port.get("protocol").one_of(&["SCTP", "TCP", "UDP"]);
        port.get("appProtocol").qualified_name();
    }
    ports.max_items(20000);
}

fn endpoint(endpoint: &Field, family: &str) {
    let addresses = endpoint.get("addresses");
    addresses.require_that(addresses.explained("must contain at least 1 address")).max_items(100);
    for entry in addresses.each() {
        if family == "FQDN" {
            domain_name(&entry);
        } else if let Some(address) = matches!(family, "IPv4" | "IPv6").then(|| entry.ip()).flatten() {
            if address.is_ipv4() == (family == "IPv4") {
                entry.routable(address);
            } else {
                addresses.invalid_as(entry.text(), format_args!("must be an {family} address"));
            }
        }
    }
    host(endpoint);
    let hints = endpoint.get("hints");
    for (list, check) in [("forZones", hints.run.label_value), ("forNodes", syntax::dns1123_subdomain)] {
        let (list, mut names) = (hints.get(list), Seen::default());
        if list.max_items(8) {
            list.each().for_each(|hint| hint.get("name").check(check).unique(&mut names));
        }
    }
}

fn domain_name(field: &Field) {
    let name = field.text().strip_suffix('.').unwrap_or(field.text());
    let mut labels = name.split('.').map(|label| (label, syntax::dns1123_label(label)));
    let complaints = syntax::dns1123_subdomain(name);
    if field.is_empty() {
        field.missing("");
    } else if !complaints.is_empty() {
        field.invalid_as(name, complaints.join(","));
    } else if !name.contains('.') {
        field.invalid_as(name, "should be a domain with at least two segments separated by dots");
    } else if let Some((label, complaints)) = labels.find(|(_, complaints)| !complaints.is_empty()) {
        field.invalid_as(label, complaints.join(","));
    }
}

fn warn_of_slice(slice: &Field, old: &Value) {
    if old.is_null() && slice["addressType"].text() == "FQDN" {
        return slice.warn_in_full(&"spec.addressType: FQDN endpoints are deprecated");
    }
    for endpoint in slice.get("endpoints").each() {
        endpoint.get("addresses").each().for_each(|address| address.warn_of_odd_ip());
    }
}
