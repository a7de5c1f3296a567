//! The file of `--routes`. docs/routes.md describes it.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::{Field, Mapping, READS, Route, Routes, Template, check_name, check_namespace};
use crate::manifest::{self, FileError, Manifest};
use crate::object::{GroupVersionResource, Value, quote, syntax};
use crate::server::ext_proc::request::Action;

const API_VERSION: &str = "admitd/v1";
const KIND: &str = "Routes";

/// A key of a route, and what is wrong with it.
type Fault = (&'static str, String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "apiVersion")]
    _api_version: String,
    #[serde(rename = "kind")]
    _kind: String,
    routes: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(
    rename_all = "camelCase",
    deny_unknown_fields,
    expecting = "a route, with match and either resource or pass"
)]
struct Entry {
    r#match: String,
    #[serde(default)]
    pass: bool,
    resource: Option<String>,
    operation: Option<Operation>,
    body: Option<Field>,
    namespace: Option<String>,
    namespace_field: Option<Field>,
    name: Option<String>,
    name_field: Option<Field>,
    stored: Option<String>,
    stored_field: Option<Field>,
    #[serde(default)]
    query: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Operation {
    Create,
    Update,
    Delete,
}

pub(super) fn parse(path: &Path, bytes: &[u8]) -> Result<Routes, FileError> {
    let manifests = manifest::read(bytes).map_err(|error| FileError::at(path, error.line, error.cause))?;
    let [Manifest { object, line, warnings, fields }] = <[Manifest; 1]>::try_from(manifests)
        .map_err(|all| FileError::new(path, format!("expected one document, found {}", all.len())))?;
    let at = |field: &str, cause: String| FileError::at(path, fields.line_of(field).unwrap_or(line), cause);
    if let Some(slip) = warnings.first() {
        return Err(FileError::at(path, slip.line, &slip.cause));
    }
    if object["apiVersion"].text() != API_VERSION || object["kind"].text() != KIND {
        return Err(at("apiVersion", format!("expected apiVersion: {API_VERSION} and kind: {KIND}")));
    }
    let tree = serde_json::to_value(&object).map_err(|error| FileError::new(path, error))?;
    let file: File = serde_path_to_error::deserialize(tree)
        .map_err(|error| at(&error.path().to_string(), error.to_string()))?;

    let mut routes = Vec::<Route>::new();
    for (index, (entry, written)) in file.routes.into_iter().zip(object["routes"].items()).enumerate() {
        let route = entry.into_route(written).and_then(|route| check_distinct(route, &routes));
        routes.push(route.map_err(|(key, cause)| {
            let field = format!("routes[{index}].{key}");
            at(&field, format!("{field}: {cause}"))
        })?);
    }
    Ok(Routes(routes))
}

/// So the order of routes means nothing, and none that passes can hide one that is judged.
fn check_distinct(route: Route, earlier: &[Route]) -> Result<Route, Fault> {
    match earlier.iter().position(|other| other.method == route.method && other.path.overlaps(&route.path)) {
        Some(index) => Err(("match", format!("a request could match both this and routes[{index}]"))),
        None => Ok(route),
    }
}

impl Entry {
    fn into_route(self, written: &Value) -> Result<Route, Fault> {
        let (method, path) = parse_match(&self.r#match).map_err(|cause| ("match", cause))?;
        if !self.pass {
            let mapping = Some(Arc::new(self.into_mapping(&method, &path)?));
            return Ok(Route { method, path, mapping });
        }
        match written.members().find(|(key, _)| !matches!(key.as_str(), "match" | "pass")) {
            Some((key, _)) => Err(("pass", format!("a route that passes is not judged, and takes no {key}"))),
            None => Ok(Route { method, path, mapping: None }),
        }
    }

    fn into_mapping(self, method: &str, path: &Template) -> Result<Mapping, Fault> {
        let resource =
            self.resource.as_deref().ok_or(("resource", "required, unless pass is true".into()))?;
        let resource = parse_resource(resource).map_err(|cause| ("resource", cause))?;
        let action = action_of(method, self.operation)?;
        if path.has_rest() {
            return Err(("match", "only a route that passes may have a {variable...}".into()));
        }
        let namespace = fixed("namespace", self.namespace, path, check_namespace)?;
        let name = fixed("name", self.name, path, check_name)?;
        let is_named = path.has("name") || name.is_some();
        if !is_named && (action != Action::Create || method != "POST") {
            return Err(("match", "it needs {name} in its path, or a name, to tell the object".into()));
        }
        let body = self.body.unwrap_or_else(Field::spec);
        if matches!(body.first_key(), "apiVersion" | "kind" | "metadata") {
            return Err(("body", format!("admitd writes {} itself", body.first_key())));
        }
        let stored = match self.stored {
            Some(text) => Some(text.parse::<Template>().map_err(|cause| ("stored", cause))?),
            None => (action != Action::Create || method == "PUT").then(|| path.clone()),
        };
        // Only a create has a body to take them from before anything is read.
        let from_body = |field: &Option<Field>| action == Action::Create && field.is_some();
        let is_known = |variable: &&str| match *variable {
            "name" => is_named || from_body(&self.name_field),
            "namespace" if namespace.is_some() || from_body(&self.namespace_field) => true,
            _ => path.has(variable),
        };
        if let Some(unknown) = stored.iter().flat_map(Template::variables).find(|name| !is_known(name)) {
            return Err(("stored", format!("nothing gives {{{unknown}}} a value")));
        }
        if stored.is_none() && self.stored_field.is_some() {
            return Err(("storedField", "this route reads nothing, unless it has stored".into()));
        }
        Ok(Mapping {
            resource,
            action,
            put_creates: method == "PUT" && self.operation.is_none(),
            body,
            namespace,
            namespace_field: self.namespace_field,
            name,
            name_field: self.name_field,
            stored,
            stored_field: self.stored_field,
            query: self.query,
        })
    }
}

fn parse_match(text: &str) -> Result<(String, Template), String> {
    let (method, path) = text
        .split_once(char::is_whitespace)
        .filter(|(method, _)| !method.is_empty() && method.bytes().all(|byte| byte.is_ascii_uppercase()))
        .ok_or("expected a method in capitals and a path, such as POST /v1/orders")?;
    if READS.contains(&method) {
        return Err(format!("{method} is a read, which always passes"));
    }
    Ok((method.into(), path.trim().parse()?))
}

fn parse_resource(text: &str) -> Result<GroupVersionResource, String> {
    match *text.split('/').collect::<Vec<_>>() {
        _ if !text.split('/').all(syntax::is_subdomain) => None,
        [group, version, resource] => Some(GroupVersionResource::new(group, version, resource)),
        ["v1", resource] => Some(GroupVersionResource::new("", "v1", resource)),
        _ => None,
    }
    .ok_or_else(|| {
        format!("expected GROUP/VERSION/PLURAL, such as shop.example.com/v1/orders, not {}", quote(text))
    })
}

fn action_of(method: &str, operation: Option<Operation>) -> Result<Action, Fault> {
    match (method, operation) {
        ("POST", None) | ("POST" | "PUT", Some(Operation::Create)) => Ok(Action::Create),
        ("PUT", None) | ("POST" | "PUT", Some(Operation::Update)) => Ok(Action::Update),
        ("PATCH", None | Some(Operation::Update)) => Ok(Action::Patch),
        ("DELETE", None) | ("POST" | "DELETE", Some(Operation::Delete)) => Ok(Action::Delete),
        ("PUT" | "PATCH" | "DELETE", Some(_)) => Err(("operation", format!("a {method} cannot be that"))),
        _ => Err(("match", "only POST, PUT, PATCH and DELETE can be judged".into())),
    }
}

/// A name or namespace that the route states, in place of a variable.
fn fixed(
    key: &'static str,
    value: Option<String>,
    path: &Template,
    check: fn(&str) -> Result<(), String>,
) -> Result<Option<String>, Fault> {
    let Some(value) = value else { return Ok(None) };
    if path.has(key) {
        return Err((key, format!("the path has {{{key}}} already")));
    }
    check(&value).map_err(|cause| (key, cause))?;
    Ok(Some(value))
}
