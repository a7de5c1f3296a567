//! What a request to an ordinary REST API means, by the routes of `--routes`. Nothing here judges.

mod field;
mod format;
mod template;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use envoy_types::pb::envoy::config::core::v3::HeaderValue as EnvoyHeader;

pub(super) use self::field::Field;
pub(super) use self::template::{Template, Variables};
use super::request::{Action, Head, Query, Reading, Request, ResourcePath};
use crate::admission::Status;
use crate::manifest::{FileError, scan};
use crate::object::{GroupVersionResource, quote, syntax};

const READS: [&str; 3] = ["GET", "HEAD", "OPTIONS"];
/// With one of these, some servers write to another path, or write only a part.
const REDIRECTING_HEADERS: [&str; 3] = ["x-original-url", "x-rewrite-url", "content-range"];
const MAX_NAME_BYTES: usize = 253;

pub(super) struct Routes(Vec<Route>);

struct Route {
    method: String,
    path: Template,
    /// Nothing for a route that passes.
    mapping: Option<Arc<Mapping>>,
}

/// How a route's requests become operations on objects.
#[derive(Debug)]
pub(super) struct Mapping {
    resource: GroupVersionResource,
    action: Action,
    /// Whether an update of a missing object is a create.
    pub(super) put_creates: bool,
    /// Where the body goes in the object.
    pub(super) body: Field,
    namespace: Option<String>,
    pub(super) namespace_field: Option<Field>,
    name: Option<String>,
    pub(super) name_field: Option<Field>,
    /// Where the API serves the object.
    pub(super) stored: Option<Template>,
    /// Where the object is in that answer, if it is wrapped.
    pub(super) stored_field: Option<Field>,
    /// The parameters that a request may have.
    query: Vec<String>,
}

/// A request's route, with what its path says.
#[derive(Debug)]
pub(super) struct Matched {
    pub(super) mapping: Arc<Mapping>,
    pub(super) variables: Variables,
    /// In the one spelling that is judged and forwarded.
    pub(super) path: String,
}

impl Routes {
    pub(super) fn load(path: &Path) -> Result<Self, FileError> {
        format::parse(path, &scan::read_bytes(path)?)
    }

    pub(super) fn reads_stored_objects(&self) -> bool {
        self.0.iter().flat_map(|route| &route.mapping).any(|mapping| mapping.stored.is_some())
    }

    /// An error for a write that no route matches.
    pub(super) fn read(&self, headers: &[EnvoyHeader]) -> Result<Reading, Status> {
        let head = Head::read(headers)?;
        check_no_method_parameter(head.query)?;
        let method = String::from_utf8_lossy(head.method);
        if READS.contains(&&*method) {
            return Ok(Reading::Passes { target: None });
        }
        head.check_lacks(&REDIRECTING_HEADERS)?;
        let segments = template::segments(head.path)
            .map_err(|cause| Status::bad_request(format!("the path cannot be judged: {cause}")))?;
        let found = self.0.iter().filter(|route| route.method == method).find_map(|route| {
            let variables = route.path.capture(&segments)?;
            Some((route, route.path.expand(&variables)?, variables))
        });
        // A client would take a 404 for a delete's success.
        let (route, path, variables) =
            found.ok_or_else(|| Status::new(403, "Forbidden", "no route admits this method at this path"))?;
        match &route.mapping {
            Some(mapping) => Matched { mapping: mapping.clone(), variables, path }.into_request(&head),
            None => {
                let mark: &[u8] = if head.query.is_empty() { b"" } else { b"?" };
                Ok(Reading::Passes { target: Some([path.as_bytes(), mark, head.query].concat()) })
            }
        }
    }
}

impl Matched {
    fn into_request(self, head: &Head) -> Result<Reading, Status> {
        let Mapping { resource, action, namespace, name, query: allowed, .. } = &*self.mapping;
        let told = |key, fixed: &Option<String>, check: fn(&str) -> Result<(), String>| {
            let Some(text) = self.variables.get(key).or(fixed.as_ref()) else {
                return Ok(Default::default());
            };
            check(text).map(|()| text.into()).map_err(Status::bad_request)
        };
        let path = ResourcePath {
            resource: resource.clone(),
            namespace: told("namespace", namespace, check_namespace)?,
            name: told("name", name, check_name)?,
            ..ResourcePath::default()
        };
        let verb = match action {
            Action::Create => "create",
            Action::Update => "update",
            Action::Patch => "patch",
            _ => "delete",
        };
        let request = head.to_request(*action, verb, path)?;
        // Rails and others take a parameter for a field of the body.
        if let Some(key) = request.query.keys().find(|key| !allowed.iter().any(|allowed| allowed == key)) {
            return Err(Status::bad_request(format!("this route takes no query parameter {}", quote(key))));
        }
        Ok(Reading::Judged(Box::new(Request { route: Some(Arc::new(self)), ..request })))
    }
}

/// Many frameworks take the method from `_method`. Some split a query at `;` too, and PHP reads `.` as `_`.
fn check_no_method_parameter(query: &[u8]) -> Result<(), Status> {
    let keys = query
        .split(|byte| matches!(byte, b'&' | b';'))
        .flat_map(|pair| pair.split(|byte| *byte == b'=').next());
    let overrides =
        |key: &str| ["_method", ".method"].iter().any(|name| name.eq_ignore_ascii_case(key.trim()));
    if keys.map(Query::parse).any(|query| query.keys().any(overrides)) {
        return Err(Status::bad_request("the _method parameter is not supported"));
    }
    Ok(())
}

/// Whatever its source, a name must be able to stand in a path.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    if name.len() > MAX_NAME_BYTES {
        return Err(format!("a name may have no more than {MAX_NAME_BYTES} bytes"));
    }
    template::check_segment(name).map_err(|cause| format!("{} is no name: {cause}", quote(name)))
}

/// An API may take `Acme` for `acme`, whose rules would then not apply.
pub(super) fn check_namespace(namespace: &str) -> Result<(), String> {
    if syntax::dns1123_label(namespace).is_empty() {
        return Ok(());
    }
    Err("a namespace must be up to 63 lower-case letters, digits and inner hyphens".into())
}
