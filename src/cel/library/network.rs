//! The functions of IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr};

use super::cost::{one_pass, pass, two_passes};
use super::{Arguments, Declaration, Run, declare};
use crate::cel::fault::Fault;
use crate::cel::value::network::parse_ip;
use crate::cel::value::{Cidr, Opaque, Val};

const CONTAINS_IP: Run = |call, _| {
    let address =
        call.text(1).map_or_else(|_| ip(call, 1), |text| parse_ip(text).map_err(|_| Fault::no_overload()))?;
    Ok(cidr(call, 0)?.contains(address).into())
};
const CONTAINS_CIDR: Run = |call, _| {
    let outer = cidr(call, 0)?;
    let inner = call.text(1).map_or_else(|_| cidr(call, 1), Cidr::parse)?;
    Ok((outer.bits <= inner.bits && outer.contains(inner.address)).into())
};

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("ip", "(string) ip", |call, _| Ok(Opaque::Ip(parse_ip(call.text(0)?)?).into())).costing(one_pass),
    declare("isIP", "(string) bool", |call, _| Ok(parse_ip(call.text(0)?).is_ok().into())).costing(one_pass),
    declare("ip.isCanonical", "(string) bool", |call, _| {
        Ok((parse_ip(call.text(0)?)?.to_string() == call.text(0)?).into())
    })
    .costing(two_passes),
    declare("family", "ip.() int", |call, _| Ok(Val::Int(if ip(call, 0)?.is_ipv4() { 4 } else { 6 }))),
    declare("isUnspecified", "ip.() bool", |call, _| Ok(ip(call, 0)?.is_unspecified().into())),
    declare("isLoopback", "ip.() bool", |call, _| Ok(ip(call, 0)?.is_loopback().into())),
    declare("isLinkLocalMulticast", "ip.() bool", |call, _| Ok(is_link_local_multicast(ip(call, 0)?).into())),
    declare("isLinkLocalUnicast", "ip.() bool", |call, _| Ok(is_link_local_unicast(ip(call, 0)?).into())),
    declare("isGlobalUnicast", "ip.() bool", |call, _| Ok(is_global_unicast(ip(call, 0)?).into())),
    declare("cidr", "(string) cidr", |call, _| Ok(Opaque::Cidr(Cidr::parse(call.text(0)?)?).into()))
        .costing(one_pass),
    declare("isCIDR", "(string) bool", |call, _| Ok(Cidr::parse(call.text(0)?).is_ok().into()))
        .costing(one_pass),
    declare("ip", "cidr.() ip", |call, _| Ok(Opaque::Ip(cidr(call, 0)?.address).into())),
    declare("prefixLength", "cidr.() int", |call, _| Ok(Val::Int(cidr(call, 0)?.bits.into()))),
    declare("masked", "cidr.() cidr", |call, _| Ok(Opaque::Cidr(cidr(call, 0)?.masked()).into())),
    // A call that may be of either kind has the price of the first.
    declare("containsIP", "cidr.(ip) bool", CONTAINS_IP).costing(two_passes),
    declare("containsIP", "cidr.(string) bool", CONTAINS_IP)
        .costing(|call| two_passes(call) + pass(call.size(1))),
    declare("containsCIDR", "cidr.(cidr) bool", CONTAINS_CIDR).costing(range_comparison),
    declare("containsCIDR", "cidr.(string) bool", CONTAINS_CIDR)
        .costing(|call| range_comparison(call) + pass(call.size(1))),
];

fn range_comparison(call: Arguments) -> u64 {
    two_passes(call) + one_pass(call) + 1
}

fn ip(call: Arguments, index: usize) -> Result<IpAddr, Fault> {
    if let Some(Opaque::Ip(address)) = call.opaque(index) { Ok(*address) } else { Err(Fault::no_overload()) }
}

fn cidr(call: Arguments, index: usize) -> Result<Cidr, Fault> {
    if let Some(Opaque::Cidr(range)) = call.opaque(index) { Ok(*range) } else { Err(Fault::no_overload()) }
}

fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => matches!(address.octets(), [224, 0, 0, _]),
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

fn is_link_local_unicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

fn is_global_unicast(address: IpAddr) -> bool {
    let is_special = address.is_unspecified() || address.is_loopback() || address == Ipv4Addr::BROADCAST;
    !(is_special || address.is_multicast() || is_link_local_unicast(address))
}
