//! Compiles a CustomResourceDefinition into the types that it serves.

use std::sync::Arc;

use super::FieldError;
use super::api_type::{ApiType, CustomVersion, Schema};
use super::structural::Structural;
use crate::api::Release;
use crate::api::open_api::Definition;
use crate::object::{GroupVersionKind, GroupVersionResource, Text, Value};

/// A compiled CustomResourceDefinition.
#[derive(Debug)]
pub(crate) struct CustomResource {
    /// Each served version and its subresources.
    pub(super) endpoints: Vec<(&'static str, ApiType)>,
    /// The same for every version, since one that is not served is still an equivalent of the others.
    pub(super) versions: Vec<(&'static str, ApiType)>,
}

impl CustomResource {
    /// The error names the field of the definition that is at fault.
    pub(crate) fn compile(crd: &Value, release: &'static Release) -> Result<Self, String> {
        Self::from_spec(crd, release).map_err(|error| error.in_member("spec").to_string())
    }

    fn from_spec(crd: &Value, release: &'static Release) -> Result<Self, FieldError> {
        let spec = &crd["spec"];
        let group = required(spec, "group")?;
        let name = |field| required(&spec["names"], field).map_err(|error| error.in_member("names"));
        let (kind, plural) = (name("kind")?, name("plural")?);
        let namespaced = match spec["scope"].text() {
            "Namespaced" => true,
            "Cluster" => false,
            _ => return Err(FieldError::new("must be Namespaced or Cluster").in_member("scope")),
        };
        let scale = release.catalog().by_kind(&GroupVersionKind::new("autoscaling", "v1", "Scale"));
        let (mut served, mut versions) = (Vec::new(), Vec::new());
        for (index, version) in spec["versions"].items().iter().enumerate() {
            let locate = |error: FieldError| error.in_entry(index).in_member("versions");
            let name = required(version, "name").map_err(locate)?;
            let mut endpoints = Vec::new();
            let has = |subresource: &str| !version["subresources"][subresource].is_null();
            let root = Structural::root(
                &version["schema"]["openAPIV3Schema"],
                spec["preserveUnknownFields"].is_true(),
                &release.types().table.object_meta,
            )
            .map_err(|error| locate(error.in_member("schema.openAPIV3Schema")))?;
            let api_type = ApiType {
                kind: GroupVersionKind::new(&group, &name, &kind),
                resource: GroupVersionResource::new(&group, &name, &plural),
                namespaced,
                served_by_default: true,
                release,
                schema: Schema::Custom(Arc::new(CustomVersion {
                    root,
                    definition: Definition::new(crd, version),
                    has_status: has("status"),
                    converts_by_webhook: spec["conversion"]["strategy"].text() == "Webhook",
                })),
            };
            if has("status") {
                endpoints.push(("status", api_type.clone()));
            }
            if let Some(scale) = scale.filter(|_| has("scale")) {
                endpoints.push((
                    "scale",
                    ApiType { resource: api_type.resource.clone(), namespaced, ..scale.clone() },
                ));
            }
            endpoints.push(("", api_type));
            if version["served"].is_true() {
                served.extend(endpoints.iter().cloned());
            }
            versions.extend(endpoints);
        }
        Ok(Self { endpoints: served, versions })
    }
}

fn required(parent: &Value, field: &str) -> Result<Text, FieldError> {
    Some(parent[field].to_text())
        .filter(|text| !text.is_empty())
        .ok_or_else(|| FieldError::new("a string is required").in_member(field))
}
