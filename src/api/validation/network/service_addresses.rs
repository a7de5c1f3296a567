//! A Service's addresses and their families. What a cluster has to allocate is not known, and so not checked.

use crate::api::validation::{Field, Seen, address};
use crate::object::{Value, syntax};

const NOT_FOR_NAMES: &str = "may not be set for ExternalName services";
const ONCE: &str = "may not change once set";

pub(super) fn is_headless(spec: &Value) -> bool {
    matches!(spec["clusterIPs"].items(), [only] if only.text() == "None")
}

fn is_name(spec: &Value) -> bool {
    spec["type"].text() == "ExternalName"
}

/// The faults that stop a request before any other is looked for.
pub(super) fn before_allocation(spec: &Field, old: &Value) {
    if is_name(spec) {
        return;
    }
    let (addresses, families) = (spec.get("clusterIPs"), spec.get("ipFamilies"));
    let policy = spec.get("ipFamilyPolicy");
    if spec["clusterIP"].is_null() && !addresses.is_null() {
        addresses.invalid("must be empty when `clusterIP` is not specified");
    } else if addresses.each().next().is_some_and(|first| *first.value != spec["clusterIP"]) {
        addresses.invalid("first value must match `clusterIP`");
    }
    let mut seen = Seen::default();
    for family in families.each() {
        family.one_of(&["IPv4", "IPv6"]);
        family.unique(&mut seen);
    }
    policy.one_of(&["PreferDualStack", "RequireDualStack", "SingleStack"]);
    if spec.passes(|| cluster_addresses(&addresses, &families))
        && spec.run.error_count() == 0
        && old.is_null()
    {
        single_stack(spec);
    }
}

fn cluster_addresses(addresses: &Field, families: &Value) {
    let is_none = |address: &Value| address.text() == "None";
    if addresses.items().first().is_some_and(is_none) && addresses.items().len() > 1 {
        addresses.invalid("'None' must be the first and only value");
    }
    let given = addresses.each().enumerate().filter(|(index, address)| *index > 0 || !is_none(address));
    let parsed: Vec<_> = given.map(|(_, address)| address.ip()).collect();
    if addresses.items().len() > 2 {
        addresses.invalid("may only hold up to 2 values");
    }
    let Some(parsed) = parsed.into_iter().collect::<Option<Vec<_>>>() else { return };
    if parsed.len() > 1
        && parsed.iter().all(|it| Some(it.is_ipv4()) == parsed.first().map(|first| first.is_ipv4()))
    {
        addresses.invalid("may specify no more than one IP for each IP family");
    }
    for (index, (address, family)) in addresses.each().zip(families.items()).enumerate() {
        let is_ipv6 = address::parse_ip(address.text()).map(|address| address.is_ipv6());
        if matches!((family.text(), is_ipv6), ("IPv4", Some(true)) | ("IPv6", Some(false))) {
            address.invalid(format_args!(
                "expected an {} value as indicated by `ipFamilies[{index}]`",
                family.text()
            ));
        }
    }
}

fn single_stack(spec: &Field) {
    let policy = spec.get("ipFamilyPolicy");
    for (list, what) in [("clusterIPs", "cluster IPs"), ("ipFamilies", "IP families")] {
        if policy.text() == "SingleStack" && spec[list].items().len() == 2 {
            policy.invalid(format_args!(
                "must be 'RequireDualStack' or 'PreferDualStack' when multiple {what} are specified"
            ));
        }
    }
}

pub(super) fn validate(spec: &Field, old: &Value) {
    let kind = spec["type"].text();
    if is_name(spec) {
        ["clusterIPs", "ipFamilies", "ipFamilyPolicy"]
            .iter()
            .for_each(|name| spec.get(name).forbid(NOT_FOR_NAMES));
        if spec["clusterIPs"].is_null() {
            spec.get("clusterIP").under(spec, "clusterIPs").forbid(NOT_FOR_NAMES);
        }
        let name = spec.get("externalName");
        match name.text().strip_suffix('.').unwrap_or(name.text()) {
            "" => name.missing(""),
            host => name.check_text(host, syntax::dns1123_subdomain),
        }
    } else if is_headless(spec) && matches!(kind, "LoadBalancer" | "NodePort") {
        spec.get("clusterIPs").index(0).invalid(format_args!("may not be set to 'None' for {kind} services"));
    }
    for external in spec.get("externalIPs").each() {
        if let Some(address) = external.ip() {
            external.routable(address);
        }
    }
    if !old.is_null() && !is_name(old) && !is_name(spec) {
        update(spec, old);
    }
}

/// A second address may come or go, and nothing else.
fn update(spec: &Field, old: &Value) {
    for name in ["clusterIPs", "ipFamilies"] {
        let list = spec.get(name);
        let is_free = match name {
            "clusterIPs" => is_headless(spec) && is_headless(old),
            _ => is_headless(spec) || is_headless(old),
        };
        for (item, old_item) in list.each().zip(old[name].items()).filter(|_| !is_free) {
            if item.value != old_item {
                item.with(list.value).invalid(ONCE);
            }
        }
    }
}
