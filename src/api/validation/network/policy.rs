//! NetworkPolicy.

use crate::api::validation::{Field, Rules, address::Cidr, selector};
use crate::object::Value;

pub(in crate::api::validation) const RULES: Rules = Rules { validate, warn, ..Rules::BUILT_IN };

/// Each list of rules, and its list of peers.
const DIRECTIONS: [(&str, &str); 2] = [("ingress", "from"), ("egress", "to")];

fn validate(policy: &Field, _: &Value) {
    let spec = policy.get("spec");
    selector::labels(&spec.get("podSelector"));
    for (rules, peers) in DIRECTIONS {
        for rule in spec.get(rules).each() {
            rule.get("ports").each().for_each(|entry| port(&entry));
            rule.get(peers).each().for_each(|entry| peer(&entry));
        }
    }
    let types = spec.get("policyTypes");
    if types.items().len() > 2 {
        return types.invalid("may not specify more than two policyTypes");
    }
    types.each().for_each(|kind| kind.one_of(&["Ingress", "Egress"]));
}

fn port(entry: &Field) {
    entry.get("protocol").one_of(&["TCP", "UDP", "SCTP"]);
    let (first, last) = (entry.get("port"), entry.get("endPort"));
    if !first.is_null() {
        first.port_or_name();
    }
    match (first.as_i64(), last.as_i64()) {
        (_, None) => {}
        (Some(start), Some(end)) => {
            if end < start {
                last.invalid_as(
                    if last.is_declared() { end } else { start },
                    "must be greater than or equal to `port`",
                );
            }
            last.port();
        }
        _ if first.is_null() => last.invalid("may not be specified when `port` is not specified"),
        _ => last.invalid("may not be specified when `port` is non-numeric"),
    }
}

fn peer(peer: &Field) {
    selector::labels(&peer.get("podSelector"));
    selector::labels(&peer.get("namespaceSelector"));
    let selectors = peer.count_given(&["podSelector", "namespaceSelector"]);
    match peer.given("ipBlock") {
        None if selectors == 0 => peer.missing("must specify a peer"),
        None => {}
        Some(block) => {
            ip_block(&block);
            if selectors > 0 {
                peer.forbidden("may not specify both ipBlock and another peer");
            }
        }
    }
}

fn ip_block(block: &Field) {
    let whole = block.get("cidr");
    if whole.require().is_null() {
        return;
    }
    let Some(whole) = whole.cidr() else { return };
    for exception in block.get("except").each() {
        if exception.cidr().is_some_and(|part: Cidr| !whole.strictly_contains(part)) {
            exception.invalid("must be a strict subset of `cidr`");
        }
    }
}

fn warn(policy: &Field, _: &Value) {
    for (rules, peers) in DIRECTIONS {
        for rule in policy.get("spec").get(rules).each() {
            for peer in rule.get(peers).each() {
                peer.at("ipBlock.cidr").warn_of_odd_cidr();
                peer.at("ipBlock.except").each().for_each(|exception| exception.warn_of_odd_cidr());
            }
        }
    }
}
