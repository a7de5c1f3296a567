//! The values of `format` that Kubernetes checks. It passes over any other.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::LazyLock;

use regex::Regex;

use crate::api::{Behaviour, Release};
use crate::cel::Url;
use crate::cel::formats::{is_base64, is_date, is_date_and_time, is_duration, is_uuid};
use crate::object::{Value, syntax};

#[derive(Clone, Copy, Debug)]
pub(in crate::api) enum Format {
    String(fn(&str) -> bool),
    Int32,
    Int64,
    Float,
    Double,
}

/// Whether a text matches a pattern, which is compiled on first use.
macro_rules! fits {
    ($text:expr, $pattern:expr) => {{
        static PATTERN: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| Regex::new(&$pattern));
        PATTERN.as_ref().is_ok_and(|pattern| pattern.is_match($text))
    }};
}

impl Format {
    /// The format of a schema, if the release knows it for the schema's type.
    pub(in crate::api) fn of(schema: &Value, release: &Release) -> Option<Self> {
        let name = schema["format"].as_str()?;
        let is_typed =
            release.has(Behaviour::CrdsCheckNumberFormats) && !schema["x-kubernetes-int-or-string"].is_true();
        match (if is_typed { schema["type"].text() } else { "" }, name) {
            ("" | "string", _) => of_strings(&name.replace('-', ""), release).map(Self::String),
            ("integer", "int32") => Some(Self::Int32),
            ("integer", "int64") => Some(Self::Int64),
            ("number", "float") => Some(Self::Float),
            ("number", "double") => Some(Self::Double),
            _ => None,
        }
    }
}

fn of_strings(name: &str, release: &Release) -> Option<fn(&str) -> bool> {
    Some(match name {
        "bsonobjectid" => |text| text.len() == 24 && is_hex(text),
        "uri" => |text| Url::of_request(text).is_ok(),
        "email" => is_email,
        "hostname" => is_hostname,
        "ipv4" => |text| text.contains('.') && sloppy_ip(text).is_some(),
        "ipv6" => |text| text.parse::<Ipv6Addr>().is_ok(),
        "cidr" => is_cidr,
        "mac" => is_mac,
        "uuid" => is_uuid,
        "uuid3" => |text| is_uuid_of(text, '3'),
        "uuid4" => |text| is_uuid_of(text, '4'),
        "uuid5" => |text| is_uuid_of(text, '5'),
        "isbn" => |text| is_isbn10(text) || is_isbn13(text),
        "isbn10" => is_isbn10,
        "isbn13" => is_isbn13,
        "creditcard" => is_credit_card,
        "ssn" => |text| fits!(text, "^[0-9]{3}[- ][0-9]{2}[- ][0-9]{4}$"),
        "hexcolor" => |text| fits!(text, "^#?([[:xdigit:]]{3}){1,2}$"),
        "rgbcolor" => is_rgb_color,
        "byte" => is_base64,
        "password" => |_| true,
        "date" => is_date,
        "datetime" => is_date_and_time,
        "duration" => is_duration,
        "k8sshortname" if release.has(Behaviour::CrdsCheckNameFormats) => {
            |text| syntax::dns1123_label(text).is_empty()
        }
        "k8slongname" if release.has(Behaviour::CrdsCheckNameFormats) => {
            |text| syntax::dns1123_subdomain(text).is_empty()
        }
        _ => return None,
    })
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// An address, bare or after a name, or a group of one. It lets through some names that Go would not.
fn is_email(text: &str) -> bool {
    const ATOM: &str = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,".]+"#;
    fits!(text, {
        let dotted = format!(r"{ATOM}(\.{ATOM})*");
        let address = format!(r#"[ \t]*({dotted}|"([^"\\\r\n]|\\.)+")@[ \t]*({dotted}|\[[!-Z^-~]+\])"#);
        let mailbox =
            format!(r#"({address}|("([^"\\]|\\.)*"|[^<>@,;:"\\\[\]])*<{address}>)[ \t]*(\(.*\)[ \t]*)*"#);
        format!(r"^({mailbox}|[^<>@,;:]+:{mailbox};[ \t]*)$")
    })
}

/// A name without a dot may have a dash only as its second character.
fn is_hostname(text: &str) -> bool {
    text.len() <= 255
        && text.split('.').all(|label| label.len() <= 63)
        && fits!(text, r"^([@]-?[@]*|([@]([-@]*[@])?\.)+\pL{2,})$".replace('@', r"0-9\pS\pL"))
}

/// The numbers of an IPv4 address may have leading zeros.
fn sloppy_ip(text: &str) -> Option<IpAddr> {
    let (start, dotted) = text.split_at(text.rfind(':').map_or(0, |colon| colon + 1));
    if !dotted.contains('.') {
        return text.parse().ok();
    }
    let numbers: Option<Vec<_>> = dotted.split('.').map(|part| Some(decimal(part)?.to_string())).collect();
    format!("{start}{}", numbers?.join(".")).parse().ok()
}

fn decimal(text: &str) -> Option<u8> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn is_cidr(text: &str) -> bool {
    let parts = text.split_once('/').and_then(|(address, bits)| sloppy_ip(address).zip(decimal(bits)));
    parts.is_some_and(|(address, bits)| bits <= if address.is_ipv4() { 32 } else { 128 })
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(mark, width)| {
        text.split(mark).all(|group| group.len() == width && is_hex(group))
            && [12, 16, 40].contains(&(text.split(mark).count() * width))
    })
}

fn is_uuid_of(text: &str, version: char) -> bool {
    let digit = |index| text.chars().filter(|character| *character != '-').nth(index);
    is_uuid(text)
        && digit(12) == Some(version)
        && (version == '3' || digit(16).is_some_and(|it| "89abAB".contains(it)))
}

/// The digits of a book's number. An `X` is ten.
fn isbn_digits(text: &str) -> Option<Vec<u32>> {
    let characters = text.chars().filter(|character| *character != '-' && !character.is_ascii_whitespace());
    characters.map(|character| if character == 'X' { Some(10) } else { character.to_digit(10) }).collect()
}

fn is_isbn10(text: &str) -> bool {
    isbn_digits(text).is_some_and(|digits| {
        digits.len() == 10
            && digits.iter().take(9).all(|digit| *digit < 10)
            && digits.iter().zip(1..).map(|(digit, weight)| digit * weight).sum::<u32>() % 11 == 0
    })
}

fn is_isbn13(text: &str) -> bool {
    isbn_digits(text).is_some_and(|digits| {
        digits.len() == 13
            && digits.iter().all(|digit| *digit < 10)
            && digits.iter().zip([1, 3].iter().cycle()).map(|(digit, weight)| digit * weight).sum::<u32>()
                % 10
                == 0
    })
}

/// The number of a known issuer, with Luhn's check digit.
fn is_credit_card(text: &str) -> bool {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let values = digits.bytes().rev().map(|digit| u32::from(digit - b'0'));
    let weighted = values.zip([1, 2].iter().cycle()).map(|(value, weight)| value * weight);
    fits!(
        &digits,
        r"^(4.{12}(...)?|5[1-5].{14}|6(011|5..).{12}|3[47].{13}|3(0[0-5]|[68].).{11}|(2131|1800|35...).{11})$"
    ) && weighted.map(|value| value / 10 + value % 10).sum::<u32>() % 10 == 0
}

fn is_rgb_color(text: &str) -> bool {
    let is_level = |level: &str| decimal(level).is_some_and(|number| number.to_string() == level);
    let levels = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    levels.is_some_and(|levels| {
        levels.split(',').count() == 3 && levels.split(',').map(str::trim_ascii).all(is_level)
    })
}
