//! Ties a write to the stored object that it was judged against, by HTTP's own preconditions (RFC 9110, 13.1).

use http::HeaderMap;
use http::header::{IF_MATCH, IF_NONE_MATCH};

use crate::admission::Status;
use crate::server::ext_proc::judge::Forward;

pub(super) struct Pin {
    etag: Option<String>,
    /// Whether the caller asked for this very version, and so expects a 412.
    is_callers: bool,
}

impl Pin {
    pub(super) fn apply(self, forward: Forward) -> Forward {
        Forward { pinned: self.etag.is_some() && !self.is_callers, if_match: self.etag, ..forward }
    }
}

/// Holds the caller to their own conditions on an object that exists, since admitd's is about to replace them.
pub(super) fn pin(headers: &HeaderMap, etag: Option<String>) -> Result<Pin, Status> {
    if headers.get_all(IF_NONE_MATCH).iter().any(|value| value == "*") {
        return Err(failed("the object exists"));
    }
    // A weak tag matches nothing in If-Match.
    let etag = etag.filter(|etag| !etag.starts_with("W/"));
    let stated: Vec<_> =
        headers.get_all(IF_MATCH).iter().map(|value| value.to_str().unwrap_or_default()).collect();
    let is_callers = !stated.is_empty() && stated != ["*"];
    if let Some(etag) = etag.as_deref().filter(|_| is_callers)
        && !stated.iter().any(|list| *list == etag || list.split(',').any(|tag| tag.trim() == etag))
    {
        return Err(failed("the object has another ETag than If-Match names"));
    }
    Ok(Pin { etag, is_callers })
}

/// A caller who names a version means an update.
pub(super) fn check_absent(headers: &HeaderMap) -> Result<(), Status> {
    if headers.contains_key(IF_MATCH) { Err(failed("the object does not exist")) } else { Ok(()) }
}

fn failed(cause: &str) -> Status {
    Status::new(412, "PreconditionFailed", cause)
}
