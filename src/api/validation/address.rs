//! IP addresses and ranges. Old fields take leading zeros and IPv4-mapped addresses, until a gate forbids them.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};

use super::{Field, Tightened};
use crate::api::Behaviour;
use crate::object::{Value, quote};

pub(super) const PROTOCOLS: &[&str] = &["SCTP", "TCP", "UDP"];

/// An address as Go's old parser reads it. An IPv4-mapped one counts as IPv4.
pub(super) fn parse_ip(text: &str) -> Option<IpAddr> {
    parse_as_written(text).map(|address| address.to_canonical())
}

fn parse_as_written(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| match text.rsplit_once(':') {
        None => padded_ipv4(text).map(IpAddr::V4),
        Some((head, tail)) => format!("{head}:{}", padded_ipv4(tail)?).parse().ok(),
    })
}

fn padded_ipv4(text: &str) -> Option<Ipv4Addr> {
    let octets: Option<Vec<u8>> = text.splitn(5, '.').map(decimal).collect();
    <[u8; 4]>::try_from(octets?).ok().map(Ipv4Addr::from)
}

fn decimal(text: &str) -> Option<u8> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

#[derive(Clone, Copy)]
pub(super) struct Cidr {
    pub(super) address: IpAddr,
    pub(super) length: u8,
}

impl Cidr {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        let cidr = Self { address: parse_as_written(address)?, length: decimal(length)? };
        (cidr.length <= cidr.width()).then_some(cidr)
    }

    fn width(self) -> u8 {
        if self.address.is_ipv4() { 32 } else { 128 }
    }

    /// Without the bits past the prefix.
    fn network(self) -> Self {
        let spare = u32::from(self.width() - self.length);
        let address = match self.address {
            IpAddr::V4(address) => IpAddr::V4((address.to_bits() & u32::MAX.unbounded_shl(spare)).into()),
            IpAddr::V6(address) => IpAddr::V6((address.to_bits() & u128::MAX.unbounded_shl(spare)).into()),
        };
        Self { address, ..self }
    }

    pub(super) fn strictly_contains(self, other: Self) -> bool {
        self.width() == other.width()
            && self.length < other.length
            && Self { length: self.length, ..other }.network().address == self.network().address
    }

    fn is_mapped(self) -> bool {
        self.address != self.address.to_canonical()
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let length = if self.is_mapped() { self.length.saturating_sub(96) } else { self.length };
        write!(out, "{}/{length}", self.address.to_canonical())
    }
}

fn is_padded(cidr: &str) -> bool {
    let (address, length) = cidr.split_once('/').unwrap_or_default();
    address.parse::<IpAddr>().is_err() || length.len() > 1 && length.starts_with('0')
}

/// One of each family, as a field that takes several must have.
pub(super) fn is_dual_stack(addresses: &[IpAddr]) -> bool {
    matches!(addresses, [first, second] if first.is_ipv4() != second.is_ipv4())
}

impl Field<'_, '_> {
    /// Returns the address if it passes.
    pub(super) fn ip(&self) -> Option<IpAddr> {
        self.passes(|| {
            if parse_ip(self.text()).is_none() {
                self.invalid("must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)");
            } else if self.enabled("StrictIPCIDRValidation") {
                self.unless_stored(Tightened::Address, || self.strict_ip());
            }
        })
        .then(|| parse_ip(self.text()))?
    }

    pub(super) fn strict_ip(&self) {
        match self.text().parse::<IpAddr>() {
            Err(_) => self.invalid("must not have leading 0s"),
            Ok(address) if address != address.to_canonical() => {
                self.invalid("must not be an IPv4-mapped IPv6 address");
            }
            Ok(_) => {}
        }
    }

    /// Returns the range if it can be read.
    pub(super) fn cidr(&self) -> Option<Cidr> {
        let cidr = Cidr::parse(self.text());
        match cidr {
            None => self.invalid("must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)"),
            Some(cidr) if self.enabled("StrictIPCIDRValidation") => {
                self.unless_stored(Tightened::Address, || self.strict_cidr(cidr));
            }
            Some(_) => {}
        }
        cidr
    }

    pub(super) fn strict_cidr(&self, cidr: Cidr) {
        if is_padded(self.text()) {
            self.invalid("must not have leading 0s in IP or prefix length");
        } else if cidr.is_mapped() {
            self.invalid("must not have an IPv4-mapped IPv6 address");
        } else if cidr.address != cidr.network().address {
            self.invalid("must not have bits set beyond the prefix length");
        }
    }

    /// An address that traffic from elsewhere can be sent to.
    pub(super) fn routable(&self, address: IpAddr) {
        let (is_link_local, is_local_multicast) = match address {
            IpAddr::V4(address) => (address.is_link_local(), matches!(address.octets(), [224, 0, 0, _])),
            IpAddr::V6(address) => {
                let [first, ..] = address.segments();
                (address.is_unicast_link_local(), first & 0xff0f == 0xff02)
            }
        };
        if address.is_unspecified() {
            self.invalid(format_args!("may not be unspecified ({})", self.text()));
        } else if address.is_loopback() {
            self.invalid("may not be in the loopback range (127.0.0.0/8, ::1/128)");
        } else if is_link_local {
            self.invalid("may not be in the link-local range (169.254.0.0/16, fe80::/10)");
        } else if is_local_multicast {
            self.invalid("may not be in the link-local multicast range (224.0.0.0/24, ff02::/10)");
        }
    }

    fn fate_of_odd_forms(&self) -> &'static str {
        if self.has(Behaviour::OddAddressesAreCalledInvalid) {
            "is invalid"
        } else {
            "will be considered invalid in a future Kubernetes release"
        }
    }

    pub(super) fn warn_of_odd_ip(&self) {
        let (text, shown) = (self.text(), quote(self.text()));
        let Some(address) = parse_ip(text) else { return };
        if text.parse() != Ok(address) {
            let fate = self.fate_of_odd_forms();
            self.warn(format_args!("non-standard IP address {shown} {fate}: use \"{address}\""));
        } else if address.is_ipv6() && address.to_string() != text {
            self.warn(format_args!(
                "IPv6 address {shown} should be in RFC 5952 canonical format (\"{address}\")"
            ));
        }
    }

    pub(super) fn warn_of_odd_cidr(&self) {
        let (text, shown) = (self.text(), quote(self.text()));
        let Some(cidr) = Cidr::parse(text) else { return };
        let network = cidr.network();
        let is_ambiguous = cidr.address != network.address;
        if is_ambiguous {
            let single = Cidr { length: cidr.width(), ..cidr };
            self.warn(format_args!(
                "CIDR value {shown} is ambiguous in this context (should be \"{network}\" or \"{single}\"?)"
            ));
        }
        if is_padded(text) || cidr.is_mapped() {
            let fate = self.fate_of_odd_forms();
            self.warn(format_args!("non-standard CIDR value {shown} {fate}: use \"{network}\""));
        } else if !is_ambiguous && cidr.to_string() != text {
            self.warn(format_args!(
                "IPv6 CIDR value {shown} should be in RFC 5952 canonical format (\"{cidr}\")"
            ));
        }
    }

    /// A number, or the name of a port.
    pub(super) fn port_or_name(&self) {
        match self.value {
            Value::String(_) => _ = self.check(super::formats::port_name),
            _ => self.or_zero().port(),
        }
    }

    pub(super) fn port(&self) {
        self.between(1, 65535);
    }

    pub(super) fn protocol(&self) {
        self.require().one_of(PROTOCOLS);
    }
}
