//! Finds the type of a kind or of an endpoint, among the built-in ones and those of known CRDs.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use super::CustomResource;
use super::api_type::{ApiType, Schema};
use super::table::TABLE;
use crate::object::{GroupVersionKind, GroupVersionResource, Text};

static BUILT_IN: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    for entry in &TABLE.kinds {
        let api_type = ApiType {
            kind: entry.kind.clone(),
            resource: entry.resource.clone(),
            namespaced: entry.namespaced,
            schema: Schema::BuiltIn(&entry.shape),
        };
        // Newer clusters serve these two at v1 as well, unchanged.
        if entry.kind.version == "v1beta1" && entry.kind.kind.starts_with("MutatingAdmissionPolicy") {
            let mut stable = api_type.clone();
            (stable.kind.version, stable.resource.version) = ("v1".into(), "v1".into());
            index.add(entry.subresource, stable);
        }
        index.add(entry.subresource, api_type);
    }
    index
});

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
#[derive(Debug, Default)]
pub(crate) struct Catalog {
    custom: Index,
    /// With the versions that are not served.
    custom_versions: Index,
}

impl Catalog {
    /// The built-in types and those of these definitions.
    pub(crate) fn new(crds: impl IntoIterator<Item = Arc<CustomResource>>) -> Self {
        let (mut custom, mut custom_versions) = (Index::default(), Index::default());
        for crd in crds {
            for (subresource, api_type) in &crd.endpoints {
                custom.add(subresource, api_type.clone());
            }
            for (subresource, api_type) in &crd.versions {
                custom_versions.add(subresource, api_type.clone());
            }
        }
        Self { custom, custom_versions }
    }

    /// The built-in types alone.
    pub(crate) fn built_in() -> &'static Self {
        static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::default);
        &CATALOG
    }

    /// A kind without an endpoint of its own, such as Scale or Eviction, has an empty `resource.resource`.
    pub(crate) fn by_kind(&self, kind: &GroupVersionKind) -> Option<&ApiType> {
        BUILT_IN.kinds.get(kind).or_else(|| self.custom.kinds.get(kind)).or_else(|| {
            // Every group and version takes the request options under its own name.
            let options = kind
                .kind
                .ends_with("Options")
                .then(|| GroupVersionKind::new("meta.k8s.io", "v1", &kind.kind));
            BUILT_IN.kinds.get(&options?)
        })
    }

    /// Every kind that has an endpoint of its own, at every version, in no order.
    pub(crate) fn types(&self) -> impl Iterator<Item = &ApiType> {
        let all = BUILT_IN.kinds.values().chain(self.custom.kinds.values());
        all.filter(|api_type| !api_type.resource.resource.is_empty())
    }

    /// The type that an endpoint takes: Scale for `deployments` and `scale`, with `deployments` as its resource.
    pub(crate) fn by_resource(&self, resource: &GroupVersionResource, subresource: &str) -> Option<&ApiType> {
        let mut endpoints = self.named(&resource.resource);
        endpoints
            .find(|(name, found)| *name == subresource && found.resource == *resource)
            .map(|(_, found)| found)
    }

    /// The resources of one group and version, as discovery lists them.
    pub(crate) fn served_at(&self, group: &str, version: &str) -> impl Iterator<Item = &ApiType> {
        BUILT_IN.kinds.values().chain(self.custom.kinds.values()).filter(move |found| {
            found.kind.group == group && found.kind.version == version && !found.resource.resource.is_empty()
        })
    }

    /// The other endpoints that serve the same stored objects. Only Events are in two groups.
    /// Built-in alpha and beta versions are left out, as a cluster does not serve them by default.
    pub(crate) fn equivalents<'a>(
        &'a self,
        resource: &'a GroupVersionResource,
        subresource: &'a str,
    ) -> impl Iterator<Item = &'a ApiType> {
        let is_event = |of: &GroupVersionResource| of.is("", "events") || of.is("events.k8s.io", "events");
        (BUILT_IN.named(&resource.resource).iter())
            .filter(|(_, other)| matches!(other.resource.version.as_str(), "v1" | "v2"))
            .chain(self.custom_versions.named(&resource.resource))
            .filter(move |(name, other)| *name == subresource && other.resource != *resource)
            .map(|(_, other)| other)
            .filter(move |other| {
                other.resource.group == resource.group || is_event(&other.resource) && is_event(resource)
            })
    }

    fn named<'a>(&'a self, resource: &str) -> impl Iterator<Item = &'a (&'static str, ApiType)> + use<'a> {
        BUILT_IN.named(resource).iter().chain(self.custom.named(resource))
    }
}
