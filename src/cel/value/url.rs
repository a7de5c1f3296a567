//! URLs as Go reads them. The `url` crate follows browsers, which accept and rewrite other things.

use std::borrow::Cow;
use std::net::Ipv6Addr;

use percent_encoding::{percent_decode_str, percent_encode_byte};
use smol_str::StrExt;

use super::network::has_zone;
use crate::object::{Text, quote};

/// The marks that may stand unescaped, beside letters and digits.
const IN_HOST: &[u8] = b"-_.~!$&'()*+,;=:[]<>\"";
const IN_USER: &[u8] = b"-_.~!$&'()*+,;=:%@";
const IN_WRITTEN_PATH: &[u8] = b"-_.~!$&'()*+,;=:@[]%/";
const IN_ESCAPED_PATH: &[u8] = b"-_.~$&+,/:;=@";

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Url {
    pub(crate) scheme: Text,
    /// What follows the scheme of a URL such as `mailto:a@b`.
    opaque: Text,
    has_authority: bool,
    pub(crate) user: Option<Text>,
    pub(crate) host: Text,
    /// Escaped.
    pub(in crate::cel) path: Text,
    pub(crate) query: Option<Text>,
    pub(crate) fragment: Text,
}

impl Url {
    /// Reads what may stand in a request line: an absolute URL or path, in which `#` is not special.
    pub(crate) fn of_request(text: &str) -> Result<Self, String> {
        Self::read(text, true).map_err(|reason| format!("parse {}: {reason}", quote(text)))
    }

    /// Reads the argument of `url()`.
    pub(in crate::cel) fn parse(text: &str) -> Result<Self, String> {
        let url = Self::of_request(text)?;
        if !text.starts_with("//") && !text.contains('#') {
            return Ok(url);
        }
        Self::of_reference(text)
    }

    /// Reads any URL, even a relative one.
    pub(crate) fn of_reference(text: &str) -> Result<Self, String> {
        let (main, fragment) = text.split_once('#').unwrap_or((text, ""));
        let url = check_escapes(fragment).and_then(|()| Self::read(main, false));
        let url = url.map_err(|reason| format!("parse {}: {reason}", quote(text)))?;
        Ok(Self { fragment: fragment.into(), ..url })
    }

    fn read(text: &str, is_request: bool) -> Result<Self, String> {
        match text {
            "" if is_request => return Err("empty url".into()),
            "*" => return Ok(Self { path: text.into(), ..Self::default() }),
            _ if text.starts_with(':') => return Err("missing protocol scheme".into()),
            _ if text.bytes().fold(false, |found, byte| found | byte.is_ascii_control()) => {
                return Err("net/url: invalid control character in URL".into());
            }
            _ => {}
        }
        let is_scheme =
            |name: &str| name.starts_with(|first: char| first.is_ascii_alphabetic()) && made_of(name, b"+-.");
        let (scheme, rest) =
            text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
        let (mut path, query) =
            rest.split_once('?').map_or((rest, None), |(path, query)| (path, Some(query.into())));
        let mut url = Self { scheme: scheme.to_ascii_lowercase_smolstr(), query, ..Self::default() };
        if !path.starts_with('/') {
            if !scheme.is_empty() {
                return Ok(Self { opaque: path.into(), ..url });
            }
            if is_request {
                return Err("invalid URI for request".into());
            }
            if path.split('/').next().is_some_and(|first| first.contains(':')) {
                return Err("first path segment in URL cannot contain colon".into());
            }
        }
        if let Some(rest) = path
            .strip_prefix("//")
            .filter(|rest| !scheme.is_empty() || !(is_request || rest.starts_with('/')))
        {
            let authority;
            (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            url.set_authority(authority)?;
        }
        check_escapes(path)?;
        Ok(Self { path: escaped_path(path), ..url })
    }

    fn set_authority(&mut self, authority: &str) -> Result<(), String> {
        let (user, host) =
            authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
        self.has_authority = true;
        self.host = read_host(host)?.into();
        if let Some(user) = user {
            if !made_of(user, IN_USER) {
                return Err("net/url: invalid userinfo".into());
            }
            check_escapes(user)?;
            self.user = Some(decoded(user).into());
        }
        Ok(())
    }

    pub(in crate::cel) fn name_and_port(&self) -> (&str, &str) {
        let (name, port) =
            self.host.rsplit_once(':').filter(|(_, port)| is_port(port)).unwrap_or((&self.host, ""));
        (name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name), port)
    }

