//! What an HTTP request means to admission. Nothing here does I/O.

mod body;
mod escape;
mod head;
mod path;
mod query;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use envoy_types::pb::envoy::config::core::v3::HeaderValue as EnvoyHeader;
use http::HeaderMap;

pub(super) use self::body::{Format, JSON, PatchType, check_announced, check_size, require_media_type};
pub(super) use self::escape::decode;
pub(super) use self::head::{Head, value_of};
use self::path::PathError;
pub(crate) use self::path::ResourcePath;
pub(crate) use self::query::Query;
use super::routes::Matched;
use crate::admission::{Operation, Status};
use crate::server::refusal::method_not_allowed;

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
    /// With `--routes`. `path` then only names the object.
    pub(super) route: Option<Arc<Matched>>,
}

/// What becomes of a request that is not refused at sight.
pub(super) enum Reading {
    /// It goes on unjudged, at this path and query if they are to be spelled anew.
    Passes {
        target: Option<Vec<u8>>,
    },
    Judged(Box<Request>),
}

impl Request {
    /// Nothing for a read, and an error for what is neither surely a read nor understood.
    pub(super) fn read(headers: &[EnvoyHeader]) -> Result<Option<Self>, Status> {
        let head = Head::read(headers)?;
        let reads = matches!(head.method, b"GET" | b"HEAD" | b"OPTIONS");
        let path = match ResourcePath::parse(head.path) {
            Ok(path) if reads && !path.opens_stream() => return Ok(None),
            Ok(path) => path,
            Err(error) if reads && (error == PathError::NoResource || !path::may_open_stream(head.path)) => {
                return Ok(None);
            }
            Err(error) => return Err(Status::bad_request(format!("the path cannot be judged: {error}"))),
        };
        let (action, verb) = action_of(head.method, &path)?;
        head.to_request(action, verb, path).map(Some)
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
