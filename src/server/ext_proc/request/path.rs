//! A URL's path, read as kube-apiserver reads it. A spelling that two servers could read differently is an error.

use std::fmt::{self, Write};

use super::escape::{decode, encode};
use crate::admission::Status;
use crate::object::{GroupVersionResource, Text, quote};

/// The subresources that open a stream, whatever the method.
const STREAMS: [&str; 4] = ["exec", "attach", "portforward", "proxy"];

/// What a path names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ResourcePath {
    pub(crate) resource: GroupVersionResource,
    /// Empty unless the resource lies within a namespace.
    pub(crate) namespace: Text,
    /// Empty for a collection.
    pub(crate) name: Text,
    pub(crate) subresource: Text,
    /// What follows `proxy`, with its leading slash.
    pub(crate) proxied: String,
}

/// Why a path names no resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum PathError {
    /// A sound path to something else, such as discovery, `/healthz` or the old form of a watch.
    #[error("it names no API resource")]
    NoResource,
    #[error("it has a malformed escape, or is not UTF-8")]
    Encoding,
    #[error("it has an empty, \".\" or \"..\" segment")]
    Relative,
    #[error("its {0} is not well formed")]
    Segment(&'static str),
    #[error("it goes on after the subresource")]
    TooLong,
}

impl ResourcePath {
    /// Reads a path without its query. Escapes are decoded once, before the path is split.
    pub(crate) fn parse(raw: &[u8]) -> Result<Self, PathError> {
        let decoded =
            decode(raw).and_then(|bytes| String::from_utf8(bytes).ok()).ok_or(PathError::Encoding)?;
        let relative = decoded.strip_prefix('/').ok_or(PathError::Segment("start"))?;
        let segments: Vec<&str> = relative.trim_end_matches('/').split('/').collect();
        if segments.iter().any(|segment| matches!(*segment, "." | "..")) {
            return Err(PathError::Relative);
        }
        let (group, version, rest) = match segments.as_slice() {
            ["api", version, rest @ ..] => (None, *version, rest),
            ["apis", group, version, rest @ ..] => (Some(*group), *version, rest),
            ["", _, ..] => return Err(PathError::Relative),
            [prefix, _, _, ..] if prefix.to_lowercase().starts_with("api") => {
                return Err(PathError::Segment("prefix"));
            }
            _ => return Err(PathError::NoResource),
        };
        let (namespace, rest) = match rest {
            ["namespaces", _] | ["namespaces", _, "status" | "finalize", ..] => (None, rest),
            ["watch", ..] => return Err(PathError::NoResource),
            ["namespaces", namespace, rest @ ..] => (Some(*namespace), rest),
            _ => (None, rest),
        };
        let (resource, name, subresource, beyond) = match *rest {
            [] => return Err(PathError::NoResource),
            [resource] => (resource, None, None, &[][..]),
            [resource, name] => (resource, Some(name), None, &[][..]),
            [resource, name, subresource, ref beyond @ ..] => {
                (resource, Some(name), Some(subresource), beyond)
            }
        };
        let mut path = Self {
            resource: GroupVersionResource {
                group: checked(group, "group", is_word)?,
                version: checked(Some(version), "version", is_word)?,
                resource: checked(Some(resource), "resource", is_word)?,
            },
            namespace: checked(namespace, "namespace", is_word)?,
            name: checked(name, "name", is_name)?,
            subresource: checked(subresource, "subresource", is_word)?,
            proxied: String::new(),
        };
        if path.subresource == "proxy" {
            path.proxied.extend(beyond.iter().flat_map(|segment| ["/", segment]));
            if relative.ends_with('/') {
                path.proxied.push('/');
            }
        } else if !beyond.is_empty() {
            return Err(PathError::TooLong);
        }
        Ok(path)
    }

    pub(crate) fn opens_stream(&self) -> bool {
        STREAMS.contains(&self.subresource.as_str())
    }

    pub(crate) fn not_found(&self) -> Status {
        Status::not_found(&self.resource.group, &self.resource.resource, &self.name)
    }

    pub(crate) fn conflict(&self, cause: impl fmt::Display) -> Status {
        let Self { resource, name, .. } = self;
        let message =
            format!("Operation cannot be fulfilled on {} {}: {cause}", resource.qualified(), quote(name));
        Status::new(409, "Conflict", message).about(&resource.group, &resource.resource, name)
    }

    /// The path of the object that the subresource belongs to.
    pub(crate) fn parent(&self) -> Self {
        Self { subresource: Text::default(), proxied: String::new(), ..self.clone() }
    }
}

/// The one spelling that admitd sends.
impl fmt::Display for ResourcePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let GroupVersionResource { group, version, resource } = &self.resource;
        let prefix = if group.is_empty() { "api" } else { "apis" };
        let scope = if self.namespace.is_empty() { "" } else { "namespaces" };
        let named = [prefix, group, version, scope, &self.namespace, resource, &self.name, &self.subresource];
        for segment in
            named.into_iter().filter(|segment| !segment.is_empty()).chain(self.proxied.split('/').skip(1))
        {
            formatter.write_char('/')?;
            encode(segment).fmt(formatter)?;
        }
        Ok(())
    }
}

/// Whether a lenient server could take a malformed path for that of a stream.
pub(super) fn may_open_stream(raw: &[u8]) -> bool {
    let decoded = percent_encoding::percent_decode(raw).decode_utf8_lossy().to_lowercase();
    decoded.split(['/', '\\', ';']).any(|segment| STREAMS.contains(&segment.trim()))
}

fn checked(segment: Option<&str>, part: &'static str, is_sound: fn(&str) -> bool) -> Result<Text, PathError> {
    match segment {
        None => Ok(Text::default()),
        Some("") => Err(PathError::Relative),
        Some(text) if is_sound(text) => Ok(text.into()),
        Some(_) => Err(PathError::Segment(part)),
    }
}

fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'))
}

/// RBAC objects may be named almost anything. A `%` would invite a second decoding.
fn is_name(text: &str) -> bool {
    !text.contains(|c: char| c == '%' || c.is_control())
}