    pub(in crate::cel) fn bytes(&self) -> usize {
        let parts = [&self.scheme, &self.opaque, &self.host, &self.path, &self.fragment];
        parts.into_iter().chain(&self.user).chain(&self.query).map(Text::len).sum()
    }
}

#[inline]
fn is_plain(byte: u8, marks: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || marks.contains(&byte)
}

#[inline]
fn made_of(text: &str, marks: &[u8]) -> bool {
    text.bytes().all(|byte| is_plain(byte, marks))
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(in crate::cel) fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

/// Checks that each `%` has two hex digits, and stands for a byte that is `allowed`.
fn check_escapes_by(text: &str, allowed: impl Fn(u8) -> bool) -> Result<(), String> {
    for (at, _) in text.match_indices('%') {
        let escape = text.get(at..text.floor_char_boundary(at + 3)).unwrap_or_default();
        if !(escape.len() == 3 && matches!(*Cow::from(percent_decode_str(escape)), [byte] if allowed(byte))) {
            return Err(format!("invalid URL escape {}", quote(escape)));
        }
    }
    Ok(())
}

pub(in crate::cel) fn check_escapes(text: &str) -> Result<(), String> {
    check_escapes_by(text, |_| true)
}

fn read_host(host: &str) -> Result<Cow<'_, str>, String> {
    if made_of(host, b".-") {
        return Ok(host.into());
    }
    let (literal, port) = match host.rfind('[') {
        Some(0) => host.split_at(host.rfind(']').ok_or("missing ']' in host")? + 1),
        Some(_) => return Err("invalid IP-literal".into()),
        None => ("", host.split_at(host.rfind(':').unwrap_or(host.len())).1),
    };
    if !(port.is_empty() || port.strip_prefix(':').is_some_and(is_port)) {
        return Err(format!("invalid port {} after host", quote(port)));
    }
    let (name, zone) = host.split_at(literal.find("%25").unwrap_or(host.len()));
    check_escapes_by(name, |byte| byte == b'%' || !byte.is_ascii())?;
    check_escapes_by(zone, |byte| b"% ".contains(&byte) || is_plain(byte, IN_HOST))?;
    if let Some(mark) =
        host.matches(|mark: char| mark.is_ascii() && mark != '%' && !is_plain(mark as u8, IN_HOST)).next()
    {
        return Err(format!("invalid character {} in host name", quote(mark)));
    }
    let address = literal.strip_prefix('[').and_then(|literal| literal.strip_suffix(']')).map(decoded);
    if let Some(address) =
        address.filter(|address| address.parse::<Ipv6Addr>().is_err() && !has_zone(address))
    {
        return Err(format!("invalid host: {} is no IPv6 address", quote(&address)));
    }
    Ok(decoded(host))
}

/// A path stays as written, unless a part of it needs escaping. Then all of it is escaped anew.
fn escaped_path(path: &str) -> Text {
    if path.bytes().all(|byte| byte == b'/' || is_plain(byte, IN_WRITTEN_PATH)) {
        return path.into();
    }
    let mut escaped = String::new();
    for byte in percent_decode_str(path) {
        match is_plain(byte, IN_ESCAPED_PATH) {
            true => escaped.push(byte.into()),
            false => escaped.push_str(percent_encode_byte(byte)),
        }
    }
    escaped.into()
}
