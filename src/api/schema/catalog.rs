//! Finds the type of a kind or of an endpoint, among the built-in ones and those of known CRDs.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::CustomResource;
use super::api_type::{ApiType, Schema};
use super::table::Table;
use crate::api::Release;
use crate::api::release::Generated;
use crate::object::key::same_key;
use crate::object::{GroupVersionKind, GroupVersionResource, Text};

/// The types of one release.
pub(in crate::api) struct BuiltInTypes {
    index: Index,
    pub(super) table: &'static Table,
}

impl BuiltInTypes {
    #[expect(clippy::expect_used, reason = "the tables are part of the binary, and tests read each of them")]
    pub(in crate::api) fn load(release: &'static Release) -> Self {
        let table = Table::parse(release).expect("the schema table is well formed");
        let table: &'static Table = Box::leak(Box::new(table));
        let mut index = Index::default();
        let served: HashSet<_> =
            release.table(Generated::Served).into_iter().filter_map(served_resource).collect();
        for entry in &table.kinds {
            let api_type = ApiType {
                kind: entry.kind.clone(),
                resource: entry.resource.clone(),
                namespaced: entry.namespaced,
                served_by_default: served.contains(&entry.resource),
                release,
                schema: Schema::BuiltIn(&entry.shape),
            };
            index.add(entry.subresource, api_type);
        }
        // Newer clusters serve these two at v1 as well, unchanged, and their manifests are read by any release.
        for kind in ["MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding"] {
            let at = |version| {
                index.kinds.get(&GroupVersionKind::new("admissionregistration.k8s.io", version, kind))
            };
            if let (None, Some(mut stable)) = (at("v1"), at("v1beta1").cloned()) {
                stable.kind.version = "v1".into();
                stable.resource.version = "v1".into();
                index.add("", stable);
            }
        }
        Self { index, table }
    }
}

/// Reads a line such as `apps/v1 deployments`.
fn served_resource(line: &str) -> Option<GroupVersionResource> {
    let (api_version, resource) = line.split_once(' ')?;
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    Some(GroupVersionResource::new(group, version, resource))
}

#[derive(Debug, Default)]
struct Index {
    kinds: HashMap<GroupVersionKind, ApiType>,
    /// By plural: every group, version and subresource of that name.
    endpoints: HashMap<Text, Vec<(&'static str, ApiType)>>,
}

impl Index {
    fn add(&mut self, subresource: &'static str, api_type: ApiType) {
        if subresource.is_empty() {
            self.kinds.insert(api_type.kind.clone(), api_type.clone());
        } else {
            self.kinds.entry(api_type.kind.clone()).or_insert_with(|| {
                let resource = GroupVersionResource::new(&api_type.kind.group, &api_type.kind.version, "");
                ApiType { resource, ..api_type.clone() }
            });
        }
        if !api_type.resource.resource.is_empty() {
            self.endpoints
                .entry(api_type.resource.resource.clone())
                .or_default()
                .push((subresource, api_type));
        }
    }

    fn named(&self, resource: &str) -> &[(&'static str, ApiType)] {
        self.endpoints.get(resource).map_or(&[], Vec::as_slice)
    }
}

/// The types that a cluster serves. A CRD cannot replace a built-in one.
pub(crate) struct Catalog {
    release: &'static Release,
    built_in: &'static Index,
    custom: Index,
    /// With the versions that are not served.
    custom_versions: Index,
}

impl Catalog {
    /// The built-in types and those of these definitions.
    pub(crate) fn new(
        release: &'static Release,
        crds: impl IntoIterator<Item = Arc<CustomResource>>,
    ) -> Self {
        let mut custom = Index::default();
        let mut custom_versions = Index::default();
        for crd in crds {
            for (subresource, api_type) in &crd.endpoints {
                custom.add(subresource, api_type.clone());
            }
            for (subresource, api_type) in &crd.versions {
                custom_versions.add(subresource, api_type.clone());
            }
        }
        Self { release, built_in: &release.types().index, custom, custom_versions }
    }

    pub(crate) fn release(&self) -> &'static Release {
        self.release
    }

    /// A kind without an endpoint of its own, such as Scale or Eviction, has an empty `resource.resource`.
    pub(crate) fn by_kind(&self, kind: &GroupVersionKind) -> Option<&ApiType> {
        self.built_in.kinds.get(kind).or_else(|| self.custom.kinds.get(kind)).or_else(|| {
            // Every group and version takes the request options under its own name.
            let options = kind
                .kind
                .ends_with("Options")
                .then(|| GroupVersionKind::new("meta.k8s.io", "v1", &kind.kind));
            self.built_in.kinds.get(&options?)
        })
    }

    /// Every kind that has an endpoint of its own, at every version, in no order.
    pub(crate) fn types(&self) -> impl Iterator<Item = &ApiType> {
        let all = self.built_in.kinds.values().chain(self.custom.kinds.values());
        all.filter(|api_type| !api_type.resource.resource.is_empty())
    }

    /// The type that an endpoint takes: Scale for `deployments` and `scale`, with `deployments` as its resource.
    pub(crate) fn by_resource(&self, resource: &GroupVersionResource, subresource: &str) -> Option<&ApiType> {
        let mut endpoints = self.named(&resource.resource);
        endpoints
            .find(|(name, found)| same_key(name, subresource) && found.resource == *resource)
            .map(|(_, found)| found)
    }

    /// The resources of one group and version, as discovery lists them.
    pub(crate) fn served_at(&self, group: &str, version: &str) -> impl Iterator<Item = &ApiType> {
        self.built_in.kinds.values().chain(self.custom.kinds.values()).filter(move |found| {
            found.kind.group == group && found.kind.version == version && !found.resource.resource.is_empty()
        })
    }

    /// The other endpoints that serve the same stored objects. Only Events are in two groups.
    /// Built-in versions that a cluster does not serve by default are left out.
    pub(crate) fn equivalents<'a>(
        &'a self,
        resource: &'a GroupVersionResource,
        subresource: &'a str,
    ) -> impl Iterator<Item = &'a ApiType> {
        let is_event = |of: &GroupVersionResource| of.is("", "events") || of.is("events.k8s.io", "events");
        (self.built_in.named(&resource.resource).iter())
            .filter(|(_, other)| other.served_by_default)
            .chain(self.custom_versions.named(&resource.resource))
            .filter(move |(name, other)| *name == subresource && other.resource != *resource)
            .map(|(_, other)| other)
            .filter(move |other| {
                other.resource.group == resource.group || is_event(&other.resource) && is_event(resource)
            })
    }

    fn named<'a>(&'a self, resource: &str) -> impl Iterator<Item = &'a (&'static str, ApiType)> + use<'a> {
        self.built_in.named(resource).iter().chain(self.custom.named(resource))
    }
}
