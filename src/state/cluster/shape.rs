//! Reads a cluster's objects, and keeps only what plugins read of them.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::connection::JSON;
use super::failure::Failure;
use crate::object::{GroupVersionKind, Text, Value};
use crate::state::Kind;
use crate::state::fields::{below, keep, object_of};
use crate::state::handle::Interest;
use crate::state::kind::CUSTOM_RESOURCE_DEFINITION;

const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
/// Keywords of a CRD's schema that only describe a value.
const PROSE: [&str; 4] = ["description", "example", "externalDocs", "title"];

type Members<'a> = BTreeMap<Text, &'a RawValue>;

/// One kind at one version, and the part of its objects that is kept.
#[derive(Clone, PartialEq)]
pub(super) struct Projection {
    pub(super) kind: Kind,
    /// Dotted paths, which pass through lists. None for whole objects.
    paths: Option<Vec<&'static str>>,
}

/// An object as it arrived.
pub(super) struct Arrival {
    pub(super) object: Value,
    pub(super) resource_version: Text,
    /// Members that are left out because they cannot be read.
    pub(super) faults: Vec<String>,
}

impl Projection {
    pub(super) fn whole(kind: Kind) -> Self {
        Self { kind, paths: None }
    }

    pub(super) fn of(interest: Interest) -> Self {
        Self { kind: interest.kind, paths: interest.fields.paths() }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.paths.is_none()
    }

    /// The Accept header. Where metadata will do, the rest does not even cross the network.
    pub(super) fn accept(&self, list: bool) -> &'static str {
        let is_metadata =
            |path: &&str| matches!(path.split('.').next(), Some("apiVersion" | "kind" | "metadata"));
        match (self.paths.as_ref().is_some_and(|paths| paths.iter().all(is_metadata)), list) {
            (true, true) => METADATA_LIST,
            (true, false) => METADATA,
            (false, _) => JSON,
        }
    }

    /// Members are parsed one by one, so that one nested past admitd's limit cannot hide the object or stop
    /// the watch, and managedFields are never parsed at all.
    pub(super) fn read(&self, json: &str) -> Result<Arrival, Failure> {
        let mut members: Members = serde_json::from_str(json).map_err(Failure::malformed)?;
        let metadata = members.remove("metadata").ok_or(Failure::Malformed("no metadata".into()))?;
        let mut metadata: Members = serde_json::from_str(metadata.get()).map_err(Failure::malformed)?;
        metadata.remove("managedFields");
        let version = metadata.get("resourceVersion").and_then(|raw| serde_json::from_str(raw.get()).ok());

        let mut faults = Vec::new();
        let metadata_paths = self.paths.as_deref().and_then(|paths| below(paths, "metadata"));
        let metadata = parse_members(metadata, metadata_paths.as_deref(), &mut faults);
        let mut members = parse_members(members, self.paths.as_deref(), &mut faults);
        // The items of a list do not state their type, and metadata alone states another.
        let kind = GroupVersionKind::new(&self.kind.key.group, &self.kind.version, &self.kind.key.kind);
        members.extend([
            ("apiVersion".into(), kind.api_version().into()),
            ("kind".into(), kind.kind.into()),
            ("metadata".into(), object_of(metadata)),
        ]);
        let mut object = object_of(members);
        if !self.is_whole() && self.kind.key == CUSTOM_RESOURCE_DEFINITION.key {
            trim_definition(&mut object["spec"]);
        }
        Ok(Arrival { object, resource_version: version.unwrap_or_default(), faults })
    }
}

fn parse_members(members: Members, paths: Option<&[&str]>, faults: &mut Vec<String>) -> Vec<(Text, Value)> {
    let parse = |(key, raw): (Text, &RawValue)| {
        let paths = paths.and_then(|paths| below(paths, &key));
        if paths.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        let value = Value::parse(raw.get()).map_err(|error| faults.push(format!("{key}: {error}"))).ok()?;
        Some((key, paths.map_or_else(|| value.clone(), |paths| keep(&value, &paths))))
    };
    members.into_iter().filter_map(parse).collect()
}

fn trim_definition(spec: &mut Value) {
    for version in spec.member_mut("versions").map(Value::items_mut).unwrap_or_default() {
        version.remove("additionalPrinterColumns");
        if let Some(schema) = version.member_mut("schema").and_then(|it| it.member_mut("openAPIV3Schema")) {
            trim_schema(schema);
        }
    }
}

/// It descends only into schemas: a property or a default may well be called `description`.
fn trim_schema(schema: &mut Value) {
    let Value::Map(keywords) = schema else { return };
    keywords.retain(|keyword, value| {
        match (keyword.as_str(), value) {
            ("properties", Value::Map(properties)) => {
                properties.iter_mut().for_each(|(_, property)| trim_schema(property));
            }
            ("items" | "additionalProperties", nested) => trim_schema(nested),
            _ => {}
        }
        !PROSE.contains(&keyword.as_str())
    });
}
