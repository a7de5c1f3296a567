//! What an HTTP request means to admission. Nothing here does I/O.

mod body;
mod escape;
mod path;
mod query;
#[cfg(test)]
mod tests;

use envoy_types::pb::envoy::config::core::v3::HeaderValue as EnvoyHeader;
use http::{HeaderMap, HeaderName, HeaderValue};

pub(super) use self::body::{Format, JSON, PatchType, check_announced, check_size};
use self::path::PathError;
pub(crate) use self::path::ResourcePath;
pub(crate) use self::query::Query;
use crate::admission::{Operation, Status};
use crate::server::refusal::method_not_allowed;

/// Go drops a whole query that has many more, `dryRun` included.
const MAX_PARAMETERS: usize = 5000;
/// Some servers take the method from one of these.
const METHOD_OVERRIDES: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

/// What a request does, by its method and path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Create,
    Update,
    Patch,
    Delete,
    DeleteCollection,
    Connect,
}

/// A request that admission may have a say in.
#[derive(Debug)]
pub(super) struct Request {
    pub(super) action: Action,
    /// What authorization calls it. A stream's follows from its method.
    pub(super) verb: &'static str,
    pub(super) path: ResourcePath,
    pub(super) query: Query,
    pub(super) headers: HeaderMap,
}

impl Request {
    /// Nothing for a read, and an error for what is neither surely a read nor understood.
    pub(super) fn read(headers: &[EnvoyHeader]) -> Result<Option<Self>, Status> {
        let header = |name: &str| headers.iter().find(|header| header.key == name).map(value_of);
        let method = header(":method").unwrap_or_default();
        let target = header(":path").unwrap_or_default();
        let mut parts = target.splitn(2, |byte| *byte == b'?');
        let raw_path = parts.next().unwrap_or_default();
        let raw_query = parts.next().unwrap_or_default();
        if let Some(name) = METHOD_OVERRIDES.into_iter().find(|name| header(name).is_some()) {
            return Err(Status::bad_request(format!("the {name} header is not supported")));
        }
        let reads = matches!(method, b"GET" | b"HEAD" | b"OPTIONS");
        let path = match ResourcePath::parse(raw_path) {
            Ok(path) if reads && !path.opens_stream() => return Ok(None),
            Ok(path) => path,
            Err(error) if reads && (error == PathError::NoResource || !path::may_open_stream(raw_path)) => {
                return Ok(None);
            }
            Err(error) => return Err(Status::bad_request(format!("the path cannot be judged: {error}"))),
        };
        let (action, verb) = action_of(method, &path)?;
        // What follows an upgrade is no body, and would never be shown to admitd.
        if action != Action::Connect && header("upgrade").is_some() {
            return Err(Status::bad_request("a write cannot upgrade its connection"));
        }
        if raw_query.split(|byte| *byte == b'&').count() > MAX_PARAMETERS {
            return Err(Status::bad_request(format!("the query has more than {MAX_PARAMETERS} parameters")));
        }
        Ok(Some(Self { action, verb, path, query: Query::parse(raw_query), headers: header_map(headers)? }))
    }

    /// The operations that it may turn out to be: a PUT or an apply creates an object that is missing, even
    /// through a subresource, as a Service's status does.
    pub(super) fn operations(&self) -> &'static [Operation] {
        let may_create = || {
            self.action == Action::Update
                || matches!(PatchType::of(&self.headers), Ok(PatchType::Apply) | Err(_))
        };
        match self.action {
            Action::Create => &[Operation::Create],
            Action::Update | Action::Patch if may_create() => &[Operation::Update, Operation::Create],
            Action::Update | Action::Patch => &[Operation::Update],
            Action::Delete | Action::DeleteCollection => &[Operation::Delete],
            Action::Connect => &[Operation::Connect],
        }
    }

    /// The headers whose names pass the test, with all their values in order.
    pub(super) fn headers_where(&self, wanted: impl Fn(&str) -> bool) -> HeaderMap {
        let chosen = self.headers.iter().filter(|(name, _)| wanted(name.as_str()));
        chosen.map(|(name, value)| (name.clone(), value.clone())).collect()
    }
}

fn action_of(method: &[u8], path: &ResourcePath) -> Result<(Action, &'static str), Status> {
    let named = !path.name.is_empty();
    let (action, verb) = match method {
        b"GET" | b"HEAD" => (Action::Connect, "get"),
        b"OPTIONS" => (Action::Connect, ""),
        b"POST" if !named || !path.subresource.is_empty() => (Action::Create, "create"),
        b"PUT" if named => (Action::Update, "update"),
        b"PATCH" if named => (Action::Patch, "patch"),
        b"DELETE" if named => (Action::Delete, "delete"),
        b"DELETE" => (Action::DeleteCollection, "deletecollection"),
        _ => return Err(method_not_allowed()),
    };
    Ok((if path.opens_stream() { Action::Connect } else { action }, verb))
}

pub(super) fn value_of(header: &EnvoyHeader) -> &[u8] {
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
