//! A request's method, target and headers, before anything has made sense of them.

use envoy_types::pb::envoy::config::core::v3::HeaderValue as EnvoyHeader;
use http::{HeaderMap, HeaderName, HeaderValue};

use super::{Action, Query, Request, ResourcePath};
use crate::admission::Status;

/// Go drops a whole query that has many more, `dryRun` included.
pub(super) const MAX_PARAMETERS: usize = 5000;
/// Some servers take the method from one of these.
const METHOD_OVERRIDES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

pub(in crate::server::ext_proc) struct Head<'a> {
    pub(crate) method: &'a [u8],
    pub(crate) path: &'a [u8],
    pub(crate) query: &'a [u8],
    headers: &'a [EnvoyHeader],
}

impl<'a> Head<'a> {
    pub(crate) fn read(headers: &'a [EnvoyHeader]) -> Result<Self, Status> {
        let header = |name: &str| headers.iter().find(|header| header.key == name).map(value_of);
        let mut parts = header(":path").unwrap_or_default().splitn(2, |byte| *byte == b'?');
        let head = Self {
            method: header(":method").unwrap_or_default(),
            path: parts.next().unwrap_or_default(),
            query: parts.next().unwrap_or_default(),
            headers,
        };
        head.check_lacks(&METHOD_OVERRIDES)?;
        Ok(head)
    }

    /// Servers in the line of CGI take `_` in a header's name for `-`.
    pub(crate) fn check_lacks(&self, names: &[&str]) -> Result<(), Status> {
        let is_present =
            |name: &&&str| self.headers.iter().any(|header| header.key.split(['-', '_']).eq(name.split('-')));
        match names.iter().find(is_present) {
            Some(name) => Err(Status::bad_request(format!("the {name} header is not supported"))),
            None => Ok(()),
        }
    }

    pub(crate) fn to_request(
        &self,
        action: Action,
        verb: &'static str,
        path: ResourcePath,
    ) -> Result<Request, Status> {
        // What follows an upgrade is no body, and would never be shown to admitd.
        if action != Action::Connect && self.headers.iter().any(|header| header.key == "upgrade") {
            return Err(Status::bad_request("a write cannot upgrade its connection"));
        }
        if self.query.split(|byte| *byte == b'&').count() > MAX_PARAMETERS {
            return Err(Status::bad_request(format!("the query has more than {MAX_PARAMETERS} parameters")));
        }
        let headers = header_map(self.headers)?;
        Ok(Request { action, verb, path, query: Query::parse(self.query), headers, route: None })
    }
}

pub(crate) fn value_of(header: &EnvoyHeader) -> &[u8] {
    if header.raw_value.is_empty() { header.value.as_bytes() } else { &header.raw_value }
}

fn header_map(headers: &[EnvoyHeader]) -> Result<HeaderMap, Status> {
    let mut map = HeaderMap::new();
    for header in headers.iter().filter(|header| !header.key.starts_with(':')) {
        let parsed =
            HeaderName::try_from(&header.key).ok().zip(HeaderValue::from_bytes(value_of(header)).ok());
        parsed
            .and_then(|(name, value)| map.try_append(name, value).ok())
            .ok_or_else(|| Status::bad_request("the request has a malformed header, or too many"))?;
    }
    Ok(map)
}
