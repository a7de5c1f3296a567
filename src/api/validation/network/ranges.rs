//! ServiceCIDR and IPAddress, which take addresses only in their canonical form.

use std::net::IpAddr;

use crate::api::validation::address::{self, Cidr};
use crate::api::validation::{Field, Rules};
use crate::object::{Value, syntax};

pub(in crate::api::validation) const SERVICE_CIDR: Rules =
    Rules { validate: service_cidr, ..Rules::BUILT_IN };
pub(in crate::api::validation) const IP_ADDRESS: Rules =
    Rules { name: address_name, validate: ip_address, ..Rules::BUILT_IN };

fn service_cidr(object: &Field, old: &Value) {
    let (ranges, stored) = (object.at("spec.cidrs"), old["spec"]["cidrs"].items());
    // One range may get a second.
    let grows = (stored.len(), ranges.items().len()) == (1, 2);
    if !old.is_null() && !grows && stored.len() != ranges.items().len() {
        return ranges.invalid_as(ranges.value.clone(), "field is immutable");
    }
    ranges.each().zip(stored).for_each(|(range, old)| range.immutable(old));
    if !old.is_null() && !grows {
        return;
    }
    if ranges.require_that("at least one CIDR required").items().len() > 2 {
        return ranges.invalid_as(object["spec"].clone(), "may only hold up to 2 values");
    }
    let mut addresses = Vec::new();
    for range in ranges.each() {
        let Some(cidr) = Cidr::parse(range.text()) else {
            range.cidr();
            continue;
        };
        if range.passes(|| range.strict_cidr(cidr)) && cidr.to_string() != range.text() {
            range.invalid(format_args!("must be in canonical form (\"{cidr}\")"));
        }
        addresses.push(cidr.address);
    }
    if addresses.len() == 2 && !address::is_dual_stack(&addresses) {
        ranges.invalid(
            "may specify no more than one IP for each IP family, i.e 192.168.0.0/24 and 2001:db8::/64",
        );
    }
}

fn address_name(name: &str) -> Vec<String> {
    match name.parse::<IpAddr>().map(|address| address.to_canonical()) {
        Err(_) => vec!["must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)".into()],
        Ok(address) if address.to_string() != name => {
            vec![format!("must be in canonical form (\"{address}\")")]
        }
        Ok(_) => Vec::new(),
    }
}

fn ip_address(object: &Field, old: &Value) {
    let parent = object.at("spec.parentRef");
    if !old.is_null() {
        return parent.immutable_struct("networking.v1.ParentReference", &old["spec"]["parentRef"]);
    }
    if parent.is_null() {
        return parent.missing("");
    }
    parent.get("group").check(syntax::dns1123_subdomain);
    parent.get("resource").require().check(syntax::path_segment);
    parent.get("name").require().check(syntax::path_segment);
    parent.get("namespace").check(syntax::path_segment);
}
