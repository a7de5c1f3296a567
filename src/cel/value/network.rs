//! IP addresses and CIDR ranges.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::cel::fault::Fault;
use crate::object::quote;

const NOT_A_RANGE: &str = "network address parse error during conversion from string";

/// An address and a prefix length. The address may have bits set beyond the prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::cel) struct Cidr {
    pub(in crate::cel) address: IpAddr,
    pub(in crate::cel) bits: u32,
}

impl Cidr {
    pub(in crate::cel) fn parse(text: &str) -> Result<Self, Fault> {
        let refusal = |reason: &str| {
            format!("{NOT_A_RANGE}: {NOT_A_RANGE}: netip.ParsePrefix({}): {reason}", quote(text))
        };
        let (address, length) = text.rsplit_once('/').ok_or_else(|| refusal("no '/'"))?;
        let address = address.parse::<IpAddr>().map_err(|_| refusal(&unreadable(address)))?;
        let bits = length.parse::<u32>().ok().filter(|_| length == "0" || !length.starts_with(['0', '+']));
        let bits = bits.ok_or_else(|| refusal(&format!("bad bits after slash: {}", quote(length))))?;
        if bits > if address.is_ipv4() { 32 } else { 128 } {
            return Err(refusal("prefix length out of range").into());
        }
        refuse_mapped(address, text).map_err(|reason| format!("{NOT_A_RANGE}: {reason}"))?;
        Ok(Self { address, bits })
    }

    pub(in crate::cel) fn masked(self) -> Self {
        let mask = !u128::MAX.checked_shr(self.bits).unwrap_or_default();
        let address = match self.address {
            IpAddr::V4(address) => Ipv4Addr::from_bits(address.to_bits() & (mask >> 96) as u32).into(),
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & mask).into(),
        };
        Self { address, ..self }
    }

    pub(in crate::cel) fn contains(self, address: IpAddr) -> bool {
        Self { address, ..self }.masked() == self.masked()
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.address, self.bits)
    }
}

fn unreadable(text: &str) -> String {
    format!("ParseAddr({}): unable to parse IP", quote(text))
}

fn refuse_mapped(address: IpAddr, text: &str) -> Result<IpAddr, String> {
    match address.to_canonical() == address {
        true => Ok(address),
        false => Err(format!("IPv4-mapped IPv6 address {} is not allowed", quote(text))),
    }
}

/// Whether this is an IPv6 address with a zone, such as `fe80::1%eth0`.
pub(super) fn has_zone(text: &str) -> bool {
    text.split_once('%')
        .is_some_and(|(address, zone)| address.parse::<Ipv6Addr>().is_ok() && !zone.is_empty())
}

pub(in crate::cel) fn parse_ip(text: &str) -> Result<IpAddr, String> {
    match text.parse() {
        Ok(address) => refuse_mapped(address, text),
        Err(_) if has_zone(text) => Err(format!("IP address {} with zone value is not allowed", quote(text))),
        Err(_) => Err(format!(
            "IP Address {} parse error during conversion from string: {}",
            quote(text),
            unreadable(text)
        )),
    }
}
